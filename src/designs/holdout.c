#include "designs.h"

enum { DRAWN, AVERAGED, TIES, TRUTH, TRUTH_NOISE };

static const char *const field_names[] = {"drawn", "averaged",    "ties",
                                          "truth", "truth_noise", NULL};

static Rows rows_to_split(Worker *worker, Rng replicate) {
  const HoldoutPlan *plan = worker->job->plan;
  if (!plan->fixed_sample) {
    return worker_draw_sample(worker, replicate);
  }
  const Rows sample = worker_draw_sample(worker, replicate_stream(worker->job, 0));
  return rows_shuffle(worker->shuffled, sample, stream_for(replicate, FOR_SHUFFLE, 0));
}

static void hold_out(Worker *worker, Rows rows, Rng replicate, int test_rows, double *record) {
  const HoldoutPlan *plan = worker->job->plan;
  const Rows training = rows_slice(rows, 0, rows.count - test_rows);
  model_fit(&worker->model, training, stream_for(replicate, FOR_FIT, test_rows));
  if (plan->with_estimate) {
    Rng ties = stream_for(replicate, FOR_TIES, test_rows);
    const double *loss = test_model(&worker->tester, &worker->model,
                                    rows_slice(rows, training.count, test_rows), &ties);
    const LossSums sums = sum_losses(&worker->tester, loss, test_rows, &ties);
    record[DRAWN] = sums.drawn / test_rows;
    record[AVERAGED] = sums.averaged / test_rows;
    record[TIES] = sums.ties / test_rows / test_rows;
  }
  if (plan->with_truth) {
    const Truth truth = worker_truth(worker, stream_for(replicate, FOR_TRUTH, test_rows));
    record[TRUTH] = truth.value;
    record[TRUTH_NOISE] = truth.noise;
  }
}

static void run(Worker *worker, int number, double *record) {
  const Job *job = worker->job;
  const HoldoutPlan *plan = job->plan;
  const Rng replicate = replicate_stream(job, number);
  const Rows rows = rows_to_split(worker, replicate);
  for (int setting = 0; setting < job->settings && !worker->monitor->stopped; setting++) {
    hold_out(worker, rows, replicate, plan->test_rows[setting], record);
    record += job->fields;
  }
}

const Design holdout_design = {field_names, NULL, run};
