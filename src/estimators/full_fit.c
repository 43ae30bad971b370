#include "full_fit.h"

void full_fit_measure(Model *model, Metrics metrics, unsigned uses, PredictionBuffer predictions,
                      const MetricSpace *space, Rng rng, FullFit *fit) {
  const Predicted rows = model_predict(model, model->sample, metrics.reads, predictions);
  if (metrics.reads.chance) {
    settle_ties(predictions.chance, rows.count, rows.data->response.classes, rng);
  }
  for (int m = 0; m < metrics.count && !model->monitor->stopped; m++) {
    const Metric *metric = &metrics.metric[m];
    const bool paired = uses & USES_NO_INFORMATION && metric->type->no_information != NULL;
    fit[m].apparent = metric_value(metric, rows, space);
    fit[m].no_information = paired ? metric->type->no_information(metric, rows, space) : NAN;
  }
}
