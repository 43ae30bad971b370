#ifndef CVMOMENTS_INTERVAL_ENDS_H
#define CVMOMENTS_INTERVAL_ENDS_H

#include "interval_method.h"
#include "interval_tally.h"

/* All but the estimate are NaN if too few splits could define the metric. */
typedef struct {
  double estimate;
  double lower;
  double upper;
  double standard_error;
} Interval;

/* The interval that one target's tally gives. Of `all`, only the classes are read. */
Interval interval_from_tally(const IntervalMethod *method, const Target *target, const Tally *tally,
                             const Tallies *all);

/* The standard deviation of each end over seeds, or NaN if there are too few rounds to show it. */
typedef struct {
  double lower;
  double upper;
} Noise;

/* `round` has a tally for each round, and `total` is their sum. */
Noise interval_noise(const IntervalMethod *method, const Target *target, const Tally *round,
                     const Tally *total, const Tallies *all);

#endif
