#include "splitter.h"

static int folds_of(const Splits *splits) {
  const int folds = splits->splitter->folds;
  return folds < splits->units.count ? folds : splits->units.count;
}

static int count(const Splits *splits) {
  return folds_of(splits) * splits->splitter->rounds;
}

static int most_tested(const Splits *splits) {
  return splits_most_rows(splits, (splits->units.count - 1) / folds_of(splits) + 1);
}

/* Units in order of stratum are dealt in turn, like cards. Otherwise their order is cut into runs,
 * the longer ones first. Every fold count uses the same order, which makes their estimates easier
 * to compare. */
static void deal_units(Splits *splits, int folds) {
  const int units = splits->units.count;
  const int *unit = splits_shuffle_units(splits, splits_stream(splits, splits->round, 0));
  for (int fold = 0, dealt = 0; fold < folds; fold++) {
    const int size = units / folds + (fold < units % folds);
    for (int i = 0; i < size; i++, dealt++) {
      splits->fold_of_unit[unit[splits->splitter->stratify ? fold + i * folds : dealt]] = fold;
    }
  }
}

static Split split(Splits *splits, int number) {
  const int folds = folds_of(splits);
  if (splits->round != number / folds) {
    splits->round = number / folds;
    deal_units(splits, folds);
    splits_assign_units(splits, folds);
  }
  return splits_fold(splits, number % folds);
}

const SplitterType folds_splitter = {"folds", count, most_tested, split, NULL};
