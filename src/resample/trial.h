#ifndef CVMOMENTS_TRIAL_H
#define CVMOMENTS_TRIAL_H

#include "../learners/learner.h"
#include "folds.h"

/* One thread's model of one learner, and the ways to put it to the test. */
typedef struct {
  const Learner *learner;
  void *model;
  Watch *watch;
  double *chance; /* by point of a batch, and class */
  double *loss;   /* by row, from the last trial_test() */
} Trial;

Trial trial_create(Arena *arena, const Learner *learner, Watch *watch);
void trial_fit(Trial *trial, Rows rows, Rng rng);

/* Whether trial_enter_fold() starts from a fit to all the rows. */
static inline bool trial_reuses_fit(const Trial *trial) {
  return trial->learner->type->leave_out != NULL;
}

/* Makes the model that of the rows outside a fold, until trial_exit_fold(). */
void trial_enter_fold(Trial *trial, const Folds *folds, int fold, Rng fits);
void trial_exit_fold(Trial *trial, const Folds *folds, int fold);

/* Predicts as many of the points as one batch holds into `chance`, and returns how many. After a
 * stop that is 0. */
int trial_predict(Trial *trial, int count, const int *point);

/* Each row's chance of being misclassified. */
const double *trial_test(Trial *trial, Rows rows);

/* A loss of 0 or 1, with a random tie settled by the stream. */
static inline double draw_loss(double chance, Rng *rng) {
  return chance * (1 - chance) > 0 ? rng_uniform(rng) < chance : chance;
}

/* Sums over test rows. */
typedef struct {
  double drawn;    /* losses with each tie settled */
  double averaged; /* losses averaged over ties */
  double ties;     /* the variance of `drawn` given the model and the rows */
} Score;

static inline Score score_losses(const double *loss, int count, Rng *rng) {
  Score score = {0, 0, 0};
  for (int i = 0; i < count; i++) {
    score.drawn += draw_loss(loss[i], rng);
    score.averaged += loss[i];
    score.ties += loss[i] * (1 - loss[i]);
  }
  return score;
}

#endif
