/* Enumeration, which takes `data`, its `mass`, a `learner`, the `rows` at which to find moments,
 * and `pairings` of models no larger than the last of those. */

#include "../exact/binomial.h"
#include "../exact/enumeration/enumerate.h"
#include "call.h"
#include "parts.h"

#include <limits.h>

/* Also refuses a pairing that enumeration cannot take. */
static int most_crossed_rows(Pairings pairings, int most_rows) {
  int most = 0;
  for (int i = 0; i < pairings.count; i++) {
    const Pairing *pairing = &pairings.pairing[i];
    for (int side = 0; side < 2; side++) {
      ffi_require(pairing->rows[side] <= most_rows && !pairing->one_fit, "pairings");
      if (pairing->crossed[side] && pairing->rows[side] > most) {
        most = pairing->rows[side];
      }
    }
  }
  return most;
}

static Outcomes read_outcomes(Arena *arena, SEXP arguments, const Dataset *data, int most_rows) {
  const R_xlen_t entries = (R_xlen_t)data->points * data->response.classes;
  ffi_require(entries <= MAX_CELLS, "mass");
  const Outcomes outcomes =
      outcomes_create(data, ffi_doubles(arguments, "mass", entries, 0, 1), arena);
  ffi_require(outcomes.count > 0, "mass");
  ffi_require(binomial_coefficient(most_rows + outcomes.count - 1, most_rows) <= MAX_EXACT_INDEX,
              "rows");
  return outcomes;
}

/* Returns two moments for each size, and then one product for each pairing. */
static SEXP enumerate(Call *call, SEXP arguments) {
  Arena *arena = &call->arena;
  const Sizes sizes = ffi_sizes(arguments);
  const int most_rows = sizes.rows[sizes.count - 1];
  const Pairings pairings = ffi_pairings(arena, arguments);
  const int crossed_rows = most_crossed_rows(pairings, most_rows);
  const Dataset *data = ffi_dataset(arena, ffi_field(arguments, "data"));
  const Outcomes outcomes = read_outcomes(arena, arguments, data, most_rows);
  const Learner *learner =
      ffi_prepared_learner(arena, ffi_field(arguments, "learner"), data, most_rows, data->points);
  const LearnerType *type = learner->type;
  ffi_require(!type->main_thread_only && (!type->randomised || type->average != NULL), "kind");
  Threads *threads = ffi_threads(call, ffi_int(arguments, "threads", 1, INT_MAX));
  Enumeration *enumeration = enumeration_create(learner, &outcomes, crossed_rows, arena, threads);

  SEXP result = PROTECT(Rf_allocVector(REALSXP, 2 * (R_xlen_t)sizes.count + pairings.count));
  double *value = REAL(result);
  for (int i = 0; i < sizes.count; i++, value += 2) {
    enumerate_moments(enumeration, sizes.rows[i], value);
  }
  for (int i = 0; i < pairings.count; i++) {
    value[i] = enumerate_product(enumeration, &pairings.pairing[i]);
  }
  UNPROTECT(1);
  return result;
}

SEXP ffi_enumerate(SEXP arguments) {
  return ffi_call(enumerate, arguments);
}
