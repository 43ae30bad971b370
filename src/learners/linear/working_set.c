#include "working_set.h"

#include "../../core/min_max.h"
#include "../../core/simd.h"

#include <string.h>

/* Keeps every curvature above 0. */
#define LEAST_WEIGHT 1e-12

WorkingSet working_set_create(Arena *arena, int max_rows, int max_columns) {
  const int few = min_int(max_columns, FEW_MEMBERS);
  const int stride = few + 2; /* a power of 2 would put a whole column in one set of the cache */
  return (WorkingSet){
      .members.column = ARENA_NEW(arena, double *, max_columns),
      .original = ARENA_NEW(arena, int, max_columns),
      .included = ARENA_NEW(arena, bool, max_columns),
      .coefficient = ARENA_NEW(arena, double, max_columns),
      .weight = ARENA_NEW(arena, double, max_rows),
      .curvature = ARENA_NEW(arena, double, max_columns),
      .products = ARENA_NEW(arena, double, few *stride),
      .stride = stride,
  };
}

void working_set_add(WorkingSet *set, Matrix x, int column) {
  const int member = set->members.columns++;
  set->members.column[member] = x.column[column];
  set->original[member] = column;
  set->coefficient[member] = 0;
  set->included[column] = true;
}

void working_set_start(WorkingSet *set, Matrix x, double intercept) {
  memset(set->included, 0, (size_t)x.columns * sizeof(bool));
  set->members.rows = x.rows;
  set->members.columns = 0;
  set->weighed = 0;
  working_set_add(set, x, 0);
  set->coefficient[0] = intercept;
}

void working_set_weigh(WorkingSet *set, const double *weight) {
  SIMD()
  for (int i = 0; i < set->members.rows; i++) {
    set->weight[i] = weight[i] + LEAST_WEIGHT;
  }
  set->weighed = 0;
}

void working_set_update(WorkingSet *set, Monitor *monitor) {
  const int size = set->members.columns;
  if (working_set_is_small(set)) {
    cross_products(set->members, set->weight, set->weighed, set->products, set->stride, monitor);
    mirror_triangle(set->products, set->weighed, size, set->stride);
  }
  for (int j = set->weighed; j < size; j++) {
    if (working_set_is_small(set)) {
      set->curvature[j] = working_set_products(set, j)[j];
    } else {
      cross_products(matrix_columns(set->members, j, 1), set->weight, 0, &set->curvature[j], 1,
                     monitor);
    }
  }
  set->weighed = size;
}
