#ifndef CVMOMENTS_IFN_H
#define CVMOMENTS_IFN_H

#include "partition.h"

/* G-squared is twice a gain, so gains are summed and tested in its place. */
typedef struct {
  int64_t freedom;
  Information gain; /* the most that is not significant */
} Critical;

#define CRITICAL_SLOTS 256

/* The likelihood-ratio test, with the critical values that it has needed lately. */
typedef struct {
  double alpha;
  Watch *watch;
  Critical *recent; /* by degrees of freedom, modulo CRITICAL_SLOTS */
} GainTest;

Information gain_test_critical(GainTest *test, int64_t freedom);

/* The nodes of the last layer that could still be split: those with two classes or more. A cell is
 * one class in one of them. */
typedef struct {
  int nodes;
  int *node; /* in the tree */
  int cells;
  int *cell_of; /* one a row; TREE_NONE for a row in none of these nodes */
  int *node_of; /* one a cell: its place in `node` */
} Layer;

/* How a numeric attribute splits a layer. */
typedef struct {
  int count;
  int *code;         /* increasing: where each interval but the first starts */
  bool *significant; /* one a node of the layer */
} Cuts;

typedef struct Cutter Cutter;

Cutter *cutter_create(Arena *arena, const Partition *partition, const Layer *layer, GainTest *test,
                      int max_rows);

/* The attribute's score. The cuts are written too, unless they are NULL, which is quicker. */
Information cutter_run(Cutter *cutter, int attribute, Cuts *cuts);

#endif
