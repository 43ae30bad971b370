#include "coding.h"

#include "../../core/min_max.h"
#include "../../core/simd.h"

#include <float.h>
#include <limits.h>
#include <math.h>
#include <string.h>

enum { REFERENCE_LEVEL = -1, UNSEEN_LEVEL = -2 };

/* Values that differ by less than this share of their size differ only by rounding. */
#define ROUNDING_SHARE (16 * DBL_EPSILON)

int coding_max_columns(const Dataset *data, int max_rows) {
  int64_t columns = 1;
  for (int j = 0; j < data->attributes; j++) {
    const Attribute *attribute = &data->attribute[j];
    columns += is_one_column(attribute) ? 1 : min_int(attribute->levels, max_rows);
  }
  /* No data that fit in memory come near this bound. */
  return columns < INT_MAX / 2 ? (int)columns : INT_MAX / 2;
}

Coding coding_create(Arena *arena, const Dataset *data, int max_rows) {
  Term *term = ARENA_NEW(arena, Term, data->attributes);
  for (int j = 0; j < data->attributes; j++) {
    if (!is_one_column(&data->attribute[j])) {
      term[j].column_of = ARENA_NEW(arena, int, data->attribute[j].levels + 1);
    }
  }
  return (Coding){.data = data,
                  .columns = 1,
                  .term = term,
                  .counts = level_counts_create(arena, data),
                  .scale = ARENA_NEW(arena, Scale, coding_max_columns(data, max_rows) + 1)};
}

MatrixBuffer matrix_buffer_create(Arena *arena, const Dataset *data, int max_rows) {
  const size_t columns = (size_t)coding_max_columns(data, max_rows) + 1;
  return (MatrixBuffer){ARENA_NEW(arena, double, columns *(size_t)max_rows),
                        ARENA_NEW(arena, double *, columns)};
}

static void shift_and_scale(int count, double *value, Scale scale) {
  SIMD()
  for (int i = 0; i < count; i++) {
    value[i] = (value[i] - scale.mean) * scale.factor;
  }
}

/* Scales the values in place. If they are constant to within rounding, they become 0.
 *
 * They are first measured from the first value and brought between -1 and 1, so that no offset
 * swamps their mean and no square overflows or underflows. */
static Scale standardise(int count, double *value) {
  const double origin = value[0];
  shift_and_scale(count, value, (Scale){origin, 1});
  const double reach = largest_magnitude(count, value);
  if (reach <= ROUNDING_SHARE * fabs(origin) || reach < DBL_MIN / DBL_EPSILON) {
    memset(value, 0, (size_t)count * sizeof(double));
    return (Scale){origin, 0};
  }
  const double mean = sum_values(count, value) / count;
  shift_and_scale(count, value, (Scale){mean, 1 / reach});
  const double factor = sqrt(count / dot(count, value, value));
  const Scale scale = {origin + mean, factor / reach};
  /* Later rows are centred on the mean as it was rounded, so these must be too. */
  shift_and_scale(count, value, (Scale){((scale.mean - origin) - mean) / reach, factor});
  return scale;
}

void scale_response(const Dataset *data, Rows rows, Scale scale, double *y) {
  for (int i = 0; i < rows.count; i++) {
    y[i] = (data->response.value[rows.label[i]] - scale.mean) * scale.factor;
  }
}

Scale standardise_response(const Dataset *data, Rows rows, double *y) {
  scale_response(data, rows, (Scale){0, 1}, y);
  return standardise(rows.count, y);
}

static double *column_in(MatrixBuffer buffer, int rows, int column) {
  return buffer.storage + (size_t)column * (size_t)rows;
}

static Matrix finish_matrix(MatrixBuffer buffer, int rows, int columns) {
  for (int i = 0; i < rows; i++) {
    buffer.storage[i] = 1;
  }
  for (int j = 0; j <= columns; j++) {
    buffer.column[j] = column_in(buffer, rows, j);
  }
  return (Matrix){rows, columns, buffer.column};
}

static inline double scaled_number(const Attribute *attribute, int point, Scale scale) {
  const int code = attribute->code[point];
  return code == attribute->levels ? 0 : (attribute->value[code] - scale.mean) * scale.factor;
}

static double scaled_product(const Coding *coding, const Attribute *product, int point,
                             Scale scale) {
  const double value = product_value(coding->counts, coding->data, product, point);
  return isnan(value) ? 0 : (value - scale.mean) * scale.factor;
}

static void fill_number(const Coding *coding, Attribute attribute, Rows rows, Scale scale,
                        double *column) {
  if (is_stored(coding->counts, &attribute)) {
    for (int i = 0; i < rows.count; i++) {
      column[i] = scaled_number(&attribute, rows.point[i], scale);
    }
  } else {
    for (int i = 0; i < rows.count; i++) {
      column[i] = scaled_product(coding, &attribute, rows.point[i], scale);
    }
  }
}

/* Writes the values that are not missing, and returns their number. */
static int gather_known(const Coding *coding, Attribute attribute, Rows rows, double *column) {
  int known = 0;
  if (is_stored(coding->counts, &attribute)) {
    for (int i = 0; i < rows.count; i++) {
      const int code = attribute.code[rows.point[i]];
      if (code != attribute.levels) {
        column[known++] = attribute.value[code];
      }
    }
  } else if (!is_left_out(coding->counts, coding->data, &attribute)) {
    for (int i = 0; i < rows.count; i++) {
      column[known] = product_value(coding->counts, coding->data, &attribute, rows.point[i]);
      known += !isnan(column[known]);
    }
  }
  return known;
}

