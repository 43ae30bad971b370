#include "gaussians.h"
#include "learner.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* Log scores this close, relative to their size, differ by rounding alone. */
#define LOG_SCORE_SLACK 1e-12

/* A nominal attribute, and where its table starts: by code, missing last, and then by class. */
typedef struct {
  const int *code;
  int levels;
  size_t start;
} Nominal;

typedef struct {
  int classes;
  int attributes;
  Ties ties;
  double laplace;
  Monitor *monitor;
  int nominals;
  Nominal *nominal;
  int safe_factors; /* how many can be multiplied without underflow */
  size_t entries;   /* the class sizes, and then each attribute's table */
  int *fitted;
  int *count; /* `fitted`, less the fold that is out */
  double *factor;
  double *product; /* by class */
  Gaussians *gaussians;
} NaiveBayes;

static void prepare(Learner *learner, Arena *arena) {
  learner->data = dataset_without_rounding(arena, learner->data);
}

static void *create(const Learner *learner, Arena *arena, Monitor *monitor) {
  const Dataset *data = learner->data;
  const double laplace = learner_setting(learner, "laplace");
  NaiveBayes *model = ARENA_NEW(arena, NaiveBayes, 1);
  *model = (NaiveBayes){
      .classes = data->response.classes,
      .attributes = data->attributes,
      .ties = learner_ties(learner),
      .laplace = laplace,
      .monitor = monitor,
      .nominal = ARENA_NEW(arena, Nominal, data->attributes),
      .entries = (size_t)data->response.classes,
      .product = ARENA_NEW(arena, double, data->response.classes),
      .gaussians = gaussians_create(data, arena, monitor),
  };
  double most_levels = 1;
  for (int j = 0; j < data->attributes; j++) {
    const Attribute *attribute = &data->attribute[j];
    if (!attribute_is_numeric(attribute)) {
      model->nominal[model->nominals++] =
          (Nominal){attribute->code, attribute->levels, model->entries};
      model->entries += ((size_t)attribute->levels + 1) * (size_t)data->response.classes;
      most_levels = fmax(most_levels, attribute->levels);
    }
  }
  const double smallest = (laplace > 0 ? fmin(laplace, 1) : 1) / (learner->max_rows + most_levels);
  model->safe_factors = (int)fmax(1, log(DBL_MIN) / log(smallest));
  model->fitted = ARENA_NEW(arena, int, model->entries);
  model->count = ARENA_NEW(arena, int, model->entries);
  model->factor = ARENA_NEW(arena, double, model->entries);
  return model;
}

static void count_rows(const NaiveBayes *model, Rows rows, int step, int *count) {
  const size_t classes = (size_t)model->classes;
  for (int i = 0; i < rows.count; i++) {
    count[rows.label[i]] += step;
  }
  for (int j = 0; j < model->nominals && !should_stop(model->monitor, rows.count); j++) {
    const int *code = model->nominal[j].code;
    int *table = count + model->nominal[j].start;
    for (int i = 0; i < rows.count; i++) {
      table[(size_t)code[rows.point[i]] * classes + (size_t)rows.label[i]] += step;
    }
  }
}

static void set_factors(NaiveBayes *model) {
  const size_t classes = (size_t)model->classes;
  const int *count = model->count;
  double *factor = model->factor;
  for (size_t c = 0; c < classes; c++) {
    factor[c] = count[c];
    for (int j = 0; j < model->nominals; j++) {
      const Nominal *nominal = &model->nominal[j];
      const size_t missing = nominal->start + (size_t)nominal->levels * classes + c;
      const int known = count[c] - count[missing];
      /* If the class has no known value, any positive `laplace` gives the levels equal shares. A
       * `laplace` of 0 is taken to do the same. */
      const double laplace = known > 0 ? model->laplace : 1;
      const double scale = 1 / (known + laplace * nominal->levels);
      for (size_t entry = nominal->start + c; entry < missing; entry += classes) {
        factor[entry] = (count[entry] + laplace) * scale;
      }
      factor[missing] = 1;
    }
  }
  should_stop(model->monitor, (int64_t)model->entries);
}

static void fit(void *state, Rows rows, Rng rng) {
  (void)rng;
  NaiveBayes *model = state;
  memset(model->fitted, 0, model->entries * sizeof(int));
  count_rows(model, rows, 1, model->fitted);
  memcpy(model->count, model->fitted, model->entries * sizeof(int));
  set_factors(model);
  if (model->gaussians != NULL) {
    gaussians_fit(model->gaussians, rows);
  }
}

static void leave_out(void *state, Rows fold, Rows rest, Rng rng) {
  (void)rng;
  NaiveBayes *model = state;
  memcpy(model->count, model->fitted, model->entries * sizeof(int));
  count_rows(model, fold, -1, model->count);
  set_factors(model);
  if (model->gaussians != NULL) {
    gaussians_leave_out(model->gaussians, fold, rest);
  }
}

static const double *factors_at(const NaiveBayes *model, int nominal, int point) {
  const Nominal *attribute = &model->nominal[nominal];
  return model->factor + attribute->start + (size_t)attribute->code[point] * (size_t)model->classes;
}

static void multiply(const NaiveBayes *model, int point, int first, int last, double *product) {
  for (int j = first; j < last; j++) {
    const double *factor = factors_at(model, j, point);
    for (int c = 0; c < model->classes; c++) {
      product[c] *= factor[c];
    }
  }
}

