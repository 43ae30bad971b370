/* The user's own splits: partitions into folds, or any lists of training and test rows. */
#include "splitter.h"

static int count(const Splits *splits) {
  return splits->splitter->splits;
}

static int round_of(const Splitter *splitter, int number) {
  int first = 0;
  int past = splitter->rounds;
  while (past - first > 1) {
    const int middle = first + (past - first) / 2;
    *(splitter->round_start[middle] <= number ? &first : &past) = middle;
  }
  return first;
}

static Split partition_split(Splits *splits, int number) {
  const Splitter *splitter = splits->splitter;
  const int round = round_of(splitter, number);
  const int *start = splitter->round_start + round;
  if (splits->round != round) {
    splits->round = round;
    splits_assign_rows(splits, start[1] - start[0],
                       splitter->fold_of + (size_t)round * (size_t)splits->sample.count);
  }
  return splits_fold(splits, number - start[0]);
}

static int longest(const RowList *list, int lists) {
  int most = 0;
  for (int i = 0; i < lists; i++) {
    most = list[i].count > most ? list[i].count : most;
  }
  return most;
}

static int partition_most_tested(const Splits *splits) {
  const Splitter *splitter = splits->splitter;
  const int *fold_of = splitter->fold_of;
  const int rows = splits->sample.count;
  int *size = splits->size;
  int most = 0;
  for (int round = 0; round < splitter->rounds; round++, fold_of += rows) {
    for (int i = 0; i < rows; i++) {
      size[i] = 0;
    }
    for (int i = 0; i < rows; i++) {
      const int grown = ++size[fold_of[i]];
      most = grown > most ? grown : most;
    }
  }
  return most;
}

const SplitterType partition_splitter = {"partition", count, partition_most_tested, partition_split,
                                         NULL};

static Split listed_split(Splits *splits, int number) {
  const Splitter *splitter = splits->splitter;
  const int round = round_of(splitter, number);
  const RowList test = splitter->test[number];
  const RowBuffer tested = splits->test;
  for (int i = 0; i < test.count; i++) {
    tested.point[i] = splits->sample.point[test.row[i]];
    tested.label[i] = splits->sample.label[test.row[i]];
  }
  return (Split){
      .round = round,
      .index = number - splitter->round_start[round],
      .ends_round = number + 1 == splitter->round_start[round + 1],
      .training = splits_gather_training(splits, splitter->training[number]),
      .test = {test.count, tested.point, tested.label, NULL},
      .test_row = test.row,
  };
}

static int listed_most_tested(const Splits *splits) {
  return longest(splits->splitter->test, splits->splitter->splits);
}

static int listed_most_trained(const Splitter *splitter, int rows, int largest_unit) {
  (void)rows;
  (void)largest_unit;
  return longest(splitter->training, splitter->splits);
}

const SplitterType listed_splitter = {"listed", count, listed_most_tested, listed_split,
                                      listed_most_trained};
