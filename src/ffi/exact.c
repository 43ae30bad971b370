/* The closed forms, which take a two-class table of `levels` and `mass`, and a `learner`. */

#include "../exact/cell_pairs.h"
#include "../exact/region_votes/terms.h"
#include "call.h"
#include "parts.h"

#include <limits.h>
#include <math.h>
#include <string.h>

#define MAX_PAIRED_REGIONS 1e5

static bool kind_is(SEXP arguments, const char *kind) {
  return strcmp(ffi_string(ffi_field(arguments, "learner"), "kind"), kind) == 0;
}

static double read_setting(Call *call, SEXP arguments, const char *name) {
  const Learner learner = ffi_learner_settings(&call->arena, ffi_field(arguments, "learner"));
  const double value = learner_setting(&learner, name);
  ffi_require(!isnan(value), name);
  return value;
}

static double product_of_levels(const Problem *problem, int added) {
  double product = 1;
  for (int j = 0; j < problem->attributes; j++) {
    product *= problem->levels[j] + added;
  }
  return product;
}

static Problem read_problem(Call *call, SEXP arguments) {
  const Ties ties = (Ties)read_setting(call, arguments, "ties");
  Problem problem = {
      .attributes = ffi_length(arguments, "levels"),
      .tie = (ties == TIES_LAST) - (ties == TIES_FIRST),
      .arena = &call->arena,
      .threads = ffi_threads(call, ffi_int(arguments, "threads", 1, INT_MAX)),
  };
  problem.levels = ffi_ints(arguments, "levels", problem.attributes, 2, MAX_CELLS);
  ffi_require(product_of_levels(&problem, 0) <= MAX_CELLS, "levels");
  problem.cells = (int)product_of_levels(&problem, 0);
  const double *by_class = ffi_doubles(arguments, "mass", 2 * (R_xlen_t)problem.cells, 0, 1);
  Mass *mass = ARENA_NEW(&call->arena, Mass, problem.cells);
  for (int cell = 0; cell < problem.cells; cell++) {
    mass[cell] = (Mass){by_class[cell], by_class[problem.cells + cell]};
  }
  problem.mass = mass;
  return problem;
}

Sizes ffi_sizes(SEXP arguments) {
  const int count = ffi_length(arguments, "rows");
  const Sizes sizes = {count, ffi_ints(arguments, "rows", count, 1, MAX_ROWS)};
  ffi_require(count > 0, "rows");
  for (int i = 1; i < count; i++) {
    ffi_require(sizes.rows[i - 1] < sizes.rows[i], "rows");
  }
  return sizes;
}

static Pairing read_pairing(SEXP list) {
  const int *rows = ffi_ints(list, "rows", 2, 1, MAX_ROWS);
  const int *crossed = ffi_ints(list, "crossed", 2, 0, 1);
  const Pairing pairing = {{rows[0], rows[1]},
                           ffi_int(list, "shared", 0, MAX_ROWS),
                           {crossed[0] == 1, crossed[1] == 1},
                           ffi_flag(list, "one_fit")};
  ffi_require(pairing_own_rows(&pairing, 0) >= 0 && pairing_own_rows(&pairing, 1) >= 0, "shared");
  ffi_require(!pairing.one_fit || (rows[0] == pairing.shared && rows[1] == pairing.shared),
              "one_fit");
  return pairing;
}

Pairings ffi_pairings(Arena *arena, SEXP arguments) {
  SEXP list = ffi_field(arguments, "pairings");
  ffi_require(TYPEOF(list) == VECSXP, "pairings");
  const int count = ffi_length(arguments, "pairings");
  Pairing *pairing = ARENA_NEW(arena, Pairing, count);
  for (int i = 0; i < count; i++) {
    pairing[i] = read_pairing(VECTOR_ELT(list, i));
  }
  return (Pairings){count, pairing};
}

static VoteTerms read_terms(const Problem *problem, SEXP arguments) {
  const bool tree = kind_is(arguments, "random_tree");
  ffi_require(tree || kind_is(arguments, "histogram"), "kind");
  ffi_require(product_of_levels(problem, 1) <= MAX_PAIRED_REGIONS, "levels");
  return terms_create(problem, tree);
}

/* Refuses any learner but naive Bayes and nearest neighbours. */
static bool is_naive_bayes(const Problem *problem, SEXP arguments) {
  const bool bayes = kind_is(arguments, "naive_bayes");
  ffi_require(bayes ? problem->attributes > 0 : kind_is(arguments, "knn"), "kind");
  return bayes;
}

