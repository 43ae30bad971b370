#ifndef CVMOMENTS_INTERVALS_H
#define CVMOMENTS_INTERVALS_H

#include "interval_ends.h"
#include "interval_scorer.h"

/* One thread's workspace for the rounds of some methods, one method at a time. */
typedef struct Rounds Rounds;

Rounds *rounds_create(Arena *arena, const Job *job, const IntervalMethod *method, int methods,
                      Monitor *monitor);

/* The sample's rows must last until the next one. */
void rounds_start(Rounds *rounds, Worker *worker, const IntervalMethod *method, Rows sample);

/* Adds the round with that number to the tallies. */
void rounds_add(Rounds *rounds, Rng rng, int number, Tallies tallies);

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
} CoverageOptions;

extern const Design coverage_design;

#endif
