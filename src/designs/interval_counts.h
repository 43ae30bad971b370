#ifndef CVMOMENTS_INTERVAL_COUNTS_H
#define CVMOMENTS_INTERVAL_COUNTS_H

#include "interval_method.h"
#include "interval_tally.h"

/* The number of the sample's rows that are not of its commonest class. */
double count_events(const Tallies *all);

/* The distances from an estimate to the two ends of an interval. */
typedef struct {
  double below;
  double above;
} Margins;

/* The margins that a fixed model would get if it were tested on a sample with these counts.
 * Resampling adds no information to the sample, so no interval may be narrower. */
Margins least_margins(const IntervalMethod *method, const Target *target, const Tally *tally,
                      const Tallies *all, double estimate);

#endif
