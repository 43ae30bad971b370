#include "learner.h"

#include <string.h>

typedef struct {
  int classes;
  Ties ties;
  int *count;
} Majority;

static void *create(const Learner *learner, Arena *arena, Monitor *monitor) {
  (void)monitor;
  Majority *model = ARENA_NEW(arena, Majority, 1);
  const int classes = learner->data->response.classes;
  *model = (Majority){classes, learner_ties(learner), ARENA_NEW(arena, int, classes)};
  return model;
}

static void count_rows(Majority *model, Rows rows, int step) {
  for (int i = 0; i < rows.count; i++) {
    model->count[rows.label[i]] += step;
  }
}

static void fit(void *state, Rows rows, Rng rng) {
  (void)rng;
  Majority *model = state;
  memset(model->count, 0, (size_t)model->classes * sizeof(int));
  count_rows(model, rows, 1);
}

/* Every point gets the prediction that was written for the first. */
static void repeat_first(const Majority *model, int count, double *prediction) {
  const size_t classes = (size_t)model->classes;
  for (size_t i = classes; i < (size_t)count * classes; i++) {
    prediction[i] = prediction[i - classes];
  }
}

static void predict_class(void *state, int count, const int *point, double *chance) {
  (void)point;
  const Majority *model = state;
  vote_by_count(model->count, model->classes, model->ties, chance);
  repeat_first(model, count, chance);
}

static void predict_mean(void *state, int count, const int *point, double *mean) {
  (void)point;
  const Majority *model = state;
  shares_of_counts(model->count, model->classes, mean);
  repeat_first(model, count, mean);
}

static void leave_out(void *state, Rows fold, Rows rest, Rng rng) {
  (void)rest;
  (void)rng;
  count_rows(state, fold, -1);
}

static void put_back(void *state, Rows fold) {
  count_rows(state, fold, 1);
}

static const Setting settings[] = {
    {.name = "ties", .choices = tie_rules},
    {NULL},
};

const LearnerType majority_learner = {
    .name = "majority",
    .takes = RESPONSE_CLASSES,
    .settings = settings,
    .create = create,
    .fit = fit,
    .predict_class = predict_class,
    .predict_mean = predict_mean,
    .leave_out = leave_out,
    .put_back = put_back,
};
