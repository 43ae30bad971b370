#ifndef CVMOMENTS_NAIVE_BAYES_RANKS_H
#define CVMOMENTS_NAIVE_BAYES_RANKS_H

#include "splits.h"

/* The scores of both classes at one test cell are put into tiers, in increasing order. The second
 * class wins where its tier is the higher, and the classes share a tier only where they tie. */

/* A test cell, and perhaps one more training row. */
typedef struct {
  int side;   /* of the view */
  int label;  /* of the extra row, or NO_EXTRA_ROW */
  int offset; /* that the row adds to a tuple */
} VoteQuery;

#define NO_EXTRA_ROW (-1)

typedef struct {
  int count;
  double win;   /* the chance of a vote for the second class */
  int *tier[2]; /* by class and outcome */
} Tiers;

/* One thread's workspace. */
typedef struct Ranker Ranker;

Ranker *ranker_create(const Problem *problem, const CountProducts *products, double laplace,
                      Monitor *monitor);

/* The chance of a vote for the second class. */
double win_chance(Ranker *ranker, const ClassSplit *split, VoteQuery query);

void find_tiers(Ranker *ranker, const ClassSplit *split, VoteQuery query, Tiers *tiers);

/* The chance that a tie goes to the second class. */
static inline double tie_share(const Problem *problem) {
  return (1 + problem->tie) / 2;
}

/* One thread's workspace for two queries at once. */
typedef struct Sweep Sweep;

Sweep *sweep_create(const Problem *problem, int most_outcomes, int most_tiers);

/* Puts the outcomes of each class in the order of their tiers for a first query. */
void sweep_start(Sweep *sweep, const ClassSplit *split, const Tiers *first);

/* The expected product of the votes for that query and a second one. */
double sweep_votes(Sweep *sweep, const Tiers *second);

#endif
