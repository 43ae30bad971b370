#include "splitter.h"

#include <limits.h>
#include <math.h>

enum { OUT_OF_BAG, IN_BAG };

static int count(const Splits *splits) {
  return splits->splitter->rounds;
}

static int most_tested(const Splits *splits) {
  return splits->sample.count;
}

/* Units of unequal size give resamples of unequal size. By Bernstein's inequality, fewer than one
 * in 10^12 is longer than this. */
static int most_trained(const Splitter *splitter, int rows, int largest_unit) {
  (void)splitter;
  const double largest = largest_unit;
  const double excess = largest > 1 ? 20 * largest + 8 * sqrt(rows * largest) : 0;
  return (int)fmin(rows + excess, INT_MAX / 4);
}

/* Lists the positions of the rows drawn, and marks the units that they belong to. */
static RowList draw_units(Splits *splits, Rng rng) {
  const int units = splits->units.count;
  const int *start = splits->unit_start;
  int drawn = 0;
  for (int unit = 0; unit < units; unit++) {
    splits->fold_of_unit[unit] = OUT_OF_BAG;
  }
  for (int i = 0; i < units; i++) {
    const int unit = rng_below(&rng, units);
    for (int j = start[unit]; j < start[unit + 1] && drawn < splits->max_training; j++) {
      splits->drawn[drawn++] = splits->unit_rows[j];
    }
    splits->fold_of_unit[unit] = IN_BAG;
  }
  return (RowList){drawn, splits->drawn};
}

/* Where each drawn row lies in the folds. */
static const int *find_places(Splits *splits, RowList drawn) {
  for (int place = 0; place < splits->sample.count; place++) {
    splits->place[splits->position[place]] = place;
  }
  for (int i = 0; i < drawn.count; i++) {
    splits->copied[i] = splits->place[drawn.row[i]];
  }
  return splits->copied;
}

static Split split(Splits *splits, int number) {
  const int rows = splits->sample.count;
  if (splits->round < 0) {
    sort_indices(splits->integers, rows, splits->units.of_row, splits->units.count,
                 splits->unit_start, splits->unit_rows);
  }
  splits->round = number;
  const RowList drawn = draw_units(splits, splits_stream(splits, number, 2));
  splits_assign_units(splits, 2);
  Split made = splits_fold(splits, OUT_OF_BAG);
  made.ends_round = true;
  made.complement = false;
  made.training = splits_gather_training(splits, drawn);
  made.sample = folds_run(&splits->folds, 0, rows);
  made.copied = find_places(splits, drawn);
  return made;
}

const SplitterType bootstrap_splitter = {"bootstrap", count, most_tested, split, most_trained};
