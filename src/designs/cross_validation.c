#include "designs.h"
#include "tester.h"

#include <math.h>
#include <string.h>

typedef struct {
  double drawn;         /* the cross-validation error, with ties drawn */
  double averaged;      /* the same, averaged over ties */
  double ties;          /* the variance that this averaging removes */
  double fold_spread;   /* the mean square of the fold errors about their own repeat's mean */
  double repeat_spread; /* the mean square of the repeats' errors about their mean */
  double fold_gap;      /* the mean error of the larger folds, less that of the smaller */
  double truth;
  double truth_noise;
  double pair_first; /* the true errors of two folds' models */
  double pair_second;
  double pair_gap; /* their difference, larger fold less smaller, or 0 if the sizes are equal */
  double control;  /* the Bayes rule's error on the sample */
  double departs;  /* 1 if the held-out losses do not add up to the Bayes rule's */
} Record;

static const char *const field_names[] = {
    "drawn",       "averaged",   "ties",        "fold_spread", "repeat_spread", "fold_gap", "truth",
    "truth_noise", "pair_first", "pair_second", "pair_gap",    "control",       "departs",  NULL};

_Static_assert(sizeof(Record) / sizeof(double) + 1 == sizeof field_names / sizeof *field_names,
               "each field has a name");

/* Under leave-one-out, equal rows have equal losses unless the learner is randomised. */
typedef struct {
  int replicate; /* plus one, so that zeroed memory is stale */
  double loss;
} Memo;

/* One repeat of cross-validation, which deals the sample into folds once. */
typedef struct {
  Rng fits;
  Rng ties;
  Rng truths;
  int pair[2]; /* the folds whose models have their true errors found, or -1 */
  Truth truth[2];
  Memo *memo; /* by point and class, or NULL */
} Repeat;

/* Sums over folds, of their errors and the variance that ties add to them. */
typedef struct {
  LossSums errors;
  double squares;
  double larger; /* over the larger folds alone */
  double losses; /* over rows, averaged over ties */
} FoldSums;

typedef struct {
  Tester tester;
  RowBuffer shuffled;
  Folds folds;
  Memo *memo; /* by point and class; NULL if losses are unlikely to recur */
} Workspace;

static void *create(const Job *job, Arena *arena, Monitor *monitor) {
  const Dataset *data = job->population->data;
  const int64_t kinds_of_row = (int64_t)data->points * data->response.classes;
  const bool rows_recur = job->population->mass != NULL && kinds_of_row <= 4 * (int64_t)job->n;
  const bool losses_recur = !job->learner->randomised && metric_is_zero_one(job->metrics.metric);
  Workspace *work = ARENA_NEW(arena, Workspace, 1);
  *work = (Workspace){
      .tester = tester_create(arena, job->metrics.metric, data, job->n, monitor),
      .shuffled = row_buffer_create(arena, job->n),
      .folds = folds_create(arena, job->n, data->response.labels),
      .memo = rows_recur && losses_recur ? ARENA_NEW(arena, Memo, kinds_of_row) : NULL,
  };
  return work;
}

static LossSums test_fold(Worker *worker, Repeat *current, int fold) {
  const CrossValidationOptions *options = worker->job->options;
  const Workspace *work = worker->extra;
  const Rows test = folds_test(&work->folds, fold);
  const bool paired = fold == current->pair[0] || fold == current->pair[1];
  const int stamp = worker->monitor->replicate + 1;
  Memo *memo = NULL;
  if (current->memo != NULL) {
    memo = &current->memo[test.point[0] * work->folds.labels + test.label[0]];
    if (memo->replicate == stamp && !paired) {
      return sum_losses(&work->tester, &memo->loss, 1, &current->ties);
    }
  }
  if (!options->with_estimate && !paired) {
    return (LossSums){0, 0, 0};
  }
  model_leave_out(&worker->model, test, folds_training(&work->folds, fold),
                  rng_branch(current->fits, (uint64_t)fold));
  const double *loss = test_model(&work->tester, &worker->model, test, &current->ties);
  if (memo != NULL) {
    *memo = (Memo){stamp, loss[0]};
  }
  if (paired) {
    const bool second = fold == current->pair[1];
    worker->truths.test_set = second ? TEST_SET_SECOND_FOLD : TEST_SET_FIRST_FOLD;
    current->truth[second] = worker_truth(worker, rng_branch(current->truths, (uint64_t)fold));
  }
  model_put_back(&worker->model, test);
  return sum_losses(&work->tester, loss, test.count, &current->ties);
}

static FoldSums test_folds(Worker *worker, Repeat *current) {
  const CrossValidationOptions *options = worker->job->options;
  const Workspace *work = worker->extra;
  const Folds *folds = &work->folds;
  const int larger_folds = folds->rows % folds->count;
  FoldSums sums = {{0, 0, 0}, 0, 0, 0};
  for (int fold = 0; fold < folds->count && !worker->monitor->stopped; fold++) {
    const LossSums losses = test_fold(worker, current, fold);
    const double share = 1.0 / folds_size(folds, fold);
    const double error = share * (options->average_ties ? losses.averaged : losses.drawn);
    sums.errors.drawn += share * losses.drawn;
    sums.errors.averaged += share * losses.averaged;
    sums.errors.ties += share * share * losses.ties;
    sums.squares += error * error;
    sums.larger += fold < larger_folds ? error : 0;
    sums.losses += losses.averaged;
  }
  return sums;
}