static int learn_number(Coding *coding, Attribute attribute, Rows rows, double *column) {
  const int known = gather_known(coding, attribute, rows, column);
  Scale scale = known > 0 ? standardise(known, column) : (Scale){0, 0};
  if (scale.factor == 0) {
    return 0;
  }
  if (known < rows.count) {
    coding->imputed = true;
    scale.factor *= sqrt((double)rows.count / known);
    fill_number(coding, attribute, rows, scale, column);
  }
  coding->scale[coding->columns] = scale;
  return 1;
}

static int learn_levels(Coding *coding, Attribute attribute, Rows rows, int *column_of) {
  int *size = column_of;
  memset(size, 0, (size_t)(attribute.levels + 1) * sizeof(int));
  for (int i = 0; i < rows.count; i++) {
    size[attribute.code[rows.point[i]]]++;
  }
  int seen = 0;
  for (int level = 0; level <= attribute.levels; level++) {
    if (size[level] == 0) {
      column_of[level] = UNSEEN_LEVEL;
    } else if (seen++ == 0) {
      column_of[level] = REFERENCE_LEVEL;
    } else {
      const double share = (double)size[level] / rows.count;
      column_of[level] = coding->columns + seen - 2;
      coding->scale[column_of[level]] = (Scale){share, 1 / sqrt(share * (1 - share))};
    }
  }
  return seen - 1;
}

static void fill_indicators(const Coding *coding, int attribute, Rows rows, MatrixBuffer into,
                            Monitor *monitor) {
  const Term term = coding->term[attribute];
  const int *code = coding->data->attribute[attribute].code;
  for (int j = term.first; j < term.first + term.count && !should_stop(monitor, rows.count); j++) {
    const Scale scale = coding->scale[j];
    const double value[] = {-scale.mean * scale.factor, (1 - scale.mean) * scale.factor, 0};
    double *column = column_in(into, rows.count, j);
    for (int i = 0; i < rows.count; i++) {
      const int own = term.column_of[code[rows.point[i]]];
      column[i] = value[own == UNSEEN_LEVEL ? 2 : own == j];
    }
  }
}

Matrix coding_learn(Coding *coding, Rows rows, MatrixBuffer into, Monitor *monitor) {
  coding->columns = 1;
  coding->imputed = false;
  level_counts_learn(coding->counts, coding->data, rows);
  for (int j = 0; j < coding->data->crossed_variables; j++) {
    coding->imputed |= coding->counts[j].size != NULL && coding->counts[j].known < rows.count;
  }
  for (int j = 0; j < coding->data->attributes; j++) {
    const Attribute attribute = coding->data->attribute[j];
    Term *term = &coding->term[j];
    term->first = coding->columns;
    if (should_stop(monitor, 2 * (int64_t)rows.count)) {
      term->count = 0;
    } else if (is_one_column(&attribute)) {
      term->count = learn_number(coding, attribute, rows, column_in(into, rows.count, term->first));
    } else {
      term->count = learn_levels(coding, attribute, rows, term->column_of);
      fill_indicators(coding, j, rows, into, monitor);
    }
    coding->columns += term->count;
  }
  return finish_matrix(into, rows.count, coding->columns);
}

Matrix coding_apply(const Coding *coding, Rows rows, MatrixBuffer into, Monitor *monitor) {
  for (int j = 0; j < coding->data->attributes && !should_stop(monitor, rows.count); j++) {
    const Attribute attribute = coding->data->attribute[j];
    const Term term = coding->term[j];
    if (!is_one_column(&attribute)) {
      fill_indicators(coding, j, rows, into, monitor);
    } else if (term.count > 0) {
      fill_number(coding, attribute, rows, coding->scale[term.first],
                  column_in(into, rows.count, term.first));
    }
  }
  return finish_matrix(into, rows.count, coding->columns);
}

static void add_level_effects(const Coding *coding, int attribute, const double *coefficient,
                              int count, const int *point, double *product, size_t stride) {
  const Term term = coding->term[attribute];
  const int *code = coding->data->attribute[attribute].code;
  double reference = 0;
  for (int j = term.first; j < term.first + term.count; j++) {
    reference -= coefficient[j] * coding->scale[j].mean * coding->scale[j].factor;
  }
  for (int i = 0; i < count; i++, product += stride) {
    const int own = term.column_of[code[point[i]]];
    if (own >= 0) {
      *product += reference + coefficient[own] * coding->scale[own].factor;
    } else if (own == REFERENCE_LEVEL) {
      *product += reference;
    }
  }
}

static void add_slope(const Coding *coding, Attribute attribute, Scale scale, double slope,
                      int count, const int *point, double *product, size_t stride) {
  if (is_stored(coding->counts, &attribute)) {
    for (size_t i = 0; i < (size_t)count; i++) {
      product[i * stride] += slope * scaled_number(&attribute, point[i], scale);
    }
  } else {
    for (size_t i = 0; i < (size_t)count; i++) {
      product[i * stride] += slope * scaled_product(coding, &attribute, point[i], scale);
    }
  }
}

void coding_multiply(const Coding *coding, const double *coefficient, int count, const int *point,
                     double *product, int stride) {
  const size_t step = (size_t)stride;
  for (size_t i = 0; i < (size_t)count; i++) {
    product[i * step] = coefficient[0];
  }
  for (int j = 0; j < coding->data->attributes; j++) {
    const Attribute attribute = coding->data->attribute[j];
    const Term term = coding->term[j];
    if (term.count == 0) {
      continue;
    }
    if (!is_one_column(&attribute)) {
      add_level_effects(coding, j, coefficient, count, point, product, step);
    } else if (coefficient[term.first] != 0) {
      add_slope(coding, attribute, coding->scale[term.first], coefficient[term.first], count, point,
                product, step);
    }
  }
}
