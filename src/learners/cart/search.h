#ifndef CVMOMENTS_CART_SEARCH_H
#define CVMOMENTS_CART_SEARCH_H

#include "impurity.h"

/* A node's members in some order, and what each cut of that order would gain. */
typedef struct {
  int attribute;
  int count; /* of the members that take part; any others follow them */
  Member *member;
  double *gain;
  double best_gain;
} Ordering;

/* The search for a node's best split. Every kind of split is a cut of some order of the members,
 * so the caller writes one order after another into `trial.member`, and offers each. */
typedef struct {
  Ranking ranking;
  Impurity node;
  Monitor *monitor;
  int least;      /* members on each side of a cut */
  Member *member; /* the training rows; those of a node lie together */
  Ordering trial;
  Ordering best;
} Search;

Search search_create(Arena *arena, const Dataset *data, int max_rows, int least, Monitor *monitor);

/* Takes new training rows. After a stop, nodes can be measured but not sorted. */
void search_fill(Search *search, Rows rows);

/* Starts on the measured node, where a split must gain more than `threshold`. */
static inline void search_start(Search *search, double threshold) {
  search->best.count = 0;
  search->best.best_gain = threshold;
}

/* Keeps the trial order if its first `count` members have the best cut so far. Of tied orders, the
 * first is kept. */
void search_offer(Search *search, int attribute, int count);

/* The number of members on the low side of the best cut, or 0 if no cut gains enough. Of tied cuts,
 * the first is taken. */
int search_best_cut(const Search *search);

/* The first code that lies above the midpoint of two codes' values, or at it if `or_equal`. The
 * value of a nominal code is the code itself. */
int code_past_midpoint(const Attribute *attribute, int low, int high, bool or_equal);

#endif
