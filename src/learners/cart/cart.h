#ifndef CVMOMENTS_CART_CART_H
#define CVMOMENTS_CART_CART_H

#include "descent.h"
#include "subsets.h"

/* Where a split sends a point. The first two are offsets from the node's `child`. */
typedef enum { SIDE_LOW, SIDE_HIGH, SIDE_NEITHER } Side;

/* Where a level is sent. Only levels that differ from the node's `unknown` are listed. */
typedef struct {
  int level;
  Side side;
} LevelRoute;

/* A subtree's summed risk at its leaves, and its number of splits. */
typedef struct {
  double risk;
  int splits;
} Subtree;

typedef struct {
  int child; /* the first of two, or 0 at a leaf */
  const Attribute *attribute;
  int first_high; /* the least code that a numeric split sends high */
  int routes;     /* of a nominal split, in order of level */
  LevelRoute *route;
  Side unknown; /* for a missing value, or a level that the node never saw */
  int label;    /* the commonest class */
  const double *prediction;

  /* What growing and pruning need. */
  int parent;
  int depth;
  int first; /* of its members */
  int count;
  int children_grown;
  Side lower_mean;
  double mean;
  double risk;       /* as a leaf: the rows misclassified, or the squared error */
  double complexity; /* the price at which its split is pruned; a ceiling until it is grown */
  Subtree subtree;
} CartNode;

typedef struct {
  double cp;
  int min_split;
  int max_depth;
  Search search;
  Subsets subsets;
  Descent descent;
  double price; /* the fall in risk that a split must exceed */
  int nodes;
  CartNode *node;
  LevelRoute *route;
  LevelRoute *next_route;
  double *predictions;
  int *kept_point; /* these two hold the training rows that have some value */
  int *kept_label;
} Cart;

/* Sets the mean, risk and class of a node from its members. */
void cart_measure(Cart *tree, CartNode *node);

/* Gives the node its best split and two measured children, if any split lowers its impurity. */
void cart_split(Cart *tree, CartNode *node);

/* Writes whichever of `chance` and `mean` is not NULL. */
void cart_predict(void *state, int count, const int *point, double *chance, double *mean);

#endif
