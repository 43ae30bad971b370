#ifndef CVMOMENTS_INTERVAL_COUNTS_H
#define CVMOMENTS_INTERVAL_COUNTS_H

#include "interval_method.h"
#include "interval_tally.h"

/* The sample's rows outside its commonest class. */
double count_events(const Tallies *all);

/* The distances from an estimate to the two ends of an interval. */
typedef struct {
  double below;
  double above;
} Margins;

/* The margins that the sample's counts would leave if the model were fixed in advance and every
 * unit were new to it. No resampling of the same units can show more. */
Margins least_margins(const IntervalMethod *method, const Target *target, const Tally *tally,
                      const Tallies *all, double estimate);

#endif
