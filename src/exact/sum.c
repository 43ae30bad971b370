#include "exact.h"

#define MAX_PARTS 1024

/* Kahan's compensated sum. Symmetric tables give millions of equal summands, whose rounding errors
 * would otherwise all lean one way. */
typedef struct {
  double total;
  double lost;
} Sum;

static void sum_add(Sum *sum, double value) {
  const double corrected = value - sum->lost;
  const double total = sum->total + corrected;
  sum->lost = (total - sum->total) - corrected;
  sum->total = total;
}

typedef struct {
  Threads *threads;
  int64_t count;
  int64_t parts;
  Summand summand;
  void *context;
  double *subtotal;
} PartedSum;

static void sum_part(void *context, int thread, int64_t part) {
  const PartedSum *parted = context;
  Monitor *monitor = &parted->threads->monitor[thread];
  const int64_t end = parted->count * (part + 1) / parted->parts;
  Sum sum = {0, 0};
  for (int64_t index = parted->count * part / parted->parts; index < end; index++) {
    if (should_stop(monitor, 100)) {
      return;
    }
    sum_add(&sum, parted->summand(parted->context, thread, index));
  }
  parted->subtotal[part] = sum.total;
}

double sum_on_threads(Threads *threads, Arena *arena, int64_t count, Summand summand,
                      void *context) {
  const int64_t parts = count < MAX_PARTS ? count : MAX_PARTS;
  PartedSum parted = {threads, count, parts, summand, context, ARENA_NEW(arena, double, parts)};
  threads_run(threads, parts, sum_part, &parted);
  Sum sum = {0, 0};
  for (int64_t part = 0; part < parts; part++) {
    sum_add(&sum, parted.subtotal[part]);
  }
  return sum.total;
}

double **doubles_by_thread(const Threads *threads, Arena *arena, size_t length) {
  double **arrays = ARENA_NEW(arena, double *, threads->count);
  for (int thread = 0; thread < threads->count; thread++) {
    arrays[thread] = ARENA_NEW(arena, double, length);
  }
  return arrays;
}
