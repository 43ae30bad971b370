#include "forest_tree.h"
#include "leaves.h"

#include <limits.h>
#include <string.h>

/* Trees lie end to end in blocks that have room for the largest possible ones, so only the pages
 * that they fill are touched. Blocks are kept to about this many nodes, because a system may refuse
 * a single huge block even if little of it would be used. */
#define NODES_PER_BLOCK 10000000

typedef struct {
  Grower grower;
  int trees;
  int trees_per_block;
  int grown; /* fewer than `trees` only after a stop */
  ForestTree *tree;
  int *times;
} Forest;

static void *create(const Learner *learner, Arena *arena, Monitor *monitor) {
  Forest *forest = ARENA_NEW(arena, Forest, 1);
  const Grower grower = grower_create(learner, arena, monitor);
  const int trees = (int)learner_setting(learner, "trees");
  const int per_block = 1 + (int)(NODES_PER_BLOCK / (1 + grower.max_nodes));
  *forest = (Forest){.grower = grower,
                     .trees = trees,
                     .trees_per_block = per_block,
                     .tree = ARENA_NEW(arena, ForestTree, trees),
                     .times = ARENA_NEW(arena, int, learner->max_rows)};
  for (int first = 0; first < trees; first += per_block) {
    const int here = trees - first < per_block ? trees - first : per_block;
    forest->tree[first] = forest_block_create(arena, &grower, here);
  }
  const Dataset *data = learner->data;
  for (int j = 0; j < data->attributes; j++) {
    if (!attribute_is_numeric(&data->attribute[j])) {
      grower.routing[j].seen = ARENA_NEW(arena, bool, data->attribute[j].levels + 1);
      grower.routing[j].recoded = ARENA_NEW(arena, int, data->points);
    }
  }
  return forest;
}

static void find_seen_levels(Routing *routing, const Attribute *attribute, Rows rows) {
  routing->code = attribute->code;
  if (routing->seen == NULL) {
    return;
  }
  memset(routing->seen, 0, (size_t)attribute->levels * sizeof(bool));
  for (int i = 0; i < rows.count; i++) {
    routing->seen[attribute->code[rows.point[i]]] = true;
  }
  for (int level = 0; level < attribute->levels; level++) {
    if (!routing->seen[level]) {
      routing->code = routing->recoded;
    }
  }
}

static void recode_unseen_levels(Routing *routing, const Attribute *attribute, int count,
                                 const int *point) {
  if (routing->code != routing->recoded) {
    return;
  }
  for (int i = 0; i < count; i++) {
    const int code = attribute->code[point[i]];
    routing->recoded[point[i]] = routing->seen[code] ? code : attribute->levels;
  }
}

/* Counts how often each row is drawn into a bootstrap sample. */
static void draw_bootstrap(int count, Rng *rng, int *times) {
  memset(times, 0, (size_t)count * sizeof(int));
  for (int i = 0; i < count; i++) {
    times[rng_below(rng, count)]++;
  }
}

static void fit(void *state, Rows rows, Rng rng) {
  Forest *forest = state;
  Grower *grower = &forest->grower;
  ForestTree next = forest->tree[0];
  forest->grown = 0;
  search_fill(&grower->search, rows);
  const Dataset *data = grower->search.node.data;
  for (int j = 0; j < data->attributes && !should_stop(grower->search.monitor, rows.count); j++) {
    find_seen_levels(&grower->routing[j], &data->attribute[j], rows);
  }
  for (int t = 0; t < forest->trees; t++, forest->grown++) {
    if (should_stop(grower->search.monitor, 8 * (int64_t)rows.count)) {
      return;
    }
    if (t % forest->trees_per_block != 0) {
      forest->tree[t] = next;
    }
    Rng own = rng_branch(rng, (uint64_t)t);
    draw_bootstrap(rows.count, &own, forest->times);
    next = grower_grow(grower, forest->times, own, forest->tree[t]);
  }
}

static void predict_mean(void *state, int count, const int *point, double *mean) {
  Forest *forest = state;
  const Search *search = &forest->grower.search;
  const size_t outputs = (size_t)search->node.data->response.outputs;
  memset(mean, 0, (size_t)count * outputs * sizeof(double));
  for (int j = 0; j < search->node.data->attributes && forest->grown > 0; j++) {
    recode_unseen_levels(&forest->grower.routing[j], &search->node.data->attribute[j], count,
                         point);
  }
  for (int t = 0; t < forest->grown && !search->monitor->stopped; t++) {
    forest_tree_add(&forest->grower, forest->tree[t], count, point, mean);
  }
  for (int i = 0; i < count; i++, mean += outputs) {
    leaves_average(&search->node, forest->trees, mean);
  }
}

static const Setting settings[] = {
    {.name = "trees", .low = 1, .high = INT_MAX / 2},
    {.name = "mtry", .low = 1, .high = INT_MAX, .optional = true},
    {.name = "min_node", .low = 1, .high = INT_MAX, .optional = true},
    {NULL},
};

const LearnerType forest_learner = {
    .name = "forest",
    .takes = RESPONSE_CLASSES | RESPONSE_NUMBERS,
    .settings = settings,
    .randomised = true,
    .create = create,
    .fit = fit,
    .predict_mean = predict_mean,
};
