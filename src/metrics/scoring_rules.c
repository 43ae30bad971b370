/* Losses of a model's probabilities. */
#include "metric.h"

#include <math.h>

#define LOG_OF_FLOOR (-34.538776394910684)

static void brier_losses(const Metric *metric, Predicted rows, double *loss) {
  (void)metric;
  const int classes = rows.data->response.classes;
  const double *probability = rows.mean;
  for (int i = 0; i < rows.count; i++, probability += classes) {
    double squares = 0;
    for (int c = 0; c < classes; c++) {
      const double miss = probability[c] - (c == rows.label[i]);
      squares += miss * miss;
    }
    loss[i] = squares / 2;
  }
}

const MetricType brier_metric = {
    .name = "brier",
    .takes = RESPONSE_CLASSES,
    .losses = brier_losses,
    .no_information = loss_over_pairs,
};

static void log_losses(const Metric *metric, Predicted rows, double *loss) {
  (void)metric;
  const double *probability = rows.mean;
  for (int i = 0; i < rows.count; i++, probability += rows.data->response.classes) {
    const double given = probability[rows.label[i]];
    loss[i] = given > PROBABILITY_FLOOR ? 0 - log(given) : -LOG_OF_FLOOR;
  }
}

const MetricType log_loss_metric = {
    .name = "log_loss",
    .takes = RESPONSE_CLASSES,
    .losses = log_losses,
    .floored_loss = -LOG_OF_FLOOR,
    .no_information = loss_over_pairs,
};
