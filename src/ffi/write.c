#include "write.h"

#include <string.h>

SEXP ffi_counted_from_one(const int *index, int count) {
  SEXP vector = Rf_allocVector(INTSXP, count);
  int *copy = INTEGER(vector);
  for (int i = 0; i < count; i++) {
    copy[i] = index[i] + 1;
  }
  return vector;
}

SEXP ffi_numbers(const double *value, R_xlen_t count) {
  SEXP vector = Rf_allocVector(REALSXP, count);
  if (count > 0) {
    memcpy(REAL(vector), value, (size_t)count * sizeof(double));
  }
  return vector;
}

SEXP ffi_r_seed(Rng rng) {
  return Rf_ScalarInteger((int)(rng_next(&rng) >> 33));
}

void ffi_attach_notices(SEXP result, const Threads *threads) {
  const char *names[] = {"separated_fit", "floored_probability", "floored_logit", ""};
  _Static_assert(sizeof names / sizeof *names == NOTICE_KINDS + 1, "each notice has a name");
  SEXP notices = PROTECT(Rf_mkNamed(REALSXP, names));
  for (int kind = 0; kind < NOTICE_KINDS; kind++) {
    REAL(notices)[kind] = 0;
    for (int thread = 0; thread < threads->count; thread++) {
      REAL(notices)[kind] += (double)threads->monitor[thread].notices.count[kind];
    }
  }
  Rf_setAttrib(result, Rf_install("notices"), notices);
  UNPROTECT(1);
}
