#include "ffi.h"

#include <float.h>
#include <limits.h>
#include <math.h>
#include <string.h>

static bool has(SEXP settings, const char *name) {
  return ffi_field(settings, name) != R_NilValue;
}

static int read_choice(SEXP settings, const char *name, const char *const *choices) {
  return has(settings, name) ? ffi_choice(settings, name, choices) : 0;
}

static double read_number(SEXP settings, const char *name, double low, double high) {
  return has(settings, name) ? ffi_double(settings, name, low, high) : low;
}

LearnerSettings ffi_learner_settings(SEXP settings) {
  static const char *const ties[] = {"random", "first", "last", NULL};
  static const char *const criteria[] = {"gain", "normalized", NULL};
  return (LearnerSettings){
      .ties = (Ties)read_choice(settings, "ties", ties),
      .bins = (int)read_number(settings, "bins", 1, INT_MAX),
      .k = (int)read_number(settings, "k", 1, INT_MAX),
      .laplace = read_number(settings, "laplace", 0, DBL_MAX),
      .normalized = read_choice(settings, "criterion", criteria) == 1,
      .max_depth = (int)fmin(read_number(settings, "max_depth", 0, INFINITY), INT_MAX),
      .alpha = read_number(settings, "alpha", 0, 1),
      .callbacks = ffi_field(settings, "callbacks"),
  };
}

const Learner *ffi_learner(Arena *arena, SEXP learner, const Dataset *data, int max_rows,
                           int max_batch) {
  const char *kind = ffi_string(learner, "kind");
  const LearnerType *type =
      strcmp(kind, custom_learner.name) == 0 ? &custom_learner : learner_type(kind);
  ffi_require(type != NULL, "kind");
  Learner *prepared = ARENA_NEW(arena, Learner, 1);
  *prepared = (Learner){
      type, ffi_learner_settings(ffi_field(learner, "settings")), data, max_rows, max_batch, NULL};
  if (type->prepare != NULL) {
    type->prepare(prepared, arena);
  }
  return prepared;
}
