#ifndef CVMOMENTS_WORKING_SET_H
#define CVMOMENTS_WORKING_SET_H

#include "matrix.h"

/* A set of up to this many members holds their cross-products. */
#define FEW_MEMBERS 256

/* The columns of a model matrix whose coefficients may be other than 0, with the weighted sums of
 * squares that approximate the loss. The first member is the column of ones. */
typedef struct {
  Matrix members;
  int *original;       /* by member: its column in the model matrix */
  bool *included;      /* by column */
  double *coefficient; /* by member */
  double *weight;      /* by row */
  int weighed;         /* the members for which the next two are up to date */
  double *curvature;   /* by member: its weighted sum of squares */
  double *products;    /* of every two members, while they are few */
  int stride;          /* of the products */
} WorkingSet;

WorkingSet working_set_create(Arena *arena, int max_rows, int max_columns);

/* Leaves only the column of ones. */
void working_set_start(WorkingSet *set, Matrix x, double intercept);
void working_set_add(WorkingSet *set, Matrix x, int column);
void working_set_weigh(WorkingSet *set, const double *weight);

/* Brings the curvatures and the products up to date with the members and the weights. */
void working_set_update(WorkingSet *set, Monitor *monitor);

static inline bool working_set_is_small(const WorkingSet *set) {
  return set->members.columns <= FEW_MEMBERS;
}

static inline const double *working_set_products(const WorkingSet *set, int member) {
  return set->products + (size_t)member * (size_t)set->stride;
}

#endif
