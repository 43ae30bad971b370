#ifndef CVMOMENTS_DESIGNS_TESTER_H
#define CVMOMENTS_DESIGNS_TESTER_H

#include "../resample/model.h"

/* Finds each test row's loss under one metric that is a mean over rows. The cross-validation and
 * holdout designs use it in place of a Resampler. They average 0-1 loss over random ties, which
 * lowers the Monte Carlo error, and a Resampler would have settled those ties. */
typedef struct {
  const Metric *metric;
  PredictionBuffer predictions;
  MetricSpace space;
} Tester;

Tester tester_create(Arena *arena, const Metric *metric, const Dataset *data, int max_rows,
                     Monitor *monitor);

/* Each row's loss. Under 0-1 loss that is its chance of being misclassified, so a random tie is
 * left open. Under any other loss, ties are settled by draws from `ties`. */
const double *test_model(const Tester *tester, Model *model, Rows rows, Rng *ties);

/* Turns a chance of misclassification from test_model() into a loss of 0 or 1. Other losses are
 * returned as they are. */
static inline double draw_loss(const Tester *tester, double loss, Rng *ties) {
  const bool open = loss * (1 - loss) > 0 && metric_is_zero_one(tester->metric);
  return open ? rng_uniform(ties) < loss : loss;
}

/* Sums over test rows. */
typedef struct {
  double drawn;    /* losses with each tie settled */
  double averaged; /* losses averaged over the ties that were open */
  double ties;     /* the variance of `drawn` given the model and the rows */
} LossSums;

static inline LossSums sum_losses(const Tester *tester, const double *loss, int count, Rng *ties) {
  LossSums sums = {0, 0, 0};
  for (int i = 0; i < count; i++) {
    sums.drawn += draw_loss(tester, loss[i], ties);
    sums.averaged += loss[i];
    sums.ties += loss[i] * (1 - loss[i]);
  }
  sums.ties = metric_is_zero_one(tester->metric) ? sums.ties : 0;
  return sums;
}

#endif
