#include "call.h"
#include "parts.h"

#include <limits.h>
#include <string.h>

static void name_fields(SEXP records, const Job *job) {
  SEXP dimnames = PROTECT(Rf_allocVector(VECSXP, 3));
  SEXP names = SET_VECTOR_ELT(dimnames, 0, Rf_allocVector(STRSXP, job->fields));
  for (int field = 0; field < job->fields; field++) {
    SET_STRING_ELT(names, field, Rf_mkChar(job->design->field_names[field]));
  }
  Rf_setAttrib(records, R_DimNamesSymbol, dimnames);
  UNPROTECT(1);
}

/* An array of fields by settings by replicates. */
static SEXP simulate(Call *call, SEXP arguments) {
  const Job job = ffi_job(&call->arena, ffi_field(arguments, "job"));
  const int first = ffi_int(arguments, "first", 0, job.max_replicates - 1);
  const int count = ffi_int(arguments, "count", 1, job.max_replicates - first);
  const int wanted = ffi_int(arguments, "threads", 1, INT_MAX);
  const int useful = job.main_thread_only ? 1 : count;

  SEXP records = PROTECT(Rf_alloc3DArray(REALSXP, job.fields, job.settings, count));
  memset(REAL(records), 0, (size_t)XLENGTH(records) * sizeof(double));
  if (job.design->field_names != NULL) {
    name_fields(records, &job);
  }
  /* If R code fails part of the way through, R takes the finished replicates from here. */
  SEXP log = ffi_field(arguments, "log");
  if (TYPEOF(log) == ENVSXP) {
    Rf_defineVar(Rf_install("records"), records, log);
  }
  Threads *threads = ffi_threads(call, wanted < useful ? wanted : useful);
  engine_run(&call->arena, threads, &job, first, count, REAL(records));
  ffi_attach_notices(records, threads);
  UNPROTECT(1);
  return records;
}

SEXP ffi_simulate(SEXP arguments) {
  return ffi_call(simulate, arguments);
}

static Rows draw_sample(Call *call, const Population *population, int n, Rng root, int replicate) {
  const Job job = {.root = root};
  const Rng stream = stream_for(replicate_stream(&job, replicate), FOR_SAMPLE, 0);
  if (!population_makes_points(population)) {
    Sampler sampler = sampler_create(&call->arena, population, n, 0);
    return sampler_draw(&sampler, stream);
  }
  Monitor *monitor = ffi_threads(call, 1)->monitor;
  const DrawRequest request = {.n = n, .sample_stream = stream};
  const Draw draw = population->type->make_points(population, &request, &call->arena, monitor);
  if (monitor->stopped) {
    return (Rows){0};
  }
  if (population->show != NULL) {
    population->show(population->host, draw.data);
  }
  return draw.sample;
}

/* The sample of one replicate, as a matrix of points and labels, both counted from 1. */
static SEXP sample(Call *call, SEXP arguments) {
  const Population *population = ffi_population(&call->arena, ffi_field(arguments, "population"));
  const int n = ffi_int(arguments, "n", 1, MAX_ROWS);
  ffi_sample_rows(population, n);
  const int replicate = ffi_int(arguments, "replicate", 0, INT_MAX);
  const Rows rows = draw_sample(call, population, n, ffi_seed(arguments), replicate);

  SEXP drawn = Rf_allocMatrix(INTSXP, rows.count, 2);
  for (int i = 0; i < rows.count; i++) {
    INTEGER(drawn)[i] = rows.point[i] + 1;
    INTEGER(drawn)[rows.count + i] = rows.label[i] + 1;
  }
  return drawn;
}

SEXP ffi_sample(SEXP arguments) {
  return ffi_call(sample, arguments);
}
