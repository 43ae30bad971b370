#include "random_tree.h"

#include <limits.h>

typedef struct {
  const int *point;
  double *out;
  bool shares; /* whether to write the classes' shares, or else their chances of being named */
} Batch;

static void *create(const Learner *learner, Arena *arena, Monitor *monitor) {
  const Dataset *data = learner->data;
  const CellCounts cells = cell_counts_create(learner, learner->shared, arena);
  RandomTree *tree = ARENA_NEW(arena, RandomTree, 1);
  *tree = (RandomTree){
      .data = data,
      .cells = cells,
      .ties = learner_ties(learner),
      .monitor = monitor,
      .code = ARENA_NEW(arena, int, (size_t)data->attributes *(size_t)cells.capacity),
      .member = ARENA_NEW(arena, int, cells.capacity),
      .query = ARENA_NEW(arena, int, learner->max_batch),
      .spare = ARENA_NEW(arena, int, cells.capacity + learner->max_batch),
      .path = ARENA_NEW(arena, int, data->attributes),
      .depth_of = ARENA_NEW(arena, int, data->attributes),
      .child_of = ARENA_NEW(arena, int, dataset_most_levels(data) + 1),
      .votes = ARENA_NEW(arena, int, data->response.classes),
      .stack = ARENA_NEW(arena, RandomNode, learner->max_batch),
  };
  return tree;
}

static void fit(void *state, Rows rows, Rng rng) {
  RandomTree *tree = state;
  cell_counts_fill(&tree->cells, rows);
  tree->root = rng;
  tree->coded = false;
}

static int *slot_codes(const RandomTree *tree, int attribute) {
  return tree->code + (size_t)attribute * (size_t)tree->cells.capacity;
}

/* A copy by slot stays in the cache, where the population's own columns would not. */
static void copy_codes(RandomTree *tree) {
  const int slots = tree->cells.slots;
  for (int j = 0; j < tree->data->attributes && !should_stop(tree->monitor, slots); j++) {
    int *code = slot_codes(tree, j);
    for (int slot = 1; slot < slots; slot++) {
      code[slot] = tree->data->attribute[j].code[tree->cells.point[slot]];
    }
  }
  tree->coded = true;
}

/* An unused attribute always remains, because a node's queries differ from all its members. */
static int draw_unused_attribute(RandomTree *tree, RandomNode node) {
  for (;;) {
    const int attribute = rng_below(&node.rng, tree->data->attributes);
    const int seen_at = tree->depth_of[attribute];
    if (seen_at >= node.depth || tree->path[seen_at] != attribute) {
      tree->depth_of[attribute] = node.depth;
      tree->path[node.depth] = attribute;
      return attribute;
    }
  }
}

static void count_votes(RandomTree *tree, RandomNode node) {
  cell_counts_sum(&tree->cells, tree->member + node.first_member, node.members, tree->votes);
}

static inline void answer_query(const RandomTree *tree, const int *votes, Batch batch, int query) {
  const int classes = tree->cells.classes;
  double *out = batch.out + (size_t)query * (size_t)classes;
  if (batch.shares) {
    shares_of_counts(votes, classes, out);
  } else {
    vote_by_count(votes, classes, tree->ties, out);
  }
}

static void answer(const RandomTree *tree, RandomNode node, Batch batch) {
  for (int i = 0; i < node.queries; i++) {
    answer_query(tree, tree->votes, batch, tree->query[node.first_query + i]);
  }
}

/* With one query there is one branch to follow, and a filter without jumps finds its members. */
static RandomNode follow_alone(RandomTree *tree, RandomNode node, int point) {
  int *member = tree->member + node.first_member;
  while (node.members > 1) {
    const int attribute = draw_unused_attribute(tree, node);
    const int value = tree->data->attribute[attribute].code[point];
    const int *code = slot_codes(tree, attribute);
    const int first = member[0];
    int kept = 0;
    for (int i = 0; i < node.members; i++) {
      const int slot = member[i];
      member[kept] = slot;
      kept += code[slot] == value;
    }
    if (kept == 0 || should_stop(tree->monitor, node.members)) {
      member[0] = first; /* the only entry that an empty filter overwrites */
      break;
    }
    node.members = kept;
    node.rng = rng_branch(node.rng, (uint64_t)value);
    node.depth++;
  }
  return node;
}

/* Opens a child above `top` for each value among the queries, and sorts the queries into them. */
static int split_queries(RandomTree *tree, RandomNode node, const int *code, Batch batch, int top) {
  int *query = tree->query + node.first_query;
  int end = top;
  for (int i = 0; i < node.queries; i++) {
    const int value = code[batch.point[query[i]]];
    if (tree->child_of[value] == 0) {
      tree->stack[end] =
          (RandomNode){.rng = rng_branch(node.rng, (uint64_t)value), .depth = node.depth + 1};
      tree->child_of[value] = ++end;
    }
    tree->stack[tree->child_of[value] - 1].queries++;
    tree->spare[i] = query[i];
  }
  int past = node.first_query;
  for (int child = top; child < end; child++) {
    past += tree->stack[child].queries;
    tree->stack[child].first_query = past;
  }
  for (int i = 0; i < node.queries; i++) {
    RandomNode *child = &tree->stack[tree->child_of[code[batch.point[tree->spare[i]]]] - 1];
    tree->query[--child->first_query] = tree->spare[i];
  }
  return end;
}

