/* The chance that the second class wins twice. The outcomes are taken in the order of the first
 * query. Those of the first class are filed by their tier in the second query, and each of the
 * second class looks up how much lies below it there. */

#include "ranks.h"

#include <string.h>

/* The first class's chances are filed in a tree, in which each node holds the total of its earlier
 * siblings. Eight siblings fill a cache line, and filing and looking up take the same few steps
 * whatever the tier. */
#define SIBLING_BITS 3
#define SIBLINGS (1 << SIBLING_BITS)
#define MAX_DEPTH 11

typedef struct {
  double chance;
  int outcome;
} Sorted;

struct Sweep {
  double tie_share;
  const Tiers *first;
  Sorted *sorted[2]; /* by class */
  int *end[2];       /* of each tier in `sorted` */
  int depth;
  double *node[MAX_DEPTH];             /* by height above the leaves */
  double share[2][SIBLINGS][SIBLINGS]; /* of what is filed that each sibling gets: leaves first */
};

static int nodes_at(int height, int tiers) {
  return ((tiers >> (SIBLING_BITS * height)) | (SIBLINGS - 1)) + 1;
}

Sweep *sweep_create(const Problem *problem, int most_outcomes, int most_tiers) {
  Sweep *sweep = ARENA_NEW(problem->arena, Sweep, 1);
  sweep->tie_share = tie_share(problem);
  for (int label = 0; label < 2; label++) {
    sweep->sorted[label] = ARENA_NEW(problem->arena, Sorted, most_outcomes);
    sweep->end[label] = ARENA_NEW(problem->arena, int, most_tiers + 1);
  }
  for (int height = 0; height < MAX_DEPTH; height++) {
    sweep->node[height] = ARENA_NEW(problem->arena, double, nodes_at(height, most_tiers));
  }
  for (int filed = 0; filed < SIBLINGS; filed++) {
    for (int sibling = filed + 1; sibling < SIBLINGS; sibling++) {
      sweep->share[0][filed][sibling] = sweep->share[1][filed][sibling] = 1;
    }
    sweep->share[0][filed][filed] = sweep->tie_share;
  }
  return sweep;
}

void sweep_start(Sweep *sweep, const ClassSplit *split, const Tiers *first) {
  sweep->first = first;
  for (int label = 0; label < 2; label++) {
    const ClassCounts of = split->of[label];
    const int *tier = first->tier[label];
    int *next = sweep->end[label];
    memset(next, 0, ((size_t)first->count + 1) * sizeof(int));
    for (int i = 0; i < of.outcomes; i++) {
      next[tier[i] + 1]++;
    }
    for (int t = 1; t < first->count; t++) {
      next[t] += next[t - 1];
    }
    for (int i = 0; i < of.outcomes; i++) {
      sweep->sorted[label][next[tier[i]]++] = (Sorted){of.counts[i].chance, i};
    }
  }
}

static inline void add_to_siblings(double *restrict node, const double *restrict share,
                                   double chance) {
  node[0] += share[0] * chance;
  node[1] += share[1] * chance;
  node[2] += share[2] * chance;
  node[3] += share[3] * chance;
  node[4] += share[4] * chance;
  node[5] += share[5] * chance;
  node[6] += share[6] * chance;
  node[7] += share[7] * chance;
}

static inline void file_outcomes(Sweep *sweep, const int *tier, int from, int to) {
  for (int i = from; i < to; i++) {
    const Sorted sorted = sweep->sorted[0][i];
    int place = tier[sorted.outcome];
    for (int height = 0; height < sweep->depth; height++, place >>= SIBLING_BITS) {
      const int sibling = place & (SIBLINGS - 1);
      add_to_siblings(sweep->node[height] + place - sibling, sweep->share[height > 0][sibling],
                      sorted.chance);
    }
  }
}

static inline double look_up_outcomes(const Sweep *sweep, const int *tier, int from, int to) {
  double total = 0;
  for (int i = from; i < to; i++) {
    const Sorted sorted = sweep->sorted[1][i];
    int place = tier[sorted.outcome];
    double beaten = 0;
    for (int height = 0; height < sweep->depth; height++, place >>= SIBLING_BITS) {
      beaten += sweep->node[height][place];
    }
    total += sorted.chance * beaten;
  }
  return total;
}

static void clear_tree(Sweep *sweep, int tiers) {
  sweep->depth = 0;
  for (int left = tiers; left > 0; left >>= SIBLING_BITS, sweep->depth++) {
    memset(sweep->node[sweep->depth], 0, (size_t)nodes_at(sweep->depth, tiers) * sizeof(double));
  }
}

double sweep_votes(Sweep *sweep, const Tiers *second) {
  clear_tree(sweep, second->count);
  double wins_twice = 0;
  for (int t = 0, minus = 0, plus = 0; t < sweep->first->count; t++) {
    const int minus_end = sweep->end[0][t];
    const int plus_end = sweep->end[1][t];
    const double without_ties = look_up_outcomes(sweep, second->tier[1], plus, plus_end);
    wins_twice += without_ties;
    file_outcomes(sweep, second->tier[0], minus, minus_end);
    if (minus < minus_end && plus < plus_end) {
      wins_twice += sweep->tie_share *
                    (look_up_outcomes(sweep, second->tier[1], plus, plus_end) - without_ties);
    }
    minus = minus_end;
    plus = plus_end;
  }
  return 4 * wins_twice - 2 * (sweep->first->win + second->win) + 1;
}
