#include "learner.h"

#include <math.h>
#include <string.h>

const char *const tie_rules[] = {"random", "first", "last", NULL};

const Learner *learner_prepare(Arena *arena, const Learner *learner, const Dataset *data,
                               int max_rows, int max_batch) {
  Learner *prepared = ARENA_NEW(arena, Learner, 1);
  *prepared = *learner;
  prepared->data = data;
  prepared->max_rows = max_rows;
  prepared->max_batch = max_batch;
  if (learner->type->prepare != NULL) {
    learner->type->prepare(prepared, arena);
  }
  return prepared;
}

void learner_predict_class(const Learner *learner, void *model, int count, const int *point,
                           double *chance) {
  if (learner->type->predict_class != NULL) {
    learner->type->predict_class(model, count, point, chance);
    return;
  }
  learner->type->predict_mean(model, count, point, chance);
  vote_by_probability(chance, count, learner->data->response.classes);
}

double learner_setting(const Learner *learner, const char *name) {
  const Setting *declared = learner->type->settings;
  for (int i = 0; declared != NULL && declared[i].name != NULL; i++) {
    if (strcmp(declared[i].name, name) == 0) {
      return learner->setting[i];
    }
  }
  return NAN;
}
