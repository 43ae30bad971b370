#include "engine.h"

typedef struct {
  Worker **worker; /* by thread */
  int first;
  size_t width;
  double *records;
} Range;

static Worker *worker_create(Arena *arena, const Job *job, Watch *watch) {
  Worker *worker = ARENA_NEW(arena, Worker, 1);
  *worker = (Worker){
      .job = job,
      .watch = watch,
      .sampler = sampler_create(arena, job->population, job->n),
      .judge = judge_create(arena, &worker->sampler, job->fresh_rows),
      .trial = trial_create(arena, job->learner, watch),
      .shuffled = row_buffer_create(arena, job->n),
      .folds = folds_create(arena, job->n, job->population->data->classes),
      .extra = job->design->create != NULL ? job->design->create(job, arena) : NULL,
  };
  if (job->reference != NULL) {
    worker->reference = trial_create(arena, job->reference, watch);
  }
  return worker;
}

Truth worker_judge_fit(Worker *worker, Rows rows, Rng replicate, int setting) {
  trial_fit(&worker->trial, rows, stream_for(replicate, FOR_FIT, setting));
  return judge_model(&worker->judge, &worker->trial, stream_for(replicate, FOR_TRUTH, setting));
}

static void run_replicate(void *context, int thread, int64_t index) {
  const Range *range = context;
  Worker *worker = range->worker[thread];
  worker->watch->replicate = range->first + (int)index;
  worker->job->design->run(worker, worker->watch->replicate,
                           range->records + (size_t)index * range->width);
}

void engine_run(Arena *arena, Team *team, const Job *job, int first, int count, double *records) {
  Range range = {ARENA_NEW(arena, Worker *, team->threads), first,
                 (size_t)job->settings * (size_t)job->fields, NULL};
  range.records = records;
  for (int thread = 0; thread < team->threads; thread++) {
    range.worker[thread] = worker_create(arena, job, &team->watch[thread]);
  }
  team_run(team, count, run_replicate, &range);
}
