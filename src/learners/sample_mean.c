/* The model with no predictors, against which every metric is shown. For classes it is the majority
 * rule, and this is its twin for a numeric response. */
#include "learner.h"

typedef struct {
  const double *response;
  double sample_mean;
  double mean;
} SampleMean;

static void *create(const Learner *learner, Arena *arena, Monitor *monitor) {
  (void)monitor;
  SampleMean *model = ARENA_NEW(arena, SampleMean, 1);
  model->response = learner->data->response.value;
  return model;
}

static double sum_about(const SampleMean *model, Rows rows, double centre) {
  double sum = 0;
  for (int i = 0; i < rows.count; i++) {
    sum += model->response[rows.label[i]] - centre;
  }
  return sum;
}

static void fit(void *state, Rows rows, Rng rng) {
  (void)rng;
  SampleMean *model = state;
  const double first = model->response[rows.label[0]];
  model->mean = model->sample_mean = first + sum_about(model, rows, first) / rows.count;
}

static void predict_mean(void *state, int count, const int *point, double *mean) {
  (void)point;
  const SampleMean *model = state;
  for (int i = 0; i < count; i++) {
    mean[i] = model->mean;
  }
}

static void leave_out(void *state, Rows fold, Rows rest, Rng rng) {
  (void)rng;
  SampleMean *model = state;
  model->mean = model->sample_mean - sum_about(model, fold, model->sample_mean) / rest.count;
}

const LearnerType sample_mean_learner = {
    .name = "sample_mean",
    .takes = RESPONSE_NUMBERS,
    .create = create,
    .fit = fit,
    .predict_mean = predict_mean,
    .leave_out = leave_out,
};
