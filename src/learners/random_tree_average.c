/* The random tree averaged over all its draws, by trying every attribute at every node. */

#include "random_tree.h"

#include <string.h>

typedef struct {
  const Dataset *data;
  Ties ties;
  Monitor *monitor;
  size_t classes;
  int *count;   /* by point, then class */
  int *members; /* the points of the node at each depth */
  double *vote; /* of the node at each depth */
  int *class_size;
  bool *used; /* by attribute */
  const double *mass;
  double *chance;
} TreeAverage;

typedef struct {
  int depth;
  int points;
  double chance; /* that a tree has this node, reached in this order */
} Node;

/* Of the probability that a subtree classifies rightly. */
typedef struct {
  double mean;
  double variance;
} Accuracy;

void *random_tree_create_average(const Learner *learner, Arena *arena, Monitor *monitor) {
  const Dataset *data = learner->data;
  const size_t classes = (size_t)data->response.classes;
  const size_t depths = (size_t)data->attributes + 1;
  TreeAverage *trees = ARENA_NEW(arena, TreeAverage, 1);
  *trees = (TreeAverage){
      .data = data,
      .ties = learner_ties(learner),
      .monitor = monitor,
      .classes = classes,
      .count = ARENA_NEW(arena, int, (size_t)data->points *classes),
      .members = ARENA_NEW(arena, int, depths *(size_t)data->points),
      .vote = ARENA_NEW(arena, double, depths *classes),
      .class_size = ARENA_NEW(arena, int, classes),
      .used = ARENA_NEW(arena, bool, data->attributes),
  };
  for (int point = 0; point < data->points; point++) {
    trees->members[point] = point;
  }
  return trees;
}

static int *members_at(const TreeAverage *trees, int depth) {
  return trees->members + (size_t)depth * (size_t)trees->data->points;
}

static double *vote_at(const TreeAverage *trees, int depth) {
  return trees->vote + (size_t)depth * trees->classes;
}

/* Sets the node's vote, and returns the number of classes among its rows. */
static int take_vote(const TreeAverage *trees, Node node) {
  const int *member = members_at(trees, node.depth);
  int present = 0;
  for (size_t c = 0; c < trees->classes; c++) {
    trees->class_size[c] = 0;
    for (int i = 0; i < node.points; i++) {
      trees->class_size[c] += trees->count[(size_t)member[i] * trees->classes + c];
    }
    present += trees->class_size[c] > 0;
  }
  double *vote = vote_at(trees, node.depth);
  if (present == 0 && node.depth > 0) {
    memcpy(vote, vote_at(trees, node.depth - 1), trees->classes * sizeof(double));
  } else {
    vote_by_count(trees->class_size, trees->data->response.classes, trees->ties, vote);
  }
  return present;
}

static Accuracy average_leaf(const TreeAverage *trees, Node node) {
  const int *member = members_at(trees, node.depth);
  const double *vote = vote_at(trees, node.depth);
  double right = 0;
  for (int i = 0; i < node.points; i++) {
    const size_t first = (size_t)member[i] * trees->classes;
    for (size_t c = 0; c < trees->classes; c++) {
      trees->chance[first + c] += node.chance * vote[c];
      right += trees->mass[first + c] * vote[c];
    }
  }
  return (Accuracy){right, 0};
}

static Node branch(const TreeAverage *trees, Node node, int attribute, int value) {
  const int *code = trees->data->attribute[attribute].code;
  const int *member = members_at(trees, node.depth);
  int *kept = members_at(trees, node.depth + 1);
  Node child = {node.depth + 1, 0, node.chance / (trees->data->attributes - node.depth)};
  for (int i = 0; i < node.points; i++) {
    kept[child.points] = member[i];
    child.points += code[member[i]] == value;
  }
  return child;
}

/* The branches of one split draw independently, so their variances add. The recursion is as deep
 * as there are attributes, and a table has at most 23 that vary. */
static Accuracy average_node(const TreeAverage *trees, Node node) { /* NOLINT(misc-no-recursion) */
  const Dataset *data = trees->data;
  const int unused = data->attributes - node.depth;
  if (take_vote(trees, node) < 2 || node.points == 1 || unused == 0) {
    return average_leaf(trees, node);
  }
  double mean = 0;
  double square = 0;
  for (int j = 0; j < data->attributes; j++) {
    const int levels = data->attribute[j].levels;
    if (trees->used[j] || should_stop(trees->monitor, 10 * (int64_t)levels * node.points)) {
      continue;
    }
    trees->used[j] = true;
    Accuracy split = {0, 0};
    for (int value = 0; value <= levels; value++) {
      const Node child = branch(trees, node, j, value);
      const Accuracy part = child.points > 0 ? average_node(trees, child) : (Accuracy){0, 0};
      split = (Accuracy){split.mean + part.mean, split.variance + part.variance};
    }
    trees->used[j] = false;
    mean += split.mean / unused;
    square += (split.variance + split.mean * split.mean) / unused;
  }
  return (Accuracy){mean, square - mean * mean};
}

double random_tree_average(void *workspace, Rows rows, const double *mass, double *chance) {
  TreeAverage *trees = workspace;
  const size_t entries = (size_t)trees->data->points * trees->classes;
  trees->mass = mass;
  trees->chance = chance;
  memset(chance, 0, entries * sizeof(double));
  memset(trees->count, 0, entries * sizeof(int));
  for (int i = 0; i < rows.count; i++) {
    trees->count[(size_t)rows.point[i] * trees->classes + (size_t)rows.label[i]]++;
  }
  return average_node(trees, (Node){0, trees->data->points, 1}).variance;
}
