#ifndef CVMOMENTS_RANDOM_TREE_H
#define CVMOMENTS_RANDOM_TREE_H

#include "cell_counts.h"

/* A node on the way down. Its members are the cells with training rows that reach it, and its
 * queries are the points to predict that reach it. */
typedef struct {
  Rng rng;
  int depth;
  int first_member;
  int members;
  int first_query;
  int queries;
} RandomNode;

/* The tree is never stored. A node's attribute follows from the fit's random stream and the values
 * on its path, so only the branches that a prediction needs are grown, and always the same way. */
typedef struct {
  const Dataset *data;
  CellCounts cells;
  Ties ties;
  Monitor *monitor;
  Rng root;
  bool coded; /* whether `code` belongs to the last fit */
  int *code;  /* by attribute and slot */
  int *member;
  int *query;
  int *spare;
  int *path;     /* the attribute at each depth */
  int *depth_of; /* by attribute: where to look for it in `path` */
  int *child_of; /* by value: a position in `stack` plus one, or 0 */
  int *votes;
  RandomNode *stack;
} RandomTree;

/* The random tree's create_average() and average(). */
void *random_tree_create_average(const Learner *learner, Arena *arena, Monitor *monitor);
double random_tree_average(void *workspace, Rows rows, const double *mass, double *chance);

#endif
