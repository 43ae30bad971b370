#include "intervals.h"

static void *create(const Job *job, Arena *arena, Monitor *monitor) {
  return rounds_create(arena, job, job->plan, 1, monitor);
}

static void run(Worker *worker, int number, double *record) {
  const Job *job = worker->job;
  const IntervalMethod *method = job->plan;
  rounds_start(worker->extra, worker, method, worker_whole_data(worker));
  rounds_add(worker->extra, replicate_stream(job, number), number,
             tallies_in(record, method->targets, job->population->data->response.classes));
}

const Design interval_design = {NULL, create, run};
