#ifndef CVMOMENTS_TRUTH_H
#define CVMOMENTS_TRUTH_H

#include "../populations/population.h"
#include "model.h"
#include "rule_truth.h"

typedef struct {
  double value; /* NaN if the metric is undefined for the model */
  double noise; /* an estimate of the variance that fresh rows add; 0 for a full sum */
} Truth;

/* How many fresh rows measure one true performance, as R/engine-truth.R decides. 0 asks for the
 * whole population. New groups are counted as groups. */
typedef struct {
  int rows;
  int labelled; /* for a metric written in R, which cannot weigh the cells of a table */
  int fold;     /* for the model of one fold */
} FreshRows;

static inline int fresh_rows_of(FreshRows fresh, TestSet set) {
  return set == TEST_SET_MAIN ? fresh.rows : fresh.fold;
}

/* One thread's workspace for true performances. */
typedef struct {
  const Sampler *sampler;
  Metrics metrics;
  FreshRows fresh;
  PredictionBuffer predictions;
  double *mass;
  MetricSpace space;
  RuleSpace *rule;  /* NULL unless the population can integrate over a linear rule */
  TestSet test_set; /* the one to use */
  bool lacked_rows; /* a truth needed a test set that was not made, and is wrong */
} TruthSpace;

/* The most fresh rows that the sampler will be asked for. */
int most_fresh_rows(const Population *population, FreshRows fresh);

/* Whether a linear rule's true performance under these metrics needs no fresh rows. */
bool truth_is_integrated(const Population *population, Metrics metrics);

TruthSpace truth_space_create(Arena *arena, const Sampler *sampler, Metrics metrics,
                              FreshRows fresh, Monitor *monitor);

/* Writes the model's true performance under each metric, averaged over ties. */
void true_performance(TruthSpace *truths, Model *model, Rng rng, Truth *truth);

#endif
