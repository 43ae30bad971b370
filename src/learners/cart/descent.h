#ifndef CVMOMENTS_CART_DESCENT_H
#define CVMOMENTS_CART_DESCENT_H

#include "../../core/arena.h"

#include <limits.h>
#include <stdbool.h>

/* A point to be predicted, and its place in the batch. */
typedef struct {
  int place;
  int point;
} Query;

/* The queries that have reached one node, and as much room to deal them out to its children. */
typedef struct {
  int node;
  int count;
  Query *query;
  Query *dealt;
} Arrivals;

/* Sends a batch of points down a tree a node at a time. Each node is then read once, and no branch
 * depends on a point. The child with fewer points is always taken first, so the stack needs only
 * log2(points) places, however deep the tree. */
typedef struct {
  Query *query;
  Query *dealt;
  int waiting;
  Arrivals stack[sizeof(int) * CHAR_BIT + 1];
} Descent;

static inline Descent descent_create(Arena *arena, int max_batch) {
  return (Descent){.query = ARENA_NEW(arena, Query, max_batch),
                   .dealt = ARENA_NEW(arena, Query, max_batch)};
}

static inline void descent_push(Descent *descent, Arrivals arrivals) {
  descent->stack[descent->waiting] = arrivals;
  descent->waiting += arrivals.count > 0;
}

static inline void descent_start(Descent *descent, int count, const int *point) {
  for (int i = 0; i < count; i++) {
    descent->query[i] = (Query){i, point[i]};
  }
  descent->waiting = 0;
  descent_push(descent, (Arrivals){0, count, descent->query, descent->dealt});
}

/* Whether a split sends a point to its high child. */
typedef bool (*GoesHigh)(const void *split, int point);

/* Deals the arrivals out to the node `child` and the one after it. To avoid a branch, each query is
 * written at both ends of the free room, and only one end then advances. */
static inline void descent_fork(Descent *descent, Arrivals at, GoesHigh goes_high,
                                const void *split, int child) {
  Query *low = at.dealt;
  Query *high = at.dealt + at.count;
  for (int i = 0; i < at.count; i++) {
    const Query query = at.query[i];
    const bool is_high = goes_high(split, query.point);
    low[0] = high[-1] = query;
    low += !is_high;
    high -= is_high;
  }
  const int lows = (int)(low - at.dealt);
  const Arrivals side[] = {{child, lows, at.dealt, at.query},
                           {child + 1, at.count - lows, high, at.query + lows}};
  const bool high_is_larger = side[1].count > side[0].count;
  descent_push(descent, side[high_is_larger]);
  descent_push(descent, side[!high_is_larger]);
}

#endif
