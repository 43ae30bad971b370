#ifndef CVMOMENTS_SPLIT_RECORD_H
#define CVMOMENTS_SPLIT_RECORD_H

#include "../estimators/resampler.h"

/* A split's result as numbers, so that it can travel from the thread or process that made it. The
 * head is the number of test rows, the round, the split's place in the round, whether it ends the
 * round, and the optimism under each metric. Each test row follows: its position, the class named
 * if that is read, and the means if they are. */
enum { HEAD_TESTED, HEAD_ROUND, HEAD_INDEX, HEAD_ENDS_ROUND, HEAD_OPTIMISM };

static inline int split_head_width(Metrics metrics) {
  return HEAD_OPTIMISM + metrics.count;
}

static inline int split_row_width(Metrics metrics, const Dataset *data) {
  return 1 + metrics.reads.chance + metrics.reads.mean * data->response.outputs;
}

void split_record_write(const Split *split, const SplitResult *result, Metrics metrics,
                        double *record);

/* Room to read results back into. */
typedef struct {
  Metrics metrics;
  const Dataset *data;
  const int *label_of; /* by position */
  int *position;
  int *label;
  PredictionBuffer predictions;
} SplitReader;

SplitReader split_reader_create(Arena *arena, Metrics metrics, const Dataset *data,
                                const int *label_of);

/* Returns false if the rows hold a position or a class that the data do not. */
bool split_record_read(const SplitReader *reader, const double *head, const double *rows,
                       SplitResult *result);

#endif
