/* Metrics of the class that a model decides on. */
#include "metric.h"

#include <math.h>

static void error_losses(const Metric *metric, Predicted rows, double *loss) {
  (void)metric;
  const double *chance = rows.chance;
  for (int i = 0; i < rows.count; i++, chance += rows.data->response.classes) {
    loss[i] = 1 - chance[rows.label[i]];
  }
}

const MetricType error_metric = {
    .name = "error",
    .takes = RESPONSE_CLASSES,
    .losses = error_losses,
    .no_information = loss_over_pairs,
};

static const double *costs_of(const Metric *metric, int classes, int decision) {
  return metric->cost + (size_t)decision * (size_t)classes;
}

/* The decision with the least expected cost. The named class wins if it ties for that. */
static int cheapest_decision(const Metric *metric, int classes, const double *probability,
                             int named) {
  int cheapest = named;
  double least = INFINITY;
  for (int step = 0; step <= classes; step++) {
    const int decision = step == 0 ? named : step - 1;
    const double *cost = costs_of(metric, classes, decision);
    double expected = 0;
    double size = 0;
    for (int c = 0; c < classes; c++) {
      expected += probability[c] * cost[c];
      size += probability[c] * fabs(cost[c]);
    }
    if (expected + 1e-12 * size < least) {
      least = expected;
      cheapest = decision;
    }
  }
  return cheapest;
}

static void cost_losses(const Metric *metric, Predicted rows, double *loss) {
  const int classes = rows.data->response.classes;
  for (int i = 0; i < rows.count; i++) {
    const Predicted row = predicted_slice(rows, i, 1);
    loss[i] = 0;
    for (int named = 0; named < classes; named++) {
      if (row.chance[named] > 0) {
        const int decision =
            metric->reads.mean ? cheapest_decision(metric, classes, row.mean, named) : named;
        loss[i] += row.chance[named] * costs_of(metric, classes, decision)[rows.label[i]];
      }
    }
  }
}

const MetricType cost_metric = {
    .name = "cost",
    .takes = RESPONSE_CLASSES,
    .has_costs = true,
    .losses = cost_losses,
    .no_information = loss_over_pairs,
};

/* Sums the weight of each class, and returns how many classes have any. */
static int weigh_classes(Predicted rows, double *weight) {
  int present = 0;
  for (int c = 0; c < rows.data->response.classes; c++) {
    weight[c] = 0;
    for (int i = 0; i < rows.count; i++) {
      weight[c] += class_weight(&rows, i, c);
    }
    present += weight[c] > 0;
  }
  return present;
}

static double balanced_error(const Metric *metric, Predicted rows, const MetricSpace *space) {
  (void)metric;
  const double *weight = space->by_class;
  const int present = weigh_classes(rows, space->by_class);
  double sum = 0;
  for (int c = 0; c < rows.data->response.classes; c++) {
    const double *chance = rows.chance + c;
    double missed = 0;
    for (int i = 0; i < rows.count; i++) {
      missed +=
          class_weight(&rows, i, c) * (1 - chance[(size_t)i * (size_t)rows.data->response.classes]);
    }
    sum += weight[c] > 0 ? missed / weight[c] : 0;
  }
  return present >= 2 ? sum / present : NAN;
}

/* Under random pairing, the rate at which a class is recognised is the rate at which it is named.
 * Those rates add up to 1, whatever the predictions are. */
static double balanced_guessing(const Metric *metric, Predicted rows, const MetricSpace *space) {
  (void)metric;
  return 1 - 1.0 / weigh_classes(rows, space->by_class);
}

const MetricType balanced_error_metric = {
    .name = "balanced_error",
    .takes = RESPONSE_CLASSES,
    .of_set = balanced_error,
    .no_information = balanced_guessing,
};
