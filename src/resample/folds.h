#ifndef CVMOMENTS_FOLDS_H
#define CVMOMENTS_FOLDS_H

#include "../core/dataset.h"
#include "../core/rng.h"

/* Room for a copy of some rows. */
typedef struct {
  int *point;
  int *label;
} RowBuffer;

RowBuffer row_buffer_create(Arena *arena, int capacity);
void rows_copy(RowBuffer into, int first, Rows rows);
Rows rows_shuffle(RowBuffer into, Rows rows, Rng rng);

/* Rows in order of fold. The list is stored twice, end to end, so that the rows outside any fold
 * also lie together: from the end of the fold to its start in the second copy. */
typedef struct {
  int count;
  int rows;
  int labels;
  int *start; /* by fold, and one more */
  RowBuffer twice;
  int *fold_of; /* by row, as dealt by class */
  int *cursor;  /* by label or by fold */
} Folds;

Folds folds_create(Arena *arena, int max_rows, int labels);

/* Deals rows that are already in random order. The first `rows % count` folds get one row more.
 * Stratifying also keeps each class's counts within one of each other. */
void folds_deal(Folds *folds, Rows rows, int count, bool stratify);

/* Puts each row in the fold given for it, keeping their order. Unless `position` is NULL, it gets
 * the place in `rows` that each row came from. */
void folds_assign(Folds *folds, Rows rows, int count, const int *fold_of, int *position);

static inline int folds_size(const Folds *folds, int fold) {
  return folds->start[fold + 1] - folds->start[fold];
}

static inline Rows folds_run(const Folds *folds, int first, int count) {
  return (Rows){count, folds->twice.point + first, folds->twice.label + first, NULL};
}

static inline Rows folds_test(const Folds *folds, int fold) {
  return folds_run(folds, folds->start[fold], folds_size(folds, fold));
}

static inline Rows folds_training(const Folds *folds, int fold) {
  return folds_run(folds, folds->start[fold + 1], folds->rows - folds_size(folds, fold));
}

#endif
