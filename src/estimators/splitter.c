#include "splitter.h"

#include <string.h>

int splitter_most_trained(const Splitter *splitter, int rows, int largest_unit) {
  const SplitterType *type = splitter->type;
  const int most =
      type->most_trained != NULL ? type->most_trained(splitter, rows, largest_unit) : 0;
  return most > rows ? most : rows;
}

Splits splits_create(Arena *arena, const Splitter *splitter, const Dataset *data, int max_rows,
                     int max_training) {
  const int strata = data->response.strata;
  const int room = max_rows + strata + 2;
  return (Splits){
      .splitter = splitter,
      .data = data,
      .max_training = max_training,
      .units = units_create(arena, data, max_rows),
      .strata = strata,
      .stratum = ARENA_NEW(arena, int, room),
      .position = first_integers(arena, room),
      .fold_of_unit = ARENA_NEW(arena, int, room),
      .fold_of_row = ARENA_NEW(arena, int, room),
      .shuffled = row_buffer_create(arena, room),
      .unit_folds = folds_create(arena, room, strata),
      .row_folds = folds_create(arena, room, strata),
      .positions = folds_create(arena, room, strata),
      .training = row_buffer_create(arena, max_training),
      .training_origin = ARENA_NEW(arena, int, max_training),
      .training_place = ARENA_NEW(arena, int, max_training),
      .keyed = ARENA_NEW(arena, Keyed, 2 * (size_t)room),
  };
}

/* A unit with rows in several strata counts for the rarest of them, which most needs spreading. */
static void stratify_by_label(Splits *splits) {
  const Rows sample = splits->sample;
  const int *of_label = splits->data->response.stratum;
  int *size = splits->fold_of_row;
  memset(size, 0, (size_t)splits->strata * sizeof(int));
  for (int i = 0; i < sample.count; i++) {
    const int of_row = of_label[sample.label[i]];
    size[of_row]++;
    splits->stratum[splits->units.of_row[i]] = of_row;
  }
  for (int i = 0; i < sample.count; i++) {
    const int of_row = of_label[sample.label[i]];
    int *of_unit = &splits->stratum[splits->units.of_row[i]];
    *of_unit = size[of_row] < size[*of_unit] ? of_row : *of_unit;
  }
}

/* A unit is ranked by its mean response. */
static void stratify_by_quantile(Splits *splits) {
  const Rows sample = splits->sample;
  const int units = splits->units.count;
  int *size = splits->fold_of_unit;
  for (int unit = 0; unit < units; unit++) {
    splits->keyed[unit] = (Keyed){0, unit};
    size[unit] = 0;
  }
  for (int i = 0; i < sample.count; i++) {
    const int unit = splits->units.of_row[i];
    double *mean = &splits->keyed[unit].key;
    *mean += (splits->data->response.value[sample.label[i]] - *mean) / ++size[unit];
  }
  const Keyed *ranked = sort_keyed(splits->keyed, splits->keyed + units, units);
  for (int rank = 0; rank < units; rank++) {
    splits->stratum[ranked[rank].index] = (int)((int64_t)rank * splits->strata / units);
  }
}

int splits_start(Splits *splits, Rows sample, Rng root) {
  const Splitter *splitter = splits->splitter;
  splits->sample = sample;
  splits->root = root;
  splits->round = -1;
  units_of_rows(&splits->units, splits->data, sample, splitter->by_group);
  if (splitter->stratify && splits->data->response.stratum == NULL) {
    stratify_by_quantile(splits);
  } else if (splitter->stratify) {
    stratify_by_label(splits);
  }
  return splits->units.count < 2 ? 0 : splitter->type->count(splits);
}

Rows splits_shuffle_units(Splits *splits, Rng rng) {
  const Rows units = {splits->units.count, splits->position, splits->stratum, NULL};
  return rows_shuffle(splits->shuffled, units, rng);
}

void splits_assign_rows(Splits *splits, int folds, const int *fold_of_row) {
  const Rows sample = splits->sample;
  const int *origin = sample.origin != NULL ? sample.origin : splits->position;
  folds_assign(&splits->row_folds, sample, folds, fold_of_row);
  folds_assign(&splits->positions, (Rows){sample.count, splits->position, origin, NULL}, folds,
               fold_of_row);
}

void splits_assign_units(Splits *splits, int folds) {
  for (int i = 0; i < splits->sample.count; i++) {
    splits->fold_of_row[i] = splits->fold_of_unit[splits->units.of_row[i]];
  }
  splits_assign_rows(splits, folds, splits->fold_of_row);
}

Split splits_fold(const Splits *splits, int fold) {
  Split split = {
      .round = splits->round,
      .index = fold,
      .ends_round = fold == splits->row_folds.count - 1,
      .training = folds_training(&splits->row_folds, fold),
      .test = folds_test(&splits->row_folds, fold),
      .test_row = folds_test(&splits->positions, fold).point,
      .complement = true,
  };
  if (splits->sample.origin != NULL) {
    split.training.origin = folds_training(&splits->positions, fold).label;
  }
  return split;
}

Rows splits_gather_training(Splits *splits, RowList rows) {
  const Rows sample = splits->sample;
  for (int i = 0; i < rows.count; i++) {
    const int row = rows.row[i];
    splits->training.point[i] = sample.point[row];
    splits->training.label[i] = sample.label[row];
    splits->training_origin[i] = sample.origin != NULL ? sample.origin[row] : row;
  }
  return (Rows){rows.count, splits->training.point, splits->training.label,
                splits->training_origin};
}

int splits_most_rows(const Splits *splits, int units) {
  int *size = splits->fold_of_unit;
  int largest = 0;
  memset(size, 0, (size_t)splits->units.count * sizeof(int));
  for (int i = 0; i < splits->sample.count; i++) {
    const int grown = ++size[splits->units.of_row[i]];
    largest = grown > largest ? grown : largest;
  }
  const int64_t most = (int64_t)units * largest;
  return most < splits->sample.count ? (int)most : splits->sample.count;
}
