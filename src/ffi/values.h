#ifndef CVMOMENTS_FFI_VALUES_H
#define CVMOMENTS_FFI_VALUES_H

#define R_NO_REMAP
#ifndef STRICT_R_HEADERS
#define STRICT_R_HEADERS
#endif
#include <Rinternals.h>

#include "../core/rng.h"
#include "../core/threads.h"

/* Limits that R/utils-checks.R reports to the user, and that C enforces again. */
#define MAX_CELLS 10000000
#define MAX_ROWS 10000000

/* Raises an R error of this class, which with_c_errors() puts in the user's terms. */
NORET void ffi_raise(const char *class, const char *message);

/* Checked readers of a list's fields. A bad field is an R error that names it. */
SEXP ffi_field(SEXP list, const char *name);              /* R_NilValue if absent */
SEXP ffi_element(SEXP list, const char *name, int index); /* of a field that is a list */
NORET void ffi_refuse(const char *name);
int ffi_int(SEXP list, const char *name, int low, int high); /* takes a whole double too */
double ffi_double(SEXP list, const char *name, double low, double high);
bool ffi_flag(SEXP list, const char *name);
const char *ffi_string(SEXP list, const char *name);
int ffi_choice(SEXP list, const char *name, const char *const *choices); /* NULL-terminated */
int ffi_length(SEXP list, const char *name);
const int *ffi_ints(SEXP list, const char *name, R_xlen_t length, int low, int high);
const double *ffi_any_doubles(SEXP list, const char *name, R_xlen_t length); /* NaN too */
const double *ffi_doubles(SEXP list, const char *name, R_xlen_t length, double low, double high);

static inline void ffi_require(bool holds, const char *name) {
  if (!holds) {
    ffi_refuse(name);
  }
}

/* New R vectors, not yet protected. */
SEXP ffi_counted_from_one(const int *index, int count);
SEXP ffi_numbers(const double *value, R_xlen_t count);
SEXP ffi_r_seed(Rng rng);

/* Sets the attribute "notices" to the threads' counts, by name. */
void ffi_attach_notices(SEXP result, const Threads *threads);

#endif
