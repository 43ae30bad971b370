#ifndef CVMOMENTS_CORE_MIN_MAX_H
#define CVMOMENTS_CORE_MIN_MAX_H

#include <stddef.h>

static inline int min_int(int a, int b) {
  return a < b ? a : b;
}

static inline int max_int(int a, int b) {
  return a > b ? a : b;
}

static inline size_t min_size(size_t a, size_t b) {
  return a < b ? a : b;
}

/* Unlike fmin() and fmax(), these two compile to one instruction. If either number is NaN, they
 * return the second. */
static inline double min_double(double a, double b) {
  return a < b ? a : b;
}

static inline double max_double(double a, double b) {
  return a > b ? a : b;
}

#endif