static Repeat start_repeat(const Worker *worker, Rng replicate, int folds, int repeat) {
  const CrossValidationOptions *options = worker->job->options;
  const Workspace *work = worker->extra;
  Repeat current = {
      .fits = rng_branch(stream_for(replicate, FOR_FIT, folds), (uint64_t)repeat),
      .ties = rng_branch(stream_for(replicate, FOR_TIES, folds), (uint64_t)repeat),
      .truths = stream_for(replicate, FOR_TRUTH, folds),
      .pair = {-1, -1},
      .memo = folds == worker->job->n ? work->memo : NULL,
  };
  if (options->with_pair && repeat == 0) {
    Rng rng = stream_for(replicate, FOR_PAIR, folds);
    current.pair[0] = rng_below(&rng, folds);
    current.pair[1] = (current.pair[0] + 1 + rng_below(&rng, folds - 1)) % folds;
  }
  return current;
}

static void record_pair(const Folds *folds, const Repeat *current, Record *record) {
  record->pair_first = current->truth[0].value;
  record->pair_second = current->truth[1].value;
  record->pair_gap = (record->pair_first - record->pair_second) *
                     (folds_size(folds, current->pair[0]) - folds_size(folds, current->pair[1]));
}

/* Adds one repeat's share to the record. Averaging over ties takes variance out of the errors, so
 * that variance is added back to the two spreads. */
static void record_repeat(const Worker *worker, FoldSums sums, Record *record) {
  const CrossValidationOptions *options = worker->job->options;
  const Workspace *work = worker->extra;
  const double folds = work->folds.count;
  const double larger_folds = work->folds.rows % work->folds.count;
  const double weight = 1.0 / options->repeats;
  const double error = (options->average_ties ? sums.errors.averaged : sums.errors.drawn) / folds;
  const double tie_variance = sums.errors.ties / (folds * folds);
  const double put_back = options->average_ties ? tie_variance : 0;
  record->drawn += weight * sums.errors.drawn / folds;
  record->averaged += weight * sums.errors.averaged / folds;
  record->ties += weight * weight * tie_variance;
  record->fold_spread += weight * (sums.squares / folds - error * error + (folds - 1) * put_back);
  record->repeat_spread += weight * (error * error + (1 - weight) * put_back);
  if (larger_folds > 0) {
    const double smaller = (error * folds - sums.larger) / (folds - larger_folds);
    record->fold_gap += weight * (sums.larger / larger_folds - smaller);
  }
  if (fabs(sums.losses / work->folds.rows - record->control) > 1e-9) {
    record->departs = 1;
  }
}

static void cross_validate(Worker *worker, Rows sample, Rng replicate, int folds, Record *record) {
  const CrossValidationOptions *options = worker->job->options;
  Workspace *work = worker->extra;
  for (int repeat = 0; repeat < options->repeats && !should_stop(worker->monitor, sample.count);
       repeat++) {
    /* Every fold count cuts the same order of rows, which keeps their curve smooth. */
    const Rows rows = repeat == 0 ? sample
                                  : rows_shuffle(work->shuffled, sample,
                                                 stream_for(replicate, FOR_SHUFFLE, repeat));
    folds_deal(&work->folds, rows, folds, options->stratify);
    Repeat current = start_repeat(worker, replicate, folds, repeat);
    record_repeat(worker, test_folds(worker, &current), record);
    if (current.pair[0] >= 0) {
      record_pair(&work->folds, &current, record);
    }
  }
  const double error = options->average_ties ? record->averaged : record->drawn;
  record->repeat_spread = options->repeats > 1 ? record->repeat_spread - error * error : 0;
}

static double bayes_rule_error(const Population *population, Rows rows) {
  int errors = 0;
  for (int i = 0; i < rows.count; i++) {
    errors += population->bayes_class[rows.point[i]] != rows.label[i];
  }
  return (double)errors / rows.count;
}

static void run(Worker *worker, int number, double *fields) {
  const Job *job = worker->job;
  const CrossValidationOptions *options = job->options;
  const Rng replicate = replicate_stream(job, number);
  const Rows sample = worker_start_sample(worker, replicate);
  Record shared = {0};
  if (options->with_truth) {
    model_fit_sample(&worker->model);
    worker->truths.test_set = TEST_SET_MAIN;
    const Truth truth = worker_truth(worker, stream_for(replicate, FOR_TRUTH, 0));
    shared.truth = truth.value;
    shared.truth_noise = truth.noise;
  }
  if (options->average_ties && job->population->bayes_class != NULL) {
    shared.control = bayes_rule_error(job->population, sample);
  }
  for (int setting = 0; setting < job->settings; setting++) {
    Record record = shared;
    if (options->with_estimate || options->with_pair) {
      cross_validate(worker, sample, replicate, options->folds[setting], &record);
    }
    memcpy(fields + (size_t)setting * (size_t)job->fields, &record, sizeof record);
  }
}

const Design cross_validation_design = {field_names, create, run};
