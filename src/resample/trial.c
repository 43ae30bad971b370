#include "trial.h"

Trial trial_create(Arena *arena, const Learner *learner, Watch *watch) {
  const size_t chances = (size_t)learner->max_batch * (size_t)learner->data->classes;
  return (Trial){learner, learner->type->create(learner, arena, watch), watch,
                 ARENA_NEW(arena, double, chances), ARENA_NEW(arena, double, learner->max_rows)};
}

void trial_fit(Trial *trial, Rows rows, Rng rng) {
  if (!watch_stop(trial->watch, 4 * (int64_t)rows.count)) {
    trial->learner->type->fit(trial->model, rows, rng);
  }
}

void trial_enter_fold(Trial *trial, const Folds *folds, int fold, Rng fits) {
  const Rng rng = rng_branch(fits, (uint64_t)fold);
  if (!trial_reuses_fit(trial)) {
    trial_fit(trial, folds_training(folds, fold), rng);
  } else if (!watch_stop(trial->watch, 4 * (int64_t)folds_size(folds, fold))) {
    trial->learner->type->leave_out(trial->model, folds_test(folds, fold),
                                    folds_training(folds, fold), rng);
  }
}

void trial_exit_fold(Trial *trial, const Folds *folds, int fold) {
  if (trial->learner->type->put_back != NULL && !trial->watch->stopped) {
    trial->learner->type->put_back(trial->model, folds_test(folds, fold));
  }
}

int trial_predict(Trial *trial, int count, const int *point) {
  const Learner *learner = trial->learner;
  const int batch = count < learner->max_batch ? count : learner->max_batch;
  if (batch == 0 || watch_stop(trial->watch, (int64_t)batch * (learner->data->classes + 4))) {
    return 0;
  }
  learner->type->predict(trial->model, batch, point, trial->chance);
  return batch;
}

const double *trial_test(Trial *trial, Rows rows) {
  const int classes = trial->learner->data->classes;
  double *loss = trial->loss;
  int done = 0;
  for (int batch = 0; (batch = trial_predict(trial, rows.count - done, rows.point + done)) > 0;) {
    const double *chance = trial->chance;
    for (const int end = done + batch; done < end; done++, chance += classes) {
      loss[done] = 1 - chance[rows.label[done]];
    }
  }
  return loss;
}
