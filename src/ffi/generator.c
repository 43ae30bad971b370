/* The callback is generate(sizes, seeds, replicate), with a size and a seed for the sample and for
 * each test set. It returns a list of the `data`, each point's `label`, and the `rows` in each of
 * those parts, and keeps that list from the garbage collector until it is next called. An error in
 * it jumps out through the engine, which is then running on the main thread alone. */

#include "parts.h"

#define PARTS (1 + TEST_SETS)

static SEXP call_generator(SEXP generate, const DrawRequest *request, int replicate) {
  SEXP sizes = PROTECT(Rf_allocVector(INTSXP, PARTS));
  SEXP seeds = PROTECT(Rf_allocVector(VECSXP, PARTS));
  INTEGER(sizes)[0] = request->n;
  SET_VECTOR_ELT(seeds, 0, ffi_r_seed(request->sample_stream));
  for (int set = 0; set < TEST_SETS; set++) {
    INTEGER(sizes)[set + 1] = request->test_size[set];
    SET_VECTOR_ELT(seeds, set + 1, ffi_r_seed(request->test_stream[set]));
  }
  SEXP number = PROTECT(Rf_ScalarInteger(replicate + 1));
  SEXP made = Rf_eval(PROTECT(Rf_lang4(generate, sizes, seeds, number)), R_BaseEnv);
  UNPROTECT(4);
  return made;
}

static void check_made(const Population *population, const Dataset *data, const int *rows,
                       const DrawRequest *request) {
  const Dataset *expected = population->data;
  int64_t total = 0;
  for (int part = 0; part < PARTS; part++) {
    const int size = part == 0 ? request->n : request->test_size[part - 1];
    ffi_require(population->grouped ? rows[part] >= size : rows[part] == size, "rows");
    total += rows[part];
  }
  ffi_require(total == data->points, "rows");
  ffi_require(data->response.kind == expected->response.kind &&
                  data->response.outputs == expected->response.outputs,
              "classes");
  ffi_require((data->group != NULL) == population->grouped, "group");
  for (int point = 0; data->group != NULL && point < rows[0]; point++) {
    ffi_require(data->group[point] < request->n, "group");
  }
}

static Draw make_points(const Population *population, const DrawRequest *request, Arena *arena,
                        Monitor *monitor) {
  SEXP made = PROTECT(call_generator(population->host, request, monitor->replicate));
  Dataset *data = ARENA_NEW(arena, Dataset, 1);
  *data = *ffi_dataset(arena, ffi_field(made, "data"));
  const int *rows = ffi_ints(made, "rows", PARTS, 0, data->points);
  const int *label = ffi_ints(made, "label", data->points, 0, data->response.labels - 1);
  UNPROTECT(1);
  check_made(population, data, rows, request);
  data->test_points = data->points - rows[0];

  const Rows all = rows_of_points(arena, data->points, label);
  Draw draw = {.data = data, .sample = rows_slice(all, 0, rows[0])};
  for (int set = 0, first = rows[0]; set < TEST_SETS; first += rows[++set]) {
    draw.test[set] = (TruthRows){.rows = rows_slice(all, first, rows[set + 1]),
                                 .fresh = true,
                                 .group = data->group != NULL ? data->group + first : NULL};
  }
  return draw;
}

static const PopulationType generator_type = {.make_points = make_points};

Population *ffi_generator(Arena *arena, SEXP population) {
  Dataset *data = ARENA_NEW(arena, Dataset, 1);
  data->response = ffi_response(arena, population);
  Population *read = ARENA_NEW(arena, Population, 1);
  *read = (Population){.type = &generator_type,
                       .data = data,
                       .grouped = ffi_flag(population, "draws_groups"),
                       .calls_r = true,
                       .host = ffi_field(population, "generate")};
  ffi_require(Rf_isFunction(read->host), "generate");
  return read;
}