static SEXP closed_means(Call *call, SEXP arguments) {
  const Problem problem = read_problem(call, arguments);
  const Sizes sizes = ffi_sizes(arguments);
  SEXP result = PROTECT(Rf_allocVector(REALSXP, sizes.count));
  if (kind_is(arguments, "histogram")) {
    histogram_means(&problem, sizes, REAL(result));
  } else if (kind_is(arguments, "random_tree")) {
    ffi_require(product_of_levels(&problem, 1) <= MAX_EXACT_INDEX, "levels");
    random_tree_means(&problem, sizes, REAL(result));
  } else if (!is_naive_bayes(&problem, arguments)) {
    knn_means(&problem, (int)read_setting(call, arguments, "k"), sizes, REAL(result));
  } else {
    ffi_require(pow(sizes.rows[sizes.count - 1] + 1, problem.attributes) <= MAX_EXACT_INDEX,
                "rows");
    naive_bayes_means(&problem, read_setting(call, arguments, "laplace"), sizes, REAL(result));
  }
  UNPROTECT(1);
  return result;
}

static SEXP closed_product(Call *call, SEXP arguments) {
  const Problem problem = read_problem(call, arguments);
  const VoteTerms terms = read_terms(&problem, arguments);
  const Pairing pairing = read_pairing(ffi_field(arguments, "pairing"));
  return Rf_ScalarReal(expected_product(&problem, &terms, &pairing));
}

static SEXP spectrum_sizes(Call *call, SEXP arguments) {
  const Problem problem = read_problem(call, arguments);
  const VoteTerms terms = read_terms(&problem, arguments);
  const Sizes sizes = ffi_sizes(arguments);
  SEXP result = PROTECT(Rf_allocMatrix(REALSXP, sizes.count, 2));
  for (int i = 0; i < sizes.count; i++) {
    if (should_stop(&problem.threads->monitor[0], 2000 * (int64_t)terms.count)) {
      break;
    }
    const Spectrum size = spectrum_size(&problem, &terms, sizes.rows[i]);
    REAL(result)[i] = size.terms;
    REAL(result)[sizes.count + i] = size.frequencies;
  }
  UNPROTECT(1);
  return result;
}

/* Masses are added up in fixed point, which a total well above 1 would overflow. */
static void require_distribution(const Problem *problem) {
  double total = 0;
  for (int cell = 0; cell < problem->cells; cell++) {
    total += mass_total(problem->mass[cell]);
  }
  ffi_require(fabs(total - 1) < 1e-6, "mass");
}

/* Returns a column for each pairing, with the four fields of its cost. */
static SEXP cell_pair_costs(Call *call, SEXP arguments) {
  const Problem problem = read_problem(call, arguments);
  require_distribution(&problem);
  const Pairings pairings = ffi_pairings(&call->arena, arguments);
  const double most_steps = ffi_double(arguments, "most_steps", 0, INFINITY);
  Cost *cost = ARENA_NEW(&call->arena, Cost, pairings.count);
  if (is_naive_bayes(&problem, arguments)) {
    naive_bayes_product_costs(&problem, pairings, most_steps, cost);
  } else {
    knn_product_costs(&problem, (int)read_setting(call, arguments, "k"), pairings, most_steps,
                      cost);
  }
  SEXP result = Rf_allocMatrix(REALSXP, 4, pairings.count);
  double *column = REAL(result);
  for (int i = 0; i < pairings.count; i++, column += 4) {
    const double fields[4] = {cost[i].steps, cost[i].setup, cost[i].bytes, cost[i].thread_bytes};
    memcpy(column, fields, sizeof fields);
  }
  return result;
}

static SEXP cell_pair_products(Call *call, SEXP arguments) {
  const Problem problem = read_problem(call, arguments);
  require_distribution(&problem);
  const Pairings pairings = ffi_pairings(&call->arena, arguments);
  ffi_require(pairings.count > 0, "pairings");
  SEXP result = PROTECT(Rf_allocVector(REALSXP, pairings.count));
  const bool bayes = is_naive_bayes(&problem, arguments);
  const double setting = read_setting(call, arguments, bayes ? "laplace" : "k");
  const bool done = bayes ? naive_bayes_products(&problem, setting, pairings, REAL(result))
                          : knn_products(&problem, (int)setting, pairings, REAL(result));
  ffi_require(done || should_stop(problem.threads->monitor, 0), "pairings");
  UNPROTECT(1);
  return result;
}

SEXP ffi_cell_pair_costs(SEXP arguments) {
  return ffi_call(cell_pair_costs, arguments);
}

SEXP ffi_cell_pair_products(SEXP arguments) {
  return ffi_call(cell_pair_products, arguments);
}

SEXP ffi_closed_means(SEXP arguments) {
  return ffi_call(closed_means, arguments);
}

SEXP ffi_closed_product(SEXP arguments) {
  return ffi_call(closed_product, arguments);
}

SEXP ffi_spectrum_sizes(SEXP arguments) {
  return ffi_call(spectrum_sizes, arguments);
}
