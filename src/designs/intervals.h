#ifndef CVMOMENTS_INTERVALS_H
#define CVMOMENTS_INTERVALS_H

#include "interval_ends.h"
#include "interval_rounds.h"

/* One method on one data set. A replicate is a round, and the fields of its one setting are
 * its tallies. */
extern const Design interval_design;

/* Intervals on fresh samples. A setting is one target of one method, with the target varying
 * fastest. */
typedef struct {
  int methods;
  const IntervalMethod *method;
  const double *mean_truth;       /* by metric */
  const double *mean_truth_error; /* its standard error */
} CoveragePlan;

extern const Design coverage_design;

#endif
