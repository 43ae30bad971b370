#include "scorer.h"

struct Scorer {
  const Learner *learner;
  const Outcomes *outcomes;
  void *model;
  int *row_point;
  int *row_label;
  const int *every_point;
  double *chance;
};

Outcomes outcomes_create(const Dataset *data, const double *mass, Arena *arena) {
  const int entries = data->points * data->response.classes;
  int *point = ARENA_NEW(arena, int, entries);
  int *label = ARENA_NEW(arena, int, entries);
  double *chance = ARENA_NEW(arena, double, entries);
  int count = 0;
  for (int entry = 0; entry < entries; entry++) {
    if (mass[entry] > 0) {
      point[count] = entry / data->response.classes;
      label[count] = entry % data->response.classes;
      chance[count++] = mass[entry];
    }
  }
  return (Outcomes){count, point, label, chance, mass};
}

Scorer *scorer_create(const Learner *learner, const Outcomes *outcomes, Arena *arena,
                      Monitor *monitor) {
  const LearnerType *type = learner->type;
  const Dataset *data = learner->data;
  Scorer *scorer = ARENA_NEW(arena, Scorer, 1);
  *scorer = (Scorer){
      .learner = learner,
      .outcomes = outcomes,
      .model = (type->randomised ? type->create_average : type->create)(learner, arena, monitor),
      .row_point = ARENA_NEW(arena, int, learner->max_rows),
      .row_label = ARENA_NEW(arena, int, learner->max_rows),
      .every_point = first_integers(arena, data->points),
      .chance = ARENA_NEW(arena, double, data->points * data->response.classes),
  };
  return scorer;
}

/* Leaves the chance of each prediction at each point, and returns the variance of the true error
 * over the learner's own draws. */
static double fit_table(Scorer *scorer, CountTable table) {
  const Outcomes *outcomes = scorer->outcomes;
  Rows rows = {0, scorer->row_point, scorer->row_label, NULL};
  for (int outcome = 0; outcome < outcomes->count; outcome++) {
    for (; rows.count < table.total[outcome]; rows.count++) {
      scorer->row_point[rows.count] = outcomes->point[outcome];
      scorer->row_label[rows.count] = outcomes->label[outcome];
    }
  }
  const LearnerType *type = scorer->learner->type;
  if (type->randomised) {
    return type->average(scorer->model, rows, outcomes->mass, scorer->chance);
  }
  type->fit(scorer->model, rows, (Rng){0});
  learner_predict_class(scorer->learner, scorer->model, scorer->learner->data->points,
                        scorer->every_point, scorer->chance);
  return 0;
}

static double agreement_on(const Scorer *scorer, int outcome) {
  const Outcomes *outcomes = scorer->outcomes;
  const int classes = scorer->learner->data->response.classes;
  return 2 * scorer->chance[outcomes->point[outcome] * classes + outcomes->label[outcome]] - 1;
}

void score_outcomes(Scorer *scorer, CountTable table, double *agreement) {
  fit_table(scorer, table);
  for (int outcome = 0; outcome < scorer->outcomes->count; outcome++) {
    agreement[outcome] = agreement_on(scorer, outcome);
  }
}

void score_truth(Scorer *scorer, CountTable table, double moment[2]) {
  const double error_variance = fit_table(scorer, table);
  double mean = 0;
  for (int outcome = 0; outcome < scorer->outcomes->count; outcome++) {
    mean += scorer->outcomes->chance[outcome] * agreement_on(scorer, outcome);
  }
  moment[0] = mean;
  moment[1] = mean * mean + 4 * error_variance;
}
