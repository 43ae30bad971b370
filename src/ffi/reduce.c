#include "../core/reducer.h"
#include "call.h"

#include <limits.h>
#include <math.h>

/* A copy of `sums`, with the records added. */
static SEXP reduce(Call *call, SEXP arguments) {
  Reducer reducer = {.fields = ffi_int(arguments, "fields", 1, 1000),
                     .settings = ffi_int(arguments, "settings", 1, MAX_ROWS),
                     .bins = ffi_int(arguments, "bins", 1, 10000)};
  const R_xlen_t width = (R_xlen_t)reducer.fields * reducer.settings;
  const int count = (int)(ffi_length(arguments, "records") / width);
  const int first = ffi_int(arguments, "first", 0, INT_MAX - count);
  const double *records = ffi_doubles(arguments, "records", width * count, -INFINITY, INFINITY);
  SEXP before = ffi_field(arguments, "sums");
  ffi_require(TYPEOF(before) == REALSXP &&
                  XLENGTH(before) ==
                      (R_xlen_t)reducer_products(reducer.fields) * reducer.bins * reducer.settings,
              "sums");
  reducer.origin = ffi_doubles(arguments, "origin", width, -INFINITY, INFINITY);
  reducer.deviation = ARENA_NEW(&call->arena, double, reducer.fields + 1);

  SEXP sums = PROTECT(Rf_duplicate(before));
  reducer.sums = REAL(sums);
  reducer_add(&reducer, first, count, records);
  UNPROTECT(1);
  return sums;
}

SEXP ffi_reduce(SEXP arguments) {
  return ffi_call(reduce, arguments);
}
