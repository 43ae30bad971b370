#include "splitter.h"

#include <math.h>

enum { TEST, TRAINING };

static int count(const Splits *splits) {
  return splits->splitter->rounds;
}

/* Rounds in the same way as test_rows() in R/study-holdout-moments.R. */
static int test_units(const Splits *splits) {
  const double units = splits->units.count;
  const double rounded = floor(units * splits->splitter->test_fraction * (1 + 1e-14) + 0.5);
  return (int)fmin(fmax(rounded, 1), units - 1);
}

static int most_tested(const Splits *splits) {
  return splits_most_rows(splits, test_units(splits));
}

/* Taking evenly spaced units from a list sorted by stratum gives each stratum its share, to within
 * one unit. The random start gives every unit the same chance. */
static Split split(Splits *splits, int number) {
  Rng rng = splits_stream(splits, number, 1);
  const int units = splits->units.count;
  const int *unit = splits_shuffle_units(splits, rng_branch(rng, 0));
  const int tested = test_units(splits);
  int owed = rng_below(&rng, units);
  for (int i = 0; i < units; i++) {
    owed += tested;
    splits->fold_of_unit[unit[i]] = owed >= units ? TEST : TRAINING;
    owed -= owed >= units ? units : 0;
  }
  splits->round = number;
  splits_assign_units(splits, 2);
  Split made = splits_fold(splits, TEST);
  made.ends_round = true;
  return made;
}

const SplitterType holdout_splitter = {"holdout", count, most_tested, split, NULL};
