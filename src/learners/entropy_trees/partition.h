#ifndef CVMOMENTS_ENTROPY_TREES_PARTITION_H
#define CVMOMENTS_ENTROPY_TREES_PARTITION_H

#include "decision_tree.h"
#include "information.h"

typedef struct {
  int key;
  int row;
} KeyedRow;

/* One node's rows, class after class. */
typedef struct {
  int rows;
  int classes;          /* those present */
  Information impurity; /* rows times entropy */
  int *point;           /* one a row */
  int *label;           /* one a class present, increasing */
  int *size;            /* likewise */
} NodeRows;

/* The training rows, shared out among the nodes of a growing tree. Rows are numbered in order of
 * class, and splits are stable, so every leaf's rows are in order of class too. */
typedef struct {
  DecisionTree *tree;
  const Information *k_log_k;
  int *point;        /* one a row */
  int *label;        /* one a row */
  KeyedRow *member;  /* each node owns `rows` of these, from its `first_row` */
  KeyedRow **ranked; /* for each numeric attribute, the rows by code, so with the missing last */
  NodeRows gathered; /* of the node last gathered */

  KeyedRow *spare;
  int *bucket;
  int *in_class;         /* one a code, zero between calls */
  int *in_level;         /* likewise */
  int *reached;          /* one a point of a batch */
  const double **shares; /* one a node: where this batch already has its shares, or NULL */
} Partition;

/* What splitting a node on a nominal attribute would give. */
typedef struct {
  Information gain; /* rows times mutual information */
  int values;       /* those present */
} NominalSplit;

/* Every split has two children with rows. */
static inline int partition_max_nodes(const Learner *learner) {
  return 2 * learner->max_rows + 1;
}

Partition partition_create(Arena *arena, DecisionTree *tree, const Learner *learner,
                           const Information *k_log_k);

/* Makes the tree a lone root that holds these rows. */
void partition_start(Partition *partition, Rows rows);

/* The rows of a leaf, valid until the next call. */
const NodeRows *partition_gather(Partition *partition, int node);

/* A tie goes to `favourite` if that is one of the tied classes, and otherwise to the first of
 * them. */
int commonest_class(const NodeRows *gathered, int favourite);

/* For the rows last gathered. */
NominalSplit partition_try_nominal(Partition *partition, const Attribute *attribute);

/* Gives a leaf one child for each value present. */
void partition_split_nominal(Partition *partition, int node, int attribute);

/* Gives a leaf one child for each key that the caller has put on its members, from 0 to `max_key`.
 * The caller then sets their branches. */
void partition_split(Partition *partition, int node, int attribute, int max_key);

/* Writes the classes' shares of the rows in the last node that each point reaches. */
void partition_predict_shares(Partition *partition, int count, const int *point, double *share);

/* The key that a child's rows had in partition_split(). It is lost once the child itself is split.
 */
static inline int partition_key(const Partition *partition, int child) {
  return partition->member[partition->tree->node[child].first_row].key;
}

#endif
