#include "learner.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* The relative error of a sum of a thousand terms is seldom more than this. */
#define ROUNDING (32 * DBL_EPSILON)

/* Close values are one value only if their neighbours are this many times further away. Otherwise
 * they are part of a column that is finely spaced throughout. */
#define ISOLATION 1000

/* A range below this share of the values' size has lost many digits to their offset. */
#define NARROW_RANGE 1e-6

static bool is_exact_integer(double value) {
  return fabs(value) < 0x1p53 && value == floor(value);
}

static bool are_near(double low, double high) {
  return high - low < ISOLATION * ROUNDING * fabs(low);
}

static bool differ_by_rounding(const double *value, int count) {
  bool exact = true;
  for (int i = 0; i < count && exact; i++) {
    exact = is_exact_integer(value[i]);
  }
  return !exact && value[count - 1] - value[0] <= ROUNDING * fabs(value[0]);
}

/* Most columns have nothing to merge, and are not copied. */
static const double *merge_values(Arena *arena, const double *value, int count) {
  double *merged = NULL;
  for (int first = 0, end = 1; end < count; first = end++) {
    while (end < count && are_near(value[end - 1], value[end])) {
      end++;
    }
    if (end - first > 1 && differ_by_rounding(value + first, end - first)) {
      if (merged == NULL) {
        merged = memcpy(ARENA_NEW(arena, double, count), value, (size_t)count * sizeof(double));
      }
      for (int i = first; i < end; i++) {
        merged[i] = value[(first + end) / 2];
      }
    }
  }
  return merged != NULL ? merged : value;
}

static bool lie_on_grid(const double *value, int count, double step, double error) {
  for (int i = 1; i < count; i++) {
    if (fabs(remainder(value[i] - value[0], step)) > error) {
      return false;
    }
  }
  return true;
}

/* Date-times a millisecond apart are not evenly spaced as doubles. Counted in milliseconds from the
 * first, they are. This looks for such a power of ten, well above the error of the values. */
static const double *count_in_steps(Arena *arena, const double *value, int count) {
  const double range = value[count - 1] - value[0];
  const double size = fmax(fabs(value[0]), fabs(value[count - 1]));
  if (!(range >= DBL_MIN && range < NARROW_RANGE * size)) {
    return value;
  }
  const double error = DBL_EPSILON * size;
  for (int power = (int)ceil(log10(range)); pow(10, power) > 20 * error; power--) {
    const double step = pow(10, power);
    if (lie_on_grid(value, count, step, error)) {
      double *steps = ARENA_NEW(arena, double, count);
      for (int i = 0; i < count; i++) {
        steps[i] = round((value[i] - value[0]) / step);
      }
      return steps;
    }
  }
  return value;
}

const Dataset *dataset_without_rounding(Arena *arena, const Dataset *data) {
  Dataset *cleaned = ARENA_NEW(arena, Dataset, 1);
  Attribute *attribute = ARENA_NEW(arena, Attribute, data->attributes);
  *cleaned = *data;
  cleaned->attribute = attribute;
  for (int j = 0; j < data->attributes; j++) {
    attribute[j] = data->attribute[j];
    const int levels = attribute[j].levels;
    if (attribute_is_numeric(&attribute[j]) && levels > 1) {
      attribute[j].value =
          count_in_steps(arena, merge_values(arena, attribute[j].value, levels), levels);
    }
  }
  return cleaned;
}
