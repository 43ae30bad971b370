#ifndef CVMOMENTS_CART_FOREST_TREE_H
#define CVMOMENTS_CART_FOREST_TREE_H

#include "../learner.h"
#include "descent.h"
#include "search.h"

/* A point goes to the second child if its code is one of the `span` that start at `first_high`.
 * The missing code is the highest, so the span says where it goes too. A leaf has no span and is
 * its own child, which lets several points walk in step with no test for leaves. */
typedef struct {
  const int *code;
  int first_high;
  unsigned span;
  int child;
  int prediction; /* of a leaf: where it starts in the tree's predictions */
} ForestNode;

typedef struct {
  ForestNode *node;
  double *predictions;
} ForestTree;

/* A node that has yet to be grown, and where its members lie. */
typedef struct {
  int node;
  int first;
  int count;
} PendingNode;

/* A split whose threshold has yet to be placed between the values on its two sides. */
typedef struct {
  const Attribute *attribute;
  int node;
  int low; /* the codes on either side of the cut */
  int high;
  bool missing_high;
} PendingSplit;

/* Recodes a level that the training rows lack as missing, since its place among the other levels
 * means nothing. Only a nominal attribute has `seen` and `recoded`. */
typedef struct {
  const int *code; /* what the trees read: the attribute's own codes, or else `recoded` */
  bool *seen;      /* by code */
  int *recoded;    /* by point; written only for the points being predicted */
} Routing;

/* One thread's room to grow and use the trees of a forest. */
typedef struct {
  Search search;
  int mtry;
  int min_node;
  int *attribute;   /* all of them, shuffled a little at each node */
  Routing *routing; /* by attribute */
  PendingNode *stack;
  PendingSplit *split; /* of the tree at hand, in the order of their children */
  Descent descent;
  size_t max_nodes; /* in one tree */
  size_t max_predictions;
} Grower;

Grower grower_create(const Learner *forest, Arena *arena, Monitor *monitor);

/* Room for this many trees, end to end. */
ForestTree forest_block_create(Arena *arena, const Grower *grower, int trees);

/* Grows a tree on the rows, each taken as many times as `times` says, of which one must be
 * positive. Returns the place just past the tree, where another could start. */
ForestTree grower_grow(Grower *grower, const int *times, Rng rng, ForestTree tree);

/* Adds the prediction for each point to its run of `outputs` numbers in `sum`. */
void forest_tree_add(Grower *grower, ForestTree tree, int count, const int *point, double *sum);

#endif
