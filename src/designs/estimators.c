#include "designs.h"

/* The estimate and the truth are both 0 unless both are defined, so that the reducer's sums give
 * their moments where they are. */
typedef struct {
  double defined;
  double estimate;
  double truth;
  double truth_noise;
  double undefined_splits;
} Record;

static const char *const field_names[] = {"defined",     "estimate",         "truth",
                                          "truth_noise", "undefined_splits", NULL};

_Static_assert(sizeof(Record) / sizeof(double) + 1 == sizeof field_names / sizeof *field_names,
               "each field has a name");

typedef struct {
  Resampler *resampler;
  Evidence **evidence; /* by resampling and metric */
  PredictionBuffer predictions;
  MetricSpace space;
  FullFit *full_fit; /* these three are by metric */
  Truth *truth;
  double *value;
} Workspace;

static void *create(const Job *job, Arena *arena, Monitor *monitor) {
  const Estimators estimators = ((const EstimatorsOptions *)job->options)->estimators;
  const Dataset *data = job->population->data;
  Workspace *work = ARENA_NEW(arena, Workspace, 1);
  *work = (Workspace){
      .resampler = ARENA_NEW(arena, Resampler, estimators.resamplings),
      .evidence = ARENA_NEW(arena, Evidence *, estimators.resamplings),
      .predictions = prediction_buffer_create(arena, data, job->n),
      .space = metric_space_create(arena, data, job->n, monitor),
      .full_fit = ARENA_NEW(arena, FullFit, job->metrics.count),
      .truth = ARENA_NEW(arena, Truth, job->metrics.count),
      .value = ARENA_NEW(arena, double, job->metrics.count),
  };
  for (int r = 0; r < estimators.resamplings; r++) {
    work->resampler[r] = resampler_create(arena, &estimators.resampling[r], job->metrics, data,
                                          job->n, job->max_training, monitor);
    work->evidence[r] = resampler_create_evidence(arena, &work->resampler[r]);
  }
  return work;
}

static void write_record(const Worker *worker, int estimator, int metric, Estimate estimate,
                         Record *records) {
  const EstimatorsOptions *options = worker->job->options;
  const Truth truth = ((const Workspace *)worker->extra)->truth[metric];
  Record *record = &records[metric * options->estimators.count + estimator];
  *record = isfinite(estimate.value) && isfinite(truth.value)
                ? (Record){1, estimate.value, truth.value, truth.noise, estimate.undefined}
                : (Record){.undefined_splits = estimate.undefined};
}

static void measure_full_fit(Worker *worker, Estimators estimators, Rng rng) {
  const Workspace *work = worker->extra;
  unsigned uses = 0;
  for (int e = 0; e < estimators.count; e++) {
    uses |= estimators.estimator[e].type->uses;
  }
  if (uses & USES_APPARENT) {
    full_fit_measure(&worker->model, worker->job->metrics, uses, work->predictions, &work->space,
                     rng, work->full_fit);
  }
}

static void estimate_from_sample(Worker *worker, int number, Rng rng, Record *records) {
  const EstimatorsOptions *options = worker->job->options;
  const Estimator *estimator = &options->estimators.estimator[number];
  const Workspace *work = worker->extra;
  estimator->type->of_sample(estimator, &worker->model, worker->job->metrics, rng, work->value);
  for (int m = 0; m < worker->job->metrics.count; m++) {
    write_record(worker, number, m, (Estimate){.value = work->value[m]}, records);
  }
}

/* Records the estimators that end after so many rounds of one resampling. */
static void combine(const Worker *worker, int resampling, int rounds, Record *records) {
  const Estimators estimators = ((const EstimatorsOptions *)worker->job->options)->estimators;
  const Metrics metrics = worker->job->metrics;
  const Workspace *work = worker->extra;
  for (int e = 0; e < estimators.count; e++) {
    const Estimator *estimator = &estimators.estimator[e];
    if (estimator->resampling != resampling || estimator->rounds != rounds ||
        estimator->type->combine == NULL) {
      continue;
    }
    for (int m = 0; m < metrics.count; m++) {
      const Evidence evidence = resampling != NO_RESAMPLING
                                    ? resampler_evidence_so_far(&work->resampler[resampling],
                                                                work->evidence[resampling], m)
                                    : (Evidence){.splits = 0};
      write_record(worker, e, m,
                   estimator->type->combine(&evidence, work->full_fit[m], &metrics.metric[m]),
                   records);
    }
  }
}

static void run(Worker *worker, int number, double *fields) {
  const Job *job = worker->job;
  const EstimatorsOptions *options = job->options;
  const Estimators estimators = options->estimators;
  const Workspace *work = worker->extra;
  const Rng replicate = replicate_stream(job, number);
  Record *records = (Record *)fields;
  Model *model = &worker->model;

  if (options->whole_data) {
    model_start_sample(model, worker_whole_data(worker), job->root);
  } else {
    worker_start_sample(worker, replicate);
  }
  model_fit_sample(model);
  if (!options->whole_data) {
    true_performance(&worker->truths, model, stream_for(replicate, FOR_TRUTH, 0), work->truth);
  }
  measure_full_fit(worker, estimators, stream_for(replicate, FOR_ESTIMATE, 0));
  combine(worker, NO_RESAMPLING, 0, records);
  for (int e = 0; e < estimators.count && !worker->monitor->stopped; e++) {
    if (estimators.estimator[e].type->of_sample != NULL) {
      estimate_from_sample(worker, e, stream_for(replicate, FOR_ESTIMATE, 1), records);
    }
  }

  /* On whole data these are the splits that splits.c makes. */
  const Rng root = options->whole_data ? job->root : stream_for(replicate, FOR_RESAMPLING, 0);
  for (int r = 0; r < estimators.resamplings; r++) {
    resampler_start(&work->resampler[r], model, root, work->evidence[r]);
    for (int rounds = 1; resampler_next_round(&work->resampler[r], model, work->evidence[r]);
         rounds++) {
      combine(worker, r, rounds, records);
    }
  }
}

const Design estimators_design = {field_names, create, run};
