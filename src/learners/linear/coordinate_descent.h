#ifndef CVMOMENTS_LINEAR_COORDINATE_DESCENT_H
#define CVMOMENTS_LINEAR_COORDINATE_DESCENT_H

#include "working_set.h"

/* The penalty on slopes b is absolute * sum(|b|) + squared * sum(b^2) / 2. */
typedef struct {
  double absolute;
  double squared;
} Penalty;

double penalty_on(Penalty penalty, int count, const double *coefficient);

/* Coordinate descent for weighted least squares with a penalty. */
typedef struct CoordinateDescent CoordinateDescent;

CoordinateDescent *coordinate_descent_create(Arena *arena, int max_rows, int max_columns,
                                             Monitor *monitor);

/* A move's size is the square of a coefficient's change, times its curvature. The descent ends when
 * the largest move of a sweep is below `size`, or below `share` times the largest of the first
 * sweep. */
typedef struct {
  double size;
  double share;
} Tolerance;

/* Minimises the set's weighted least squares plus the penalty, and writes the coefficients to
 * `target`. `residual` holds the residuals at the set's present coefficients. Returns false if it
 * gave up before converging. */
bool coordinate_descent_run(CoordinateDescent *descent, WorkingSet *set, const double *residual,
                            Penalty penalty, Tolerance tolerance, double *target);

#endif
