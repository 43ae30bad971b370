/* The random tree averaged over all its draws, by trying every attribute at every node. */

#include "random_tree_average.h"

#include <string.h>

typedef struct {
  const Dataset *data;
  Ties ties;
  Watch *watch;
  size_t classes;
  int *count;   /* by point, then class */
  int *members; /* the points of the node at each depth */
  double *vote; /* of the node at each depth */
  int *tally;
  bool *used; /* by attribute */
  const double *mass;
  double *chance;
} Forest;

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

void *random_tree_create_average(const Learner *learner, Arena *arena, Watch *watch) {
  const Dataset *data = learner->data;
  const size_t classes = (size_t)data->classes;
  const size_t depths = (size_t)data->attributes + 1;
  Forest *forest = ARENA_NEW(arena, Forest, 1);
  *forest = (Forest){
      .data = data,
      .ties = learner->settings.ties,
      .watch = watch,
      .classes = classes,
      .count = ARENA_NEW(arena, int, (size_t)data->points *classes),
      .members = ARENA_NEW(arena, int, depths *(size_t)data->points),
      .vote = ARENA_NEW(arena, double, depths *classes),
      .tally = ARENA_NEW(arena, int, classes),
      .used = ARENA_NEW(arena, bool, data->attributes),
  };
  for (int point = 0; point < data->points; point++) {
    forest->members[point] = point;
  }
  return forest;
}

static int *members_at(const Forest *forest, int depth) {
  return forest->members + (size_t)depth * (size_t)forest->data->points;
}

static double *vote_at(const Forest *forest, int depth) {
  return forest->vote + (size_t)depth * forest->classes;
}

/* Sets the node's vote, and returns the number of classes among its rows. */
static int take_vote(const Forest *forest, Node node) {
  const int *member = members_at(forest, node.depth);
  int present = 0;
  for (size_t c = 0; c < forest->classes; c++) {
    forest->tally[c] = 0;
    for (int i = 0; i < node.points; i++) {
      forest->tally[c] += forest->count[(size_t)member[i] * forest->classes + c];
    }
    present += forest->tally[c] > 0;
  }
  double *vote = vote_at(forest, node.depth);
  if (present == 0 && node.depth > 0) {
    memcpy(vote, vote_at(forest, node.depth - 1), forest->classes * sizeof(double));
  } else {
    vote_by_count(forest->tally, forest->data->classes, forest->ties, vote);
  }
  return present;
}

static Accuracy average_leaf(const Forest *forest, Node node) {
  const int *member = members_at(forest, node.depth);
  const double *vote = vote_at(forest, node.depth);
  double right = 0;
  for (int i = 0; i < node.points; i++) {
    const size_t first = (size_t)member[i] * forest->classes;
    for (size_t c = 0; c < forest->classes; c++) {
      forest->chance[first + c] += node.chance * vote[c];
      right += forest->mass[first + c] * vote[c];
    }
  }
  return (Accuracy){right, 0};
}

static Node branch(const Forest *forest, Node node, int attribute, int value) {
  const int *code = forest->data->attribute[attribute].code;
  const int *member = members_at(forest, node.depth);
  int *kept = members_at(forest, node.depth + 1);
  Node child = {node.depth + 1, 0, node.chance / (forest->data->attributes - node.depth)};
  for (int i = 0; i < node.points; i++) {
    kept[child.points] = member[i];
    child.points += code[member[i]] == value;
  }
  return child;
}

/* The branches of one split draw independently, so their variances add. The recursion is as deep
 * as there are attributes, and a table has at most 23 that vary. */
static Accuracy average_node(const Forest *forest, Node node) { /* NOLINT(misc-no-recursion) */
  const Dataset *data = forest->data;
  const int unused = data->attributes - node.depth;
  if (take_vote(forest, node) < 2 || node.points == 1 || unused == 0) {
    return average_leaf(forest, node);
  }
  double mean = 0;
  double square = 0;
  for (int j = 0; j < data->attributes; j++) {
    const int levels = data->attribute[j].levels;
    if (forest->used[j] || watch_stop(forest->watch, 10 * (int64_t)levels * node.points)) {
      continue;
    }
    forest->used[j] = true;
    Accuracy split = {0, 0};
    for (int value = 0; value <= levels; value++) {
      const Node child = branch(forest, node, j, value);
      const Accuracy part = child.points > 0 ? average_node(forest, child) : (Accuracy){0, 0};
      split = (Accuracy){split.mean + part.mean, split.variance + part.variance};
    }
    forest->used[j] = false;
    mean += split.mean / unused;
    square += (split.variance + split.mean * split.mean) / unused;
  }
  return (Accuracy){mean, square - mean * mean};
}

double random_tree_average(void *workspace, Rows rows, const double *mass, double *chance) {
  Forest *forest = workspace;
  const size_t entries = (size_t)forest->data->points * forest->classes;
  forest->mass = mass;
  forest->chance = chance;
  memset(chance, 0, entries * sizeof(double));
  memset(forest->count, 0, entries * sizeof(int));
  for (int i = 0; i < rows.count; i++) {
    forest->count[(size_t)rows.point[i] * forest->classes + (size_t)rows.label[i]]++;
  }
  return average_node(forest, (Node){0, forest->data->points, 1}).variance;
}