static double best_score(const NaiveBayes *model, const double *score) {
  double best = score[0];
  for (int c = 1; c < model->classes; c++) {
    best = score[c] > best ? score[c] : best;
  }
  return best;
}

/* When every class is ruled out, the classes present in training tie. */
static void score_by_presence(const NaiveBayes *model, double *score) {
  for (int c = 0; c < model->classes; c++) {
    score[c] = model->count[c] > 0;
  }
}

static void vote_among_present(const NaiveBayes *model, double *chance) {
  score_by_presence(model, chance);
  vote_by_score(chance, model->classes, 1, model->ties);
}

/* Each factor is rounded at most five times, so equal products land within this ratio. */
static double tie_ratio(const NaiveBayes *model) {
  return 1 - 6 * model->nominals * DBL_EPSILON;
}

/* Writes each class's score, and returns the largest. */
static double score_by_products(const NaiveBayes *model, int point, double *score) {
  memcpy(score, model->factor, (size_t)model->classes * sizeof(double));
  multiply(model, point, 0, model->nominals, score);
  return best_score(model, score);
}

static void predict_by_products(const NaiveBayes *model, int point, double *chance) {
  const double best = score_by_products(model, point, chance);
  if (best > 0) {
    vote_by_score(chance, model->classes, best * tie_ratio(model), model->ties);
  } else {
    vote_among_present(model, chance);
  }
}

/* Keeps both scores in registers, and leaves near ties to the general routine. */
static void predict_two_classes(const NaiveBayes *model, int point, double *chance) {
  double first = model->factor[0];
  double second = model->factor[1];
  for (int j = 0; j < model->nominals; j++) {
    const Nominal *nominal = &model->nominal[j];
    const double *factor = model->factor + nominal->start + 2 * (size_t)nominal->code[point];
    first *= factor[0];
    second *= factor[1];
  }
  chance[0] = first > second;
  chance[1] = 1 - chance[0];
  if (fabs(first - second) <= 1e-9 * (first + second)) {
    predict_by_products(model, point, chance);
  }
}

/* Writes the log of each class's score, and returns the largest. */
static double score_by_logs(const NaiveBayes *model, int point, double *score) {
  for (int c = 0; c < model->classes; c++) {
    score[c] = 0;
    model->product[c] = model->factor[c];
  }
  int first = 0;
  do {
    const int left = model->nominals - first;
    const int last = first + (left < model->safe_factors ? left : model->safe_factors);
    multiply(model, point, first, last, model->product);
    for (int c = 0; c < model->classes; c++) {
      score[c] += log(model->product[c]);
      model->product[c] = 1;
    }
    first = last;
  } while (first < model->nominals);
  if (model->gaussians != NULL) {
    gaussians_score(model->gaussians, point, score);
  }
  return best_score(model, score);
}

static void predict_by_logs(const NaiveBayes *model, int point, double *chance) {
  const double best = score_by_logs(model, point, chance);
  if (isfinite(best)) {
    vote_by_score(chance, model->classes, best - LOG_SCORE_SLACK * (1 + fabs(best)), model->ties);
  } else {
    vote_among_present(model, chance);
  }
}

static bool needs_logs(const NaiveBayes *model) {
  return model->gaussians != NULL || model->nominals > model->safe_factors;
}

static void predict_class(void *state, int count, const int *point, double *chance) {
  const NaiveBayes *model = state;
  const bool by_logs = needs_logs(model);
  const int64_t work = (int64_t)model->classes * (model->attributes + 1);
  for (int i = 0; i < count && !should_stop(model->monitor, work); i++, chance += model->classes) {
    if (by_logs) {
      predict_by_logs(model, point[i], chance);
    } else if (model->classes == 2) {
      predict_two_classes(model, point[i], chance);
    } else {
      predict_by_products(model, point[i], chance);
    }
  }
}

/* Writes scores in proportion to the posterior, and says whether any is above zero. */
static bool score_classes(const NaiveBayes *model, int point, double *score) {
  if (!needs_logs(model)) {
    return score_by_products(model, point, score) > 0;
  }
  const double best = score_by_logs(model, point, score);
  for (int c = 0; c < model->classes; c++) {
    score[c] = exp(score[c] - best);
  }
  return isfinite(best);
}

static void predict_mean(void *state, int count, const int *point, double *mean) {
  const NaiveBayes *model = state;
  const int64_t work = (int64_t)model->classes * (model->attributes + 10);
  for (int i = 0; i < count && !should_stop(model->monitor, work); i++, mean += model->classes) {
    if (!score_classes(model, point[i], mean)) {
      score_by_presence(model, mean);
    }
    normalise(mean, model->classes);
  }
}

static const Setting settings[] = {
    {.name = "laplace", .low = 0, .high = DBL_MAX},
    {.name = "ties", .choices = tie_rules},
    {NULL},
};

const LearnerType naive_bayes_learner = {
    .name = "naive_bayes",
    .takes = RESPONSE_CLASSES,
    .settings = settings,
    .prepare = prepare,
    .create = create,
    .fit = fit,
    .predict_class = predict_class,
    .predict_mean = predict_mean,
    .leave_out = leave_out,
};
