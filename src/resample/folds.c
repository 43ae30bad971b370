#include "folds.h"

#include <string.h>

RowBuffer row_buffer_create(Arena *arena, int capacity) {
  return (RowBuffer){ARENA_NEW(arena, int, capacity), ARENA_NEW(arena, int, capacity)};
}

Rows rows_shuffle(RowBuffer into, Rows rows, Rng rng) {
  for (int i = 0; i < rows.count; i++) {
    const int place = rng_below(&rng, i + 1);
    into.point[i] = into.point[place];
    into.label[i] = into.label[place];
    into.point[place] = rows.point[i];
    into.label[place] = rows.label[i];
  }
  return (Rows){rows.count, into.point, into.label, NULL};
}

Folds folds_create(Arena *arena, int max_rows, int labels) {
  return (Folds){
      .labels = labels,
      .start = ARENA_NEW(arena, int, max_rows + 1),
      .twice = row_buffer_create(arena, 2 * max_rows),
      .fold_of = ARENA_NEW(arena, int, max_rows),
      .cursor = ARENA_NEW(arena, int, max_rows > labels ? max_rows : labels),
  };
}

void rows_copy(RowBuffer into, int first, Rows rows) {
  memcpy(into.point + first, rows.point, (size_t)rows.count * sizeof(int));
  memcpy(into.label + first, rows.label, (size_t)rows.count * sizeof(int));
}

/* Where each key's run would start if the keys were sorted. */
static void find_starts(const int *key, int count, int keys, int *start) {
  memset(start, 0, (size_t)keys * sizeof(int));
  for (int i = 0; i < count; i++) {
    start[key[i]]++;
  }
  int passed = 0;
  for (int k = 0; k < keys; k++) {
    const int size = start[k];
    start[k] = passed;
    passed += size;
  }
}

void folds_assign(Folds *folds, Rows rows, int count, const int *fold_of, int *position) {
  folds->count = count;
  folds->rows = rows.count;
  find_starts(fold_of, rows.count, count + 1, folds->start);
  memcpy(folds->cursor, folds->start, (size_t)count * sizeof(int));
  for (int i = 0; i < rows.count; i++) {
    const int place = folds->cursor[fold_of[i]]++;
    folds->twice.point[place] = rows.point[i];
    folds->twice.label[place] = rows.label[i];
    if (position != NULL) {
      position[place] = i;
    }
  }
  rows_copy(folds->twice, rows.count, folds_run(folds, 0, rows.count));
}

/* Like cards sorted by suit and dealt round a table: each class goes on where the last stopped. */
static void deal_by_class(Folds *folds, Rows rows, int count) {
  find_starts(rows.label, rows.count, folds->labels, folds->cursor);
  for (int i = 0; i < rows.count; i++) {
    folds->fold_of[i] = folds->cursor[rows.label[i]]++ % count;
  }
  folds_assign(folds, rows, count, folds->fold_of, NULL);
}

void folds_deal(Folds *folds, Rows rows, int count, bool stratify) {
  if (stratify) {
    deal_by_class(folds, rows, count);
    return;
  }
  folds->count = count;
  folds->rows = rows.count;
  const int size = rows.count / count;
  const int larger = rows.count % count;
  for (int fold = 0; fold <= count; fold++) {
    folds->start[fold] = fold * size + (fold < larger ? fold : larger);
  }
  rows_copy(folds->twice, 0, rows);
  rows_copy(folds->twice, rows.count, rows);
}
