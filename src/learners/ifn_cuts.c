#include "ifn.h"

/* One of the layer's rows, in the order of the attribute being cut. */
typedef struct {
  int cut; /* the lowest training value above this row's, as a code; equal values share it */
  int cell;
} Entry;

/* One node's rows within an interval, as a cut moves up through them. */
typedef struct {
  int rows;
  int classes;
  int low_rows;
  Information sum; /* the gain, but for the terms in the sizes of the two sides */
  Information critical;
  Information counted; /* the gain if significant, else 0 */
} NodeScan;

typedef struct {
  int rows;
  int low_rows;
} CellScan;

struct Cutter {
  const Partition *partition;
  const Layer *layer;
  GainTest *test;
  Entry *entry;
  NodeScan *node;
  CellScan *cell;
  int *pending; /* the ends of the intervals still to be cut, the lowest on top */
};

Cutter *cutter_create(Arena *arena, const Partition *partition, const Layer *layer, GainTest *test,
                      int max_rows) {
  Cutter *cutter = ARENA_NEW(arena, Cutter, 1);
  *cutter = (Cutter){partition,
                     layer,
                     test,
                     ARENA_NEW(arena, Entry, max_rows + 1),
                     ARENA_NEW(arena, NodeScan, max_rows),
                     ARENA_NEW(arena, CellScan, max_rows),
                     ARENA_NEW(arena, int, max_rows + 1)};
  return cutter;
}

/* Lists the layer's rows, missing values lowest, and returns the first: the list is built from the
 * top down, and ends at the number of training rows. */
static int list_entries(Cutter *cutter, int attribute) {
  const DecisionTree *tree = cutter->partition->tree;
  const Keyed *ranked = cutter->partition->ranked[attribute];
  const int *cell_of = cutter->layer->cell_of;
  const int missing = tree->data->attribute[attribute].levels;
  const int rows = tree->node[0].rows;
  int known = rows;
  while (known > 0 && ranked[known - 1].key == missing) {
    known--;
  }
  int first = rows;
  int cut = missing;
  int previous = missing;
  for (int step = 1; step <= rows; step++) {
    const Keyed row = ranked[step <= known ? known - step : step - 1];
    cut = row.key != previous ? previous : cut;
    previous = row.key;
    cutter->entry[first - 1] = (Entry){cut, cell_of[row.row]};
    first -= cell_of[row.row] != TREE_NONE;
  }
  return first;
}

/* Puts the interval's rows on the high side. A node's sum starts at its rows log rows, which makes
 * its gain zero. */
static void start_scan(Cutter *cutter, int first, int end) {
  const Information *k_log_k = cutter->partition->k_log_k;
  const int *node_of = cutter->layer->node_of;
  for (int i = first; i < end; i++) {
    const int cell = cutter->entry[i].cell;
    cutter->cell[cell] = (CellScan){0, 0};
    cutter->node[node_of[cell]] = (NodeScan){0, 0, 0, 0, 0, 0};
  }
  for (int i = first; i < end; i++) {
    const int cell = cutter->entry[i].cell;
    NodeScan *node = &cutter->node[node_of[cell]];
    node->rows++;
    node->classes += cutter->cell[cell].rows++ == 0;
  }
  for (int i = first; i < end; i++) {
    NodeScan *node = &cutter->node[node_of[cutter->entry[i].cell]];
    if (node->sum == 0) {
      node->sum = k_log_k[node->rows];
      node->critical = gain_test_critical(cutter->test, node->classes - 1);
    }
  }
}

/* Moves a row to the low side, and returns the change in the summed significant gain. */
static inline Information move_low(Cutter *cutter, int entry) {
  const Information *k_log_k = cutter->partition->k_log_k;
  const int in_cell = cutter->entry[entry].cell;
  CellScan *cell = &cutter->cell[in_cell];
  NodeScan *node = &cutter->node[cutter->layer->node_of[in_cell]];
  const int low = cell->low_rows++;
  const int high = cell->rows - low;
  node->sum += (k_log_k[low + 1] - k_log_k[low]) - (k_log_k[high] - k_log_k[high - 1]);
  node->low_rows++;
  const Information gain =
      node->sum - k_log_k[node->low_rows] - k_log_k[node->rows - node->low_rows];
  const Information before = node->counted;
  node->counted = gain > node->critical ? gain : 0;
  return node->counted - before;
}

/* The first entry above the best cut, the lowest on ties, or `first` if none is significant. */
static int best_cut(Cutter *cutter, int first, int end) {
  const Entry *entry = cutter->entry;
  if (end - first < 2 || entry[first].cut == entry[end - 1].cut) {
    return first;
  }
  start_scan(cutter, first, end);
  int best = first;
  Information best_score = 0;
  Information score = 0;
  for (int i = first + 1; i < end; i++) {
    score += move_low(cutter, i - 1);
    if (score > best_score && entry[i - 1].cut != entry[i].cut) {
      best = i;
      best_score = score;
    }
  }
  return best;
}

/* Scans again as far as the cut, to learn which nodes it is significant for. */
static void keep_cut(Cutter *cutter, int first, int cut, int end, Candidate *candidate) {
  start_scan(cutter, first, end);
  for (int i = first; i < cut; i++) {
    candidate->score += move_low(cutter, i);
  }
  for (int i = first; i < cut; i++) {
    const int node = cutter->layer->node_of[cutter->entry[i].cell];
    candidate->significant[node] |= cutter->node[node].counted > 0;
  }
}

/* Lower halves are finished first, so the cuts come out in order. */
void cutter_run(Cutter *cutter, Candidate *candidate) {
  const DecisionTree *tree = cutter->partition->tree;
  int first = list_entries(cutter, candidate->attribute);
  int waiting = 0;
  int end = tree->node[0].rows;
  while (!watch_stop(tree->watch, 10 * (int64_t)(end - first))) {
    const int cut = best_cut(cutter, first, end);
    if (cut > first) {
      keep_cut(cutter, first, cut, end, candidate);
      cutter->pending[waiting++] = end;
      end = cut;
    } else if (waiting > 0) {
      candidate->cut[candidate->cuts++] = cutter->entry[end - 1].cut;
      first = end;
      end = cutter->pending[--waiting];
    } else {
      return;
    }
  }
}
