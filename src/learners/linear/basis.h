#ifndef CVMOMENTS_BASIS_H
#define CVMOMENTS_BASIS_H

#include "coding.h"

#define LM_TOLERANCE 1e-7
#define GLM_TOLERANCE 1e-11

/* Orthogonal columns with the span of a model matrix, each with mean square 1. It takes the place
 * of a matrix whose columns are aliased, nearly so, or more than its rows. */
typedef struct {
  double tolerance; /* a column is dropped if the earlier ones leave less than this share of it */
  Matrix matrix;
  int *original;    /* by column: the model matrix's column that it came from */
  double *triangle; /* packed: the coefficients of each original column on the basis */
  double *overlap;  /* workspace */
} Basis;

Basis basis_create(Arena *arena, int max_rank, double tolerance);

/* Overwrites the columns of `x`. As in lm(), one that the earlier ones explain is dropped. */
void basis_find(Basis *basis, Matrix x, const Coding *coding, Monitor *monitor);

/* Turns coefficients on the basis, which it overwrites, into those on the model matrix. */
void basis_restore(const Basis *basis, double *on_basis, int columns, double *coefficient);

#endif
