#include "forest_tree.h"

#include "leaves.h"

#include <math.h>
#include <string.h>

#define MIN_NODE_FOR_CLASSES 10
#define MIN_NODE_FOR_NUMBERS 5

static int setting_or(const Learner *forest, const char *name, int usual) {
  const double value = learner_setting(forest, name);
  return isnan(value) ? usual : (int)value;
}

Grower grower_create(const Learner *forest, Arena *arena, Monitor *monitor) {
  const Dataset *data = forest->data;
  const int rows = forest->max_rows;
  const size_t leaves = (size_t)(rows < data->points ? rows : data->points);
  const int mtry = setting_or(forest, "mtry", (int)sqrt(data->attributes));
  const int min_node =
      data->response.kind == RESPONSE_NUMBERS ? MIN_NODE_FOR_NUMBERS : MIN_NODE_FOR_CLASSES;
  Grower grower = {.search = search_create(arena, data, rows, 1, monitor),
                   .mtry = mtry < data->attributes ? mtry : data->attributes,
                   .min_node = setting_or(forest, "min_node", min_node),
                   .attribute = ARENA_NEW(arena, int, data->attributes),
                   .routing = ARENA_NEW(arena, Routing, data->attributes),
                   .descent = descent_create(arena, forest->max_batch),
                   .split = ARENA_NEW(arena, PendingSplit, leaves),
                   .stack = ARENA_NEW(arena, PendingNode, leaves),
                   .max_nodes = 2 * leaves};
  grower.max_predictions = leaves_capacity(&grower.search.node, leaves, (size_t)rows);
  return grower;
}

ForestTree forest_block_create(Arena *arena, const Grower *grower, int trees) {
  return (ForestTree){ARENA_NEW(arena, ForestNode, grower->max_nodes * (size_t)trees),
                      ARENA_NEW(arena, double, grower->max_predictions *(size_t)trees)};
}

/* Missing values are tried after the others, and then before them. */
static void try_attribute(Search *search, int j, const Member *member, int count) {
  ranking_sort(&search->ranking, j, member, count, search->trial.member);
  const int known = count_known(&search->node.data->attribute[j], search->trial.member, count);
  const Member *sorted = search->trial.member;
  search_offer(search, j, count);
  if (known > 0 && known < count) {
    Member *rotated = search->ranking.spare;
    memcpy(rotated, sorted + known, (size_t)(count - known) * sizeof(Member));
    memcpy(rotated + count - known, sorted, (size_t)known * sizeof(Member));
    memcpy(search->trial.member, rotated, (size_t)count * sizeof(Member));
    search_offer(search, j, count);
  }
}

/* The best cut of the measured node among `mtry` attributes, or 0 if none of them varies. As in
 * ranger, a cut that gains nothing will do. */
static int find_cut(Grower *grower, const Member *member, int count, Rng *rng) {
  Search *search = &grower->search;
  int *attribute = grower->attribute;
  search_start(search, -INFINITY);
  for (int i = 0; i < grower->mtry; i++) {
    if (should_stop(search->monitor, 4 * (int64_t)count + search->node.counted_classes)) {
      return 0;
    }
    const int drawn = i + rng_below(rng, search->node.data->attributes - i);
    const int j = attribute[drawn];
    attribute[drawn] = attribute[i];
    attribute[i] = j;
    try_attribute(search, j, member, count);
  }
  return search_best_cut(search);
}

/* If the node has no missing value, a missing value met in prediction goes to the child with more
 * members. */
static PendingSplit describe_split(const Search *search, int cut, int node) {
  const Ordering *best = &search->best;
  const Attribute *attribute = &search->node.data->attribute[best->attribute];
  const bool missing_high = (best->member[best->count - 1].code == attribute->levels) |
                            ((best->member[0].code != attribute->levels) & (2 * cut < best->count));
  return (PendingSplit){attribute, node, best->member[cut - 1].code, best->member[cut].code,
                        missing_high};
}

/* Finding a midpoint is a binary search that waits on memory. All are left until the tree is grown,
 * so that the processor can overlap several. */
static void write_splits(const Grower *grower, int count, ForestNode *node) {
  const PendingSplit *split = grower->split;
  for (int i = 0; i < count; i++, split++) {
    const int missing = split->attribute->levels;
    int first_high = split->high == missing ? missing : 0;
    if (split->low != missing && split->high != missing) {
      first_high = code_past_midpoint(split->attribute, split->low, split->high, false);
    }
    const unsigned span = (unsigned)(missing + split->missing_high - first_high);
    const int *code = grower->routing[split->attribute - grower->search.node.data->attribute].code;
    node[split->node] = (ForestNode){code, first_high, span, 2 * i + 1, 0};
  }
}

/* Returns the root. The attributes are put back in order, so that a tree does not depend on the
 * trees before it. */
static PendingNode start_tree(Grower *grower, const int *times) {
  Search *search = &grower->search;
  for (int j = 0; j < search->node.data->attributes; j++) {
    grower->attribute[j] = j;
  }
  int count = 0;
  for (int row = 0; row < search->ranking.rows; row++) {
    search->node.weighted[row].weight = times[row];
    search->member[count].row = row;
    count += times[row] > 0;
  }
  return (PendingNode){0, 0, count};
}

ForestTree grower_grow(Grower *grower, const int *times, Rng rng, ForestTree tree) {
  Search *search = &grower->search;
  const Impurity *measured = &search->node;
  const Dataset *data = measured->data;
  const int *any_codes = data->attributes > 0 ? data->attribute[0].code : NULL;
  int nodes = 1;
  int written = 0;
  int pending = 0;
  grower->stack[pending++] = start_tree(grower, times);
  while (pending > 0) {
    const PendingNode next = grower->stack[--pending];
    Member *member = search->member + next.first;
    impurity_measure(&search->node, member, next.count);
    const bool splittable = measured->weight > grower->min_node && measured->impurity > 0;
    const int cut = splittable ? find_cut(grower, member, next.count, &rng) : 0;
    if (cut == 0) {
      tree.node[next.node] = (ForestNode){any_codes, 0, 0, next.node, written};
      written += leaf_write(measured, tree.predictions + written);
      continue;
    }
    memcpy(member, search->best.member, (size_t)next.count * sizeof(Member));
    grower->split[nodes / 2] = describe_split(search, cut, next.node);
    grower->stack[pending++] = (PendingNode){nodes + 1, next.first + cut, next.count - cut};
    grower->stack[pending++] = (PendingNode){nodes, next.first, cut};
    nodes += 2;
  }
  write_splits(grower, nodes / 2, tree.node);
  return (ForestTree){tree.node + nodes, tree.predictions + written};
}
