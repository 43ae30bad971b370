#include "cell_counts.h"

#include <limits.h>

typedef struct {
  CellCounts cells;
  Ties ties;
} Histogram;

static void *create(const Learner *learner, Arena *arena, Monitor *monitor) {
  (void)monitor;
  Histogram *model = ARENA_NEW(arena, Histogram, 1);
  *model = (Histogram){cell_counts_create(learner, learner->shared, arena), learner_ties(learner)};
  return model;
}

static void fit(void *state, Rows rows, Rng rng) {
  (void)rng;
  cell_counts_fill(&((Histogram *)state)->cells, rows);
}

static void predict_class(void *state, int count, const int *point, double *chance) {
  const Histogram *model = state;
  const CellCounts *cells = &model->cells;
  for (int i = 0; i < count; i++, chance += cells->classes) {
    const int *in_cell = cell_counts_at(cells, cell_counts_slot(cells, point[i]));
    vote_by_count(in_cell, cells->classes, model->ties, chance);
  }
}

static void predict_mean(void *state, int count, const int *point, double *mean) {
  const CellCounts *cells = &((const Histogram *)state)->cells;
  for (int i = 0; i < count; i++, mean += cells->classes) {
    const int *in_cell = cell_counts_at(cells, cell_counts_slot(cells, point[i]));
    shares_of_counts(in_cell, cells->classes, mean);
  }
}

static void leave_out(void *state, Rows fold, Rows rest, Rng rng) {
  (void)rest;
  (void)rng;
  cell_counts_shift(&((Histogram *)state)->cells, fold, -1);
}

static void put_back(void *state, Rows fold) {
  cell_counts_shift(&((Histogram *)state)->cells, fold, 1);
}

static const Setting settings[] = {
    {.name = "bins", .low = 1, .high = INT_MAX},
    {.name = "ties", .choices = tie_rules},
    {NULL},
};

const LearnerType histogram_learner = {
    .name = "histogram",
    .takes = RESPONSE_CLASSES,
    .settings = settings,
    .prepare = cell_counts_prepare_binned,
    .create = create,
    .fit = fit,
    .predict_class = predict_class,
    .predict_mean = predict_mean,
    .leave_out = leave_out,
    .put_back = put_back,
};
