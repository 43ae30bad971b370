#include "forest_tree.h"
#include "leaves.h"

/* Dealing out a few queries costs more than walking each to its leaf. They walk in step, so that
 * the processor need not wait on each one's loads. */
#define LANES 8
#define MAX_WALKERS 32

static inline bool goes_high(const void *split, int point) {
  const ForestNode *node = split;
  return (unsigned)(node->code[point] - node->first_high) < node->span;
}

/* Moves up to LANES queries from a node to their leaves, and returns the steps that it took. */
static int walk(const ForestNode *node, int start, const Query *query, int count, int at[LANES]) {
  int point[LANES];
  for (int lane = 0; lane < LANES; lane++) {
    point[lane] = query[lane < count ? lane : 0].point;
    at[lane] = start;
  }
  int steps = 0;
  for (unsigned walking = 1; walking != 0; steps++) {
    walking = 0;
#pragma GCC unroll 8
    for (int lane = 0; lane < LANES; lane++) {
      const ForestNode *here = &node[at[lane]];
      at[lane] = here->child + goes_high(here, point[lane]);
      walking |= node[at[lane]].span;
    }
  }
  return steps;
}

static void add_by_walking(const Grower *grower, ForestTree tree, Arrivals at, double *sum) {
  const int counted_classes = grower->search.node.counted_classes;
  const size_t outputs = (size_t)grower->search.node.data->response.outputs;
  for (int first = 0; first < at.count; first += LANES) {
    const Query *query = at.query + first;
    const int count = at.count - first < LANES ? at.count - first : LANES;
    int leaf[LANES];
    const int steps = walk(tree.node, at.node, query, count, leaf);
    for (int lane = 0; lane < count; lane++) {
      leaf_add(counted_classes, tree.predictions + tree.node[leaf[lane]].prediction,
               sum + (size_t)query[lane].place * outputs);
    }
    should_stop(grower->search.monitor, LANES * (int64_t)steps);
  }
}

static void add_leaf(const Impurity *response, const double *leaf, Arrivals at, double *sum) {
  const int counted_classes = response->counted_classes;
  const size_t outputs = (size_t)response->data->response.outputs;
  for (int i = 0; i < at.count; i++) {
    leaf_add(counted_classes, leaf, sum + (size_t)at.query[i].place * outputs);
  }
}

void forest_tree_add(Grower *grower, ForestTree tree, int count, const int *point, double *sum) {
  Descent *descent = &grower->descent;
  descent_start(descent, count, point);
  while (descent->waiting > 0) {
    const Arrivals at = descent->stack[--descent->waiting];
    if (should_stop(grower->search.monitor, at.count)) {
      return;
    }
    const ForestNode *node = &tree.node[at.node];
    if (node->span == 0) {
      add_leaf(&grower->search.node, tree.predictions + node->prediction, at, sum);
    } else if (at.count <= MAX_WALKERS) {
      add_by_walking(grower, tree, at, sum);
    } else {
      const ForestNode split = *node;
      descent_fork(descent, at, goes_high, &split, split.child);
    }
  }
}
