#include "designs.h"
#include "tester.h"

enum { DRAWN, AVERAGED, TIES, TRUTH, TRUTH_NOISE };

static const char *const field_names[] = {"drawn", "averaged",    "ties",
                                          "truth", "truth_noise", NULL};

typedef struct {
  Tester tester;
  RowBuffer shuffled;
} Workspace;

static void *create(const Job *job, Arena *arena, Monitor *monitor) {
  Workspace *work = ARENA_NEW(arena, Workspace, 1);
  work->tester = tester_create(arena, job->metrics.metric, job->population->data, job->n, monitor);
  work->shuffled = row_buffer_create(arena, job->n);
  return work;
}

static Rows rows_to_split(Worker *worker, Rng replicate) {
  const HoldoutOptions *options = worker->job->options;
  const Workspace *work = worker->extra;
  if (!options->fixed_sample) {
    return worker_draw_sample(worker, replicate);
  }
  const Rows sample = worker_draw_sample(worker, replicate_stream(worker->job, 0));
  return rows_shuffle(work->shuffled, sample, stream_for(replicate, FOR_SHUFFLE, 0));
}

static void hold_out(Worker *worker, Rows rows, Rng replicate, int test_rows, double *record) {
  const HoldoutOptions *options = worker->job->options;
  const Workspace *work = worker->extra;
  const Rows training = rows_slice(rows, 0, rows.count - test_rows);
  model_fit(&worker->model, training, stream_for(replicate, FOR_FIT, test_rows));
  if (options->with_estimate) {
    Rng ties = stream_for(replicate, FOR_TIES, test_rows);
    const double *loss = test_model(&work->tester, &worker->model,
                                    rows_slice(rows, training.count, test_rows), &ties);
    const LossSums sums = sum_losses(&work->tester, loss, test_rows, &ties);
    record[DRAWN] = sums.drawn / test_rows;
    record[AVERAGED] = sums.averaged / test_rows;
    record[TIES] = sums.ties / test_rows / test_rows;
  }
  if (options->with_truth) {
    const Truth truth = worker_truth(worker, stream_for(replicate, FOR_TRUTH, test_rows));
    record[TRUTH] = truth.value;
    record[TRUTH_NOISE] = truth.noise;
  }
}

static void run(Worker *worker, int number, double *record) {
  const Job *job = worker->job;
  const HoldoutOptions *options = job->options;
  const Rng replicate = replicate_stream(job, number);
  const Rows rows = rows_to_split(worker, replicate);
  for (int setting = 0; setting < job->settings && !worker->monitor->stopped; setting++) {
    hold_out(worker, rows, replicate, options->test_rows[setting], record);
    record += job->fields;
  }
}

const Design holdout_design = {field_names, create, run};
