#ifndef CVMOMENTS_NAIVE_BAYES_SPLITS_H
#define CVMOMENTS_NAIVE_BAYES_SPLITS_H

#include "lattice.h"

/* A class split says how many of a sample's rows are in each class. Given those sizes, the counts
 * of the two classes are independent. */

typedef struct {
  int rows;
  int outcomes;
  const Counts *counts;
} ClassCounts;

typedef struct {
  double chance;
  ClassCounts of[2]; /* by class */
} ClassSplit;

/* The room that the splits of a sample need. These are doubles, so that they cannot overflow. */
typedef struct {
  int rows;
  double points; /* of the lattice */
  double lines;
  double outcomes;     /* of one class in one split */
  double all_outcomes; /* of one class in all splits together */
} SplitRoom;

/* The work that they take, and how many outcomes there are likely to be. */
typedef struct {
  SplitRoom room;
  double splits;
  double outcomes; /* of both classes in all splits */
  double points;   /* of both lattices, added up over their rows */
  double lines;
} SplitWork;

/* `pmf` is scratch space for `rows` + 1 numbers. */
SplitWork split_work(int rows, double plus_share, int axes, double *pmf);

/* One thread's workspace. */
typedef struct ClassSplits ClassSplits;

ClassSplits *class_splits_create(const Problem *problem, int base, SplitRoom room,
                                 Monitor *monitor);

/* `pooled` is as for lattice_start(). */
void class_splits_start(ClassSplits *splits, const View *view, int rows, bool pooled);

/* Writes the next split, or returns false after the last one or a stop. */
bool class_splits_next(ClassSplits *splits, ClassSplit *split);

/* The two kinds of pairing that naive Bayes has a route for. */
typedef enum {
  BAYES_OUT_OF_REACH,
  BAYES_SAME_ROWS,    /* the models differ in nothing but each other's test rows */
  BAYES_SEPARATE_ROWS /* they share no rows, and each is trained on the other's test row */
} BayesRoute;

/* The route for a pairing. Also writes the room that it needs. */
BayesRoute bayes_route(const Problem *problem, const Pairing *pairing, SplitRoom *room);

/* Room that is enough for either `a` or `b`. */
SplitRoom larger_room(SplitRoom a, SplitRoom b);

#endif
