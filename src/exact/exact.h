#ifndef CVMOMENTS_EXACT_H
#define CVMOMENTS_EXACT_H

#include "../core/threads.h"

/* The exact methods work with agreement, which is 1 - 2 * loss. For two classes coded -1 and +1, it
 * is the label times the vote. R turns its first and second moments into the columns of a
 * result. */

/* A probability that is lost in rounding beside 1. */
#define NEGLIGIBLE 1e-17

/* The probability of a set of cells together with each of two classes. */
typedef struct {
  double minus; /* the first class */
  double plus;
} Mass;

/* A two-class table, with the memory and threads to work on it. */
typedef struct {
  int attributes;
  const int *levels;
  int cells;
  const Mass *mass; /* one a cell, the first attribute varying fastest */
  double tie;       /* the expected vote in a tie: -1, 0 or +1 */
  Arena *arena;
  Threads *threads;
} Problem;

/* The numbers of training rows at which a mean is wanted, increasing and at least 1. */
typedef struct {
  int count;
  const int *rows;
} Sizes;

/* Two models, each scored on one row. */
typedef struct {
  int rows[2];     /* that train each */
  int shared;      /* that train both */
  bool crossed[2]; /* this model's test row is one that trains the other; if not, it is fresh */
  bool one_fit;    /* the two are one model, and so one draw of a randomised learner */
} Pairing;

typedef struct {
  int count;
  const Pairing *pairing;
} Pairings;

static inline int pairing_most_rows(const Pairing *pairing) {
  return pairing->rows[0] > pairing->rows[1] ? pairing->rows[0] : pairing->rows[1];
}

/* Whether swapping the two models changes nothing. */
static inline bool pairing_is_symmetric(const Pairing *pairing) {
  return pairing->rows[0] == pairing->rows[1] && pairing->crossed[0] == pairing->crossed[1];
}

/* Rows that train one model and have no part in the other, even as its test row. */
static inline int pairing_own_rows(const Pairing *pairing, int side) {
  return pairing->rows[side] - pairing->shared - pairing->crossed[1 - side];
}

static inline double mass_total(Mass mass) {
  return mass.minus + mass.plus;
}

/* The agreement that a vote of +1 on the set earns. */
static inline double mass_margin(Mass mass) {
  return mass.plus - mass.minus;
}

/* What is left of a set without a part of it. Rounding must not make that negative. */
static inline Mass mass_without(Mass whole, Mass part) {
  return (Mass){whole.minus > part.minus ? whole.minus - part.minus : 0,
                whole.plus > part.plus ? whole.plus - part.plus : 0};
}

/* The chance of the second class within the set, or 0 if the set never occurs. */
static inline double mass_share(Mass mass) {
  return mass.plus > 0 ? mass.plus / mass_total(mass) : 0;
}

static inline double plus_share(const Problem *problem) {
  Mass all = {0, 0};
  for (int cell = 0; cell < problem->cells; cell++) {
    all.minus += problem->mass[cell].minus;
    all.plus += problem->mass[cell].plus;
  }
  return mass_share(all);
}

/* Each writes the expected agreement at every size. Majority is a histogram of one cell. */
void histogram_means(const Problem *problem, Sizes sizes, double *mean);
void random_tree_means(const Problem *problem, Sizes sizes, double *mean);
void knn_means(const Problem *problem, int k, Sizes sizes, double *mean);
void naive_bayes_means(const Problem *problem, double laplace, Sizes sizes, double *mean);

typedef double (*Summand)(void *context, int thread, int64_t index);

/* Adds the summands of all indices below `count` on all threads. The order of the additions
 * depends on `count` alone, so any number of threads gives the same bits. */
double sum_on_threads(Threads *threads, Arena *arena, int64_t count, Summand summand,
                      void *context);

/* An array of `length` doubles for each thread. */
double **doubles_by_thread(const Threads *threads, Arena *arena, size_t length);

#endif
