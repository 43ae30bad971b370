#include "cell_counts.h"

#include <string.h>

void cell_counts_prepare_binned(Learner *learner, Arena *arena) {
  learner->data = dataset_binned(arena, learner->data, (int)learner_setting(learner, "bins"));
  learner->shared = dataset_cells(arena, learner->data);
}

CellCounts cell_counts_create(const Learner *learner, const int *cell_of, Arena *arena) {
  const Dataset *data = learner->data;
  const int capacity = 1 + (learner->max_rows < data->points ? learner->max_rows : data->points);
  const int classes = data->response.classes;
  return (CellCounts){
      .classes = classes,
      .capacity = capacity,
      .slots = 1,
      .cell_of = cell_of,
      .slot_of = ARENA_NEW(arena, int, data->points),
      .point = ARENA_NEW(arena, int, capacity),
      .total = ARENA_NEW(arena, int, capacity),
      .count = ARENA_NEW(arena, int, (size_t)capacity *(size_t)classes),
  };
}

static void clear(CellCounts *cells) {
  for (int slot = 1; slot < cells->slots; slot++) {
    cells->slot_of[cells->point[slot]] = 0;
  }
  memset(cells->total, 0, (size_t)cells->slots * sizeof(int));
  memset(cells->count, 0, (size_t)cells->slots * (size_t)cells->classes * sizeof(int));
}

void cell_counts_fill(CellCounts *cells, Rows rows) {
  clear(cells);
  int slots = 1;
  for (int i = 0; i < rows.count; i++) {
    const int cell = cells->cell_of[rows.point[i]];
    if (cells->slot_of[cell] == 0) {
      cells->point[slots] = cell;
      cells->slot_of[cell] = slots++;
    }
  }
  cells->slots = slots;
  cell_counts_shift(cells, rows, 1);
}

void cell_counts_shift(CellCounts *cells, Rows rows, int step) {
  const CellCounts local = *cells; /* spares a reload of each field after every store */
  for (int i = 0; i < rows.count; i++) {
    const int slot = cell_counts_slot(&local, rows.point[i]);
    local.total[slot] += step;
    if (local.classes > 0) {
      cell_counts_at(&local, slot)[rows.label[i]] += step;
    }
  }
}
