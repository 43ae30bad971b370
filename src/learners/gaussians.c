#include "gaussians.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* Taking rows out of a sum of squares cancels digits. If less than this share of the sum is left,
 * it is computed afresh. */
#define TRUSTED_SHARE 0.01

/* Means and variances this close, relative to the spread, differ by rounding alone. */
#define ALIKE 1e-13

typedef struct {
  int rows;
  double mean;
  double squares; /* about the mean */
} Moments;

typedef struct {
  double mean;
  double half_precision;
  double log_height;
} Density;

typedef struct {
  const Attribute *attribute;
  double origin; /* values are shifted and scaled, so that their units cannot overflow a square */
  double scale;
  bool informative;
  Moments *fitted;  /* by class */
  Density *density; /* by class */
} Column;

struct Gaussians {
  int classes;
  int columns;
  Column *column;
  Moments *moments; /* by class */
  Monitor *monitor;
};

Gaussians *gaussians_create(const Dataset *data, Arena *arena, Monitor *monitor) {
  Gaussians *gaussians = ARENA_NEW(arena, Gaussians, 1);
  *gaussians = (Gaussians){data->response.classes, 0, ARENA_NEW(arena, Column, data->attributes),
                           ARENA_NEW(arena, Moments, data->response.classes), monitor};
  for (int j = 0; j < data->attributes; j++) {
    const Attribute *attribute = &data->attribute[j];
    if (attribute_is_numeric(attribute) && attribute->levels > 1) {
      const double range = attribute->value[attribute->levels - 1] - attribute->value[0];
      gaussians->column[gaussians->columns++] = (Column){
          .attribute = attribute,
          .origin = attribute->value[attribute->levels / 2],
          .scale = ldexp(1, -ilogb(fmin(fmax(range, DBL_MIN), DBL_MAX))),
          .fitted = ARENA_NEW(arena, Moments, data->response.classes),
          .density = ARENA_NEW(arena, Density, data->response.classes),
      };
    }
  }
  return gaussians->columns > 0 ? gaussians : NULL;
}

static bool known_value(const Column *column, int point, double *value) {
  const int code = column->attribute->code[point];
  if (code == column->attribute->levels) {
    return false;
  }
  *value = (column->attribute->value[code] - column->origin) * column->scale;
  return true;
}

/* Welford's update, which leaves the squares exactly 0 for equal values. Step -1 undoes it. */
static void accumulate(const Column *column, Rows rows, int step, Moments *by_class) {
  for (int i = 0; i < rows.count; i++) {
    double value = 0;
    if (known_value(column, rows.point[i], &value)) {
      Moments *moments = &by_class[rows.label[i]];
      const double deviation = value - moments->mean;
      moments->rows += step;
      if (moments->rows == 0) {
        *moments = (Moments){0};
        continue;
      }
      moments->mean += step * deviation / moments->rows;
      moments->squares += step * deviation * (value - moments->mean);
    }
  }
}

static Moments pool(const Moments *by_class, int classes) {
  Moments all = {0};
  for (int c = 0; c < classes; c++) {
    const Moments part = by_class[c];
    if (part.rows > 0) {
      const double share = (double)part.rows / (all.rows + part.rows);
      const double gap = part.mean - all.mean;
      all.squares += part.squares + gap * gap * share * all.rows;
      all.mean += gap * share;
      all.rows += part.rows;
    }
  }
  return all;
}

static double variance(Moments moments) {
  return moments.rows > 1 ? moments.squares / (moments.rows - 1) : 0;
}

static bool are_alike(Density a, Density b) {
  const double gap = a.mean - b.mean;
  return gap * gap * a.half_precision <= ALIKE * ALIKE &&
         fabs(a.half_precision - b.half_precision) <= ALIKE * a.half_precision;
}

/* A column with the same density in every class is skipped. Its term would change no posterior, but
 * at a wild value it is large enough to drown the terms of all the other columns. */
static void set_densities(Column *column, const Moments *by_class, int classes) {
  const Moments all = pool(by_class, classes);
  column->informative = false;
  if (!(variance(all) >= DBL_MIN)) {
    return;
  }
  for (int c = 0; c < classes; c++) {
    const Moments own = by_class[c];
    const double spread = variance(variance(own) >= DBL_MIN ? own : all);
    column->density[c] =
        (Density){own.rows > 0 ? own.mean : all.mean, 0.5 / spread, -0.5 * log(spread)};
    column->informative |= !are_alike(column->density[0], column->density[c]);
  }
}

static void measure(const Column *column, Rows rows, int classes, Moments *by_class) {
  memset(by_class, 0, (size_t)classes * sizeof(Moments));
  accumulate(column, rows, 1, by_class);
}

void gaussians_fit(Gaussians *gaussians, Rows rows) {
  for (int j = 0; j < gaussians->columns; j++) {
    Column *column = &gaussians->column[j];
    measure(column, rows, gaussians->classes, column->fitted);
    set_densities(column, column->fitted, gaussians->classes);
    if (should_stop(gaussians->monitor, 4 * (int64_t)rows.count)) {
      return;
    }
  }
}

void gaussians_leave_out(Gaussians *gaussians, Rows fold, Rows rest) {
  const int classes = gaussians->classes;
  Moments *moments = gaussians->moments;
  for (int j = 0; j < gaussians->columns; j++) {
    Column *column = &gaussians->column[j];
    memcpy(moments, column->fitted, (size_t)classes * sizeof(Moments));
    accumulate(column, fold, -1, moments);
    bool trusted = true;
    for (int c = 0; c < classes; c++) {
      trusted &= moments[c].squares >= TRUSTED_SHARE * column->fitted[c].squares;
    }
    if (!trusted) {
      measure(column, rest, classes, moments);
    }
    set_densities(column, moments, classes);
    if (should_stop(gaussians->monitor, 4 * (int64_t)(trusted ? fold : rest).count + classes)) {
      return;
    }
  }
}

void gaussians_score(const Gaussians *gaussians, int point, double *log_score) {
  for (int j = 0; j < gaussians->columns; j++) {
    const Column *column = &gaussians->column[j];
    double value = 0;
    if (column->informative && known_value(column, point, &value)) {
      for (int c = 0; c < gaussians->classes; c++) {
        const Density *density = &column->density[c];
        const double deviation = value - density->mean;
        log_score[c] += density->log_height - deviation * deviation * density->half_precision;
      }
    }
  }
}
