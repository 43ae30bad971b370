#ifndef CVMOMENTS_LEARNER_H
#define CVMOMENTS_LEARNER_H

#include "../core/arena.h"
#include "../core/dataset.h"
#include "../core/rng.h"
#include "../core/team.h"

typedef enum { TIES_RANDOM, TIES_FIRST, TIES_LAST } Ties;

/* The arguments of the R constructors. Each learner reads its own. */
typedef struct {
  Ties ties;
  int bins;
  int k;
  double laplace;
  bool normalized;
  int max_depth;
  double alpha;
  void *callbacks; /* of a learner written in R */
} LearnerSettings;

typedef struct LearnerType LearnerType;

/* A learner set to work on one data set. Threads share it and never change it. */
typedef struct {
  const LearnerType *type;
  LearnerSettings settings;
  const Dataset *data;
  int max_rows;       /* in one fit */
  int max_batch;      /* points in one call of predict() */
  const void *shared; /* whatever prepare() left */
} Learner;

/* A model is one thread's workspace, fitted again and again. Only prepare() and create() allocate.
 * Long work polls the watch given to create(); after a stop, results may be anything, but every
 * function must stay safe to call. */
struct LearnerType {
  const char *name;
  bool randomised;       /* two fits to the same rows may differ */
  bool main_thread_only; /* calls R */

  /* Optional, once a call. May set `shared`, and swap `data` for a recoding of the same points. */
  void (*prepare)(Learner *learner, Arena *arena);
  void *(*create)(const Learner *learner, Arena *arena, Watch *watch);

  /* There is at least one row, and the rows need not outlive the call. */
  void (*fit)(void *model, Rows rows, Rng rng);

  /* Writes, for each point, the chance of each class being the prediction: `count` runs of
   * `classes` numbers. These are 0 or 1 unless a random tie is involved. */
  void (*predict)(void *model, int count, const int *point, double *chance);

  /* Optional. Turns the fit to `fold` and `rest` into the fit to `rest`. put_back(), if there is
   * one, follows it; the model next predicts after another leave_out() or fit(). */
  void (*leave_out)(void *model, Rows fold, Rows rest, Rng rng);
  void (*put_back)(void *model, Rows fold);

  /* Optional, as a pair: what enumeration needs of a randomised learner. Fits the rows and predicts
   * every point, averaging over all the learner's draws, and returns the variance of the true error
   * over them. `mass` is the population, laid out as `chance` is. */
  void *(*create_average)(const Learner *learner, Arena *arena, Watch *watch);
  double (*average)(void *workspace, Rows rows, const double *mass, double *chance);
};

/* NULL if no built-in learner has the name. */
const LearnerType *learner_type(const char *name);

/* Shares one vote among the classes with the largest count, by the tie rule. */
void vote_by_count(const int *count, int classes, Ties ties, double *chance);

/* Turns scores into one vote, in place. Every score at or above `threshold` is tied for first. */
void vote_by_score(double *score, int classes, double threshold, Ties ties);

#endif