/* Sorts the members into the open children and drops the rest. An empty child votes as its
 * parent does, so the parent's votes are counted first if there is one. */
static void split_members(RandomTree *tree, RandomNode node, const int *code, int top, int end) {
  const int *member = tree->member + node.first_member;
  int kept = 0;
  for (int i = 0; i < node.members; i++) {
    tree->spare[kept] = member[i];
    kept += tree->child_of[code[member[i]]] != 0;
  }
  for (int i = 0; i < kept; i++) {
    tree->stack[tree->child_of[code[tree->spare[i]]] - 1].members++;
  }
  bool any_empty = false;
  int past = node.first_member;
  for (int child = top; child < end; child++) {
    any_empty |= tree->stack[child].members == 0;
    past += tree->stack[child].members;
    tree->stack[child].first_member = past;
  }
  if (any_empty) {
    count_votes(tree, node);
  }
  for (int i = 0; i < kept; i++) {
    RandomNode *child = &tree->stack[tree->child_of[code[tree->spare[i]]] - 1];
    tree->member[--child->first_member] = tree->spare[i];
  }
}

/* Pushes the children that still need work, and returns the new top of the stack. */
static int split(RandomTree *tree, RandomNode node, Batch batch, int top) {
  const int attribute = draw_unused_attribute(tree, node);
  const int *code = tree->data->attribute[attribute].code;
  const int end = split_queries(tree, node, code, batch, top);
  split_members(tree, node, slot_codes(tree, attribute), top, end);
  for (int position = top; position < end; position++) {
    const RandomNode child = tree->stack[position];
    tree->child_of[code[batch.point[tree->query[child.first_query]]]] = 0;
    if (child.members == 0) {
      answer(tree, child, batch);
    } else {
      tree->stack[top++] = child;
    }
  }
  return top;
}

static void descend(RandomTree *tree, int queries, Batch batch) {
  if (!tree->coded) {
    copy_codes(tree);
  }
  const int slots = tree->cells.slots;
  int members = 0;
  for (int slot = 1; slot < slots; slot++) {
    tree->member[members] = slot;
    members += tree->cells.total[slot] > 0;
  }
  tree->stack[0] = (RandomNode){.rng = tree->root, .members = members, .queries = queries};
  int top = 1;
  while (top > 0 && !should_stop(tree->monitor, 4 * (int64_t)tree->stack[top - 1].members + 50)) {
    RandomNode node = tree->stack[--top];
    if (node.queries > 1 && node.members > 1) {
      top = split(tree, node, batch, top);
      continue;
    }
    node = follow_alone(tree, node, batch.point[tree->query[node.first_query]]);
    count_votes(tree, node);
    answer(tree, node, batch);
  }
}

/* A point gets the vote of the deepest node on its path that has rows. Growing past a pure node
 * does not change that vote, so purity is never checked. If the point's own cell has rows, that
 * cell is the deepest node in every tree, and no tree need be grown. */
static void predict(RandomTree *tree, int count, Batch batch) {
  const CellCounts *cells = &tree->cells;
  int queries = 0;
  for (int i = 0; i < count; i++) {
    const int slot = cell_counts_slot(cells, batch.point[i]);
    if (cells->total[slot] > 0) {
      answer_query(tree, cell_counts_at(cells, slot), batch, i);
    } else {
      tree->query[queries++] = i;
    }
  }
  if (queries > 0) {
    descend(tree, queries, batch);
  }
}

static void predict_class(void *state, int count, const int *point, double *chance) {
  predict(state, count, (Batch){point, chance, .shares = false});
}

static void predict_mean(void *state, int count, const int *point, double *mean) {
  predict(state, count, (Batch){point, mean, .shares = true});
}

static void leave_out(void *state, Rows fold, Rows rest, Rng rng) {
  (void)rest;
  RandomTree *tree = state;
  cell_counts_shift(&tree->cells, fold, -1);
  tree->root = rng;
}

static void put_back(void *state, Rows fold) {
  cell_counts_shift(&((RandomTree *)state)->cells, fold, 1);
}

static const Setting settings[] = {
    {.name = "bins", .low = 1, .high = INT_MAX},
    {.name = "ties", .choices = tie_rules},
    {NULL},
};

const LearnerType random_tree_learner = {
    .name = "random_tree",
    .takes = RESPONSE_CLASSES,
    .settings = settings,
    .randomised = true,
    .prepare = cell_counts_prepare_binned,
    .create = create,
    .fit = fit,
    .predict_class = predict_class,
    .predict_mean = predict_mean,
    .leave_out = leave_out,
    .put_back = put_back,
    .create_average = random_tree_create_average,
    .average = random_tree_average,
};
