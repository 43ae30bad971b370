#ifndef CVMOMENTS_CELL_PAIRS_H
#define CVMOMENTS_CELL_PAIRS_H

#include "exact.h"

/* For nearest neighbours and naive Bayes, the expected product of two models' agreements is a sum
 * over the pairs of cells in which their two test rows can lie. */

#define MAX_PAIRED_CELLS 4096

/* A probability in units of 2^-62. Sums of these do not depend on their order, so the parts of a
 * table that are alike by symmetry come out equal to the bit, and need computing only once. */
typedef int64_t FixedMass;
#define FIXED_MASS_UNIT 0x1p-62

static inline double from_fixed(FixedMass mass) {
  return (double)mass * FIXED_MASS_UNIT;
}

/* Two cells are in one orbit if swapping values of attributes turns one into the other and leaves
 * the table as it was. The first cell of an orbit is its leader. */
typedef struct {
  FixedMass (*mass)[2]; /* by cell and class */
  int *leader;          /* of each cell's orbit */
  int *orbit_size;      /* 0 unless the cell is a leader that occurs */
  int leaders;          /* that occur */
} CellPairs;

/* The table has at most MAX_PAIRED_CELLS cells, and its masses add up to 1. */
CellPairs cell_pairs_create(const Problem *problem);

/* Pairs of cells that are alike by symmetry are computed once. This is the weight of a pair whose
 * `first` is a leader: the number of ordered pairs that it counts for, or 0 if it is to be skipped.
 * A pair also counts for its mirror image, so its summand must be averaged over both orders of the
 * two cells. */
static inline int cell_pair_weight(const CellPairs *pairs, int first, int second) {
  const int leader = pairs->leader[second];
  if (leader < first || pairs->orbit_size[leader] == 0) {
    return 0;
  }
  return (leader == first ? 1 : 2) * pairs->orbit_size[first];
}

/* What some work will take, judged from its size. A step is about a nanosecond of one core. */
typedef struct {
  double steps;
  double setup; /* steps that serve every pairing of the call */
  double bytes;
  double thread_bytes;
} Cost;

/* Each writes the cost of every pairing, with infinite steps for one that is out of reach. They
 * give up early on a table whose work is sure to be far more than `most_steps`. */
void knn_product_costs(const Problem *problem, int k, Pairings pairings, double most_steps,
                       Cost *cost);
void naive_bayes_product_costs(const Problem *problem, Pairings pairings, double most_steps,
                               Cost *cost);

/* Each writes the expected product of the agreements for every pairing, or returns false if one is
 * out of reach. */
bool knn_products(const Problem *problem, int k, Pairings pairings, double *product);
bool naive_bayes_products(const Problem *problem, double laplace, Pairings pairings,
                          double *product);

#endif
