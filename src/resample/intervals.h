#ifndef CVMOMENTS_INTERVALS_H
#define CVMOMENTS_INTERVALS_H

#include "engine.h"

/* The numbers are part of every seeded result. */
typedef enum { WALD, CORRECTED_T, CONSERVATIVE_Z, NESTED } IntervalKind;

/* An interval is made in independent rounds of resampling, each of which adds to one tally. */
typedef struct {
  IntervalKind kind;
  int rounds;
  int folds;     /* Wald and nested */
  int splits;    /* conservative z */
  int test_rows; /* corrected t and conservative z */
  double quantile;
} IntervalMethod;

typedef struct {
  double count;
  double sum;
  double squares;
} Sums;

typedef struct {
  Sums centre; /* held-out losses, or the scores of splits */
  Sums inner;  /* nested: the losses of the inner folds */
  Sums spread; /* the terms whose mean estimates a variance */
} Tally;

#define TALLY_FIELDS 9

static inline double sums_mean(Sums sums) {
  return sums.sum / sums.count;
}

/* Over count - 1. What rounding leaves of the variance of equal values is not kept. */
static inline double sums_variance(Sums sums) {
  const double squares = sums.squares - sums.sum * sums_mean(sums);
  return squares > 1e-13 * sums.squares ? squares / (sums.count - 1) : 0;
}

typedef struct {
  double estimate;
  double lower;
  double upper;
  double standard_error;
} Interval;

/* With a reference learner, the losses are the learner's less the reference's. */
void *interval_workspace(const Job *job, Arena *arena);
void interval_round(Worker *worker, const IntervalMethod *method, Rows rows, Rng rng, int number,
                    Tally *tally);

/* Clipped to [lowest, 1]. */
Interval interval_from_tally(const IntervalMethod *method, const Tally *tally, int n,
                             double lowest);

/* One interval for one data set. A replicate is a round, and its record a tally. */
extern const Design interval_design;

/* Intervals on fresh samples. A setting is a method. */
typedef struct {
  const IntervalMethod *method;
  double mean_truth;
  double mean_truth_error; /* its standard error */
} CoveragePlan;

extern const Design coverage_design;

#endif
