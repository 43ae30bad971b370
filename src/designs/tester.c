#include "tester.h"

Tester tester_create(Arena *arena, const Metric *metric, const Dataset *data, int max_rows,
                     Monitor *monitor) {
  const int buffered = metric_is_zero_one(metric) ? 0 : max_rows;
  return (Tester){metric, prediction_buffer_create(arena, data, buffered),
                  metric_space_create(arena, data, max_rows, monitor)};
}

static void chances_of_error(Model *model, Rows rows, double *loss) {
  const int classes = model->learner->data->response.classes;
  int done = 0;
  for (int batch = 0;
       (batch = model_predict_batch(model, rows.count - done, rows.point + done)) > 0;) {
    const double *chance = model->chance;
    for (const int end = done + batch; done < end; done++, chance += classes) {
      loss[done] = 1 - chance[rows.label[done]];
    }
  }
}

const double *test_model(const Tester *tester, Model *model, Rows rows, Rng *ties) {
  const Metric *metric = tester->metric;
  if (metric_is_zero_one(metric)) {
    chances_of_error(model, rows, tester->space.loss);
    return tester->space.loss;
  }
  const Predicted predicted = model_predict(model, rows, metric->reads, tester->predictions);
  if (metric->reads.chance) {
    settle_ties(tester->predictions.chance, rows.count, predicted.data->response.classes,
                (Rng){rng_next(ties)});
  }
  metric_value(metric, predicted, &tester->space);
  return tester->space.loss;
}
