#ifndef CVMOMENTS_FFI_H
#define CVMOMENTS_FFI_H

#define R_NO_REMAP
#ifndef STRICT_R_HEADERS
#define STRICT_R_HEADERS
#endif
#include <Rinternals.h>

#include "core/arena.h"
#include "core/dataset.h"
#include "core/team.h"
#include "learners/learner.h"

/* Limits that R/limits.R reports to the user, and that C enforces again. */
#define MAX_CELLS 10000000
#define MAX_ROWS 10000000

/* ffi_call.c: every entry takes one named list and runs its body through ffi_call(), which frees
 * the arena however the body ends, and passes on an interrupt once the body has returned. */
typedef struct {
  Arena arena;
  SEXP unwind;
  bool interrupted;
} Call;

SEXP ffi_call(SEXP (*body)(Call *call, SEXP arguments), SEXP arguments);
Team *ffi_team(Call *call, int threads);

/* ffi_read.c: checked readers of a list's fields. A bad field is an R error that names it. */
SEXP ffi_field(SEXP list, const char *name); /* R_NilValue if absent */
NORET void ffi_refuse(const char *name);
int ffi_int(SEXP list, const char *name, int low, int high); /* takes a whole double too */
double ffi_double(SEXP list, const char *name, double low, double high);
bool ffi_flag(SEXP list, const char *name);
const char *ffi_string(SEXP list, const char *name);
int ffi_choice(SEXP list, const char *name, const char *const *choices); /* NULL-terminated */
int ffi_length(SEXP list, const char *name);
const int *ffi_ints(SEXP list, const char *name, R_xlen_t length, int low, int high);
const double *ffi_doubles(SEXP list, const char *name, R_xlen_t length, double low, double high);

static inline void ffi_require(bool holds, const char *name) {
  if (!holds) {
    ffi_refuse(name);
  }
}

/* ffi_data.c: a list of `classes` and either `grid` (a table's extents, without the class) or
 * `points` and `attributes`, each a list of `levels`, `code` and, if numeric, `value`. */
const Dataset *ffi_dataset(Arena *arena, SEXP data);

/* ffi_learner.c: a list of `kind` and `settings`, prepared for the data. */
const Learner *ffi_learner(Arena *arena, SEXP learner, const Dataset *data, int max_rows,
                           int max_batch);
LearnerSettings ffi_learner_settings(SEXP settings);

/* ffi_custom.c */
extern const LearnerType custom_learner;

/* Entries. */
SEXP ffi_closed_means(SEXP arguments);
SEXP ffi_closed_product(SEXP arguments);
SEXP ffi_deal(SEXP arguments);
SEXP ffi_enumerate(SEXP arguments);
SEXP ffi_interval(SEXP arguments);
SEXP ffi_reduce(SEXP arguments);
SEXP ffi_sample(SEXP arguments);
SEXP ffi_simulate(SEXP arguments);
SEXP ffi_model_fit(SEXP arguments);
SEXP ffi_model_reach(SEXP arguments);
SEXP ffi_spectrum_sizes(SEXP arguments);
SEXP ffi_thread_limit(void);

#endif
