#include "partition.h"

#include "../learner.h"

#include <string.h>

#define MIN_DIGIT_BITS 8
#define MAX_DIGIT_BITS 12

Partition partition_create(Arena *arena, DecisionTree *tree, const Learner *learner,
                           const Information *k_log_k) {
  const Dataset *data = tree->data;
  const int max_rows = learner->max_rows;
  KeyedRow **ranked = ARENA_NEW(arena, KeyedRow *, data->attributes);
  const int most_levels = dataset_most_levels(data);
  for (int j = 0; j < data->attributes; j++) {
    if (attribute_is_numeric(&data->attribute[j])) {
      ranked[j] = ARENA_NEW(arena, KeyedRow, max_rows);
    }
  }
  return (Partition){
      .tree = tree,
      .k_log_k = k_log_k,
      .point = ARENA_NEW(arena, int, max_rows),
      .label = ARENA_NEW(arena, int, max_rows),
      .member = ARENA_NEW(arena, KeyedRow, max_rows),
      .ranked = ranked,
      .gathered = {.point = ARENA_NEW(arena, int, max_rows),
                   .label = ARENA_NEW(arena, int, data->response.classes),
                   .size = ARENA_NEW(arena, int, data->response.classes)},
      .spare = ARENA_NEW(arena, KeyedRow, max_rows),
      .bucket = ARENA_NEW(arena, int, 1 << MAX_DIGIT_BITS),
      .in_class = ARENA_NEW(arena, int, most_levels + 1),
      .in_level = ARENA_NEW(arena, int, most_levels + 1),
      .reached = ARENA_NEW(arena, int, learner->max_batch),
      .shares = ARENA_NEW(arena, const double *, partition_max_nodes(learner)),
  };
}

/* A stable radix sort. Most keys have one digit, which makes it a counting sort. */
static void sort_by_key(Partition *partition, KeyedRow *item, int count, int max_key) {
  int bits = MIN_DIGIT_BITS;
  while (bits < MAX_DIGIT_BITS && (1 << bits) < 4 * count) {
    bits++;
  }
  const int mask = (1 << bits) - 1;
  int *bucket = partition->bucket;
  KeyedRow *spare = partition->spare;
  for (int shift = 0, rest = max_key; rest > 0; shift += bits, rest >>= bits) {
    const int buckets = (rest < mask ? rest : mask) + 1;
    memset(bucket, 0, (size_t)buckets * sizeof(int));
    for (int i = 0; i < count; i++) {
      spare[i] = item[i];
      bucket[(item[i].key >> shift) & mask]++;
    }
    for (int digit = 0, before = 0; digit < buckets; digit++) {
      const int size = bucket[digit];
      bucket[digit] = before;
      before += size;
    }
    for (int i = 0; i < count; i++) {
      item[bucket[(spare[i].key >> shift) & mask]++] = spare[i];
    }
  }
}

static TreeNode leaf(int parent, int first_row, int rows) {
  return (TreeNode){branch_between(NAN, NAN, false), parent, TREE_NONE, 0, 0, 0, first_row, rows};
}

static void rank_rows(Partition *partition, int attribute, int rows) {
  const Attribute *numeric = &partition->tree->data->attribute[attribute];
  KeyedRow *ranked = partition->ranked[attribute];
  for (int row = 0; row < rows; row++) {
    ranked[row] = (KeyedRow){numeric->code[partition->point[row]], row};
  }
  sort_by_key(partition, ranked, rows, numeric->levels);
}

void partition_start(Partition *partition, Rows rows) {
  DecisionTree *tree = partition->tree;
  KeyedRow *member = partition->member;
  for (int i = 0; i < rows.count; i++) {
    member[i] = (KeyedRow){rows.label[i], i};
  }
  sort_by_key(partition, member, rows.count, tree->data->response.classes - 1);
  for (int row = 0; row < rows.count; row++) {
    partition->label[row] = member[row].key;
    partition->point[row] = rows.point[member[row].row];
    member[row].row = row;
  }
  for (int j = 0; j < tree->data->attributes; j++) {
    if (partition->ranked[j] != NULL && !should_stop(tree->monitor, 10 * (int64_t)rows.count)) {
      rank_rows(partition, j, rows.count);
    }
  }
  tree->node[0] = leaf(TREE_NONE, 0, rows.count);
  tree->nodes = 1;
}

const NodeRows *partition_gather(Partition *partition, int node) {
  const KeyedRow *member = partition->member + partition->tree->node[node].first_row;
  const int rows = partition->tree->node[node].rows;
  NodeRows *gathered = &partition->gathered;
  gathered->rows = rows;
  gathered->classes = 0;
  gathered->impurity = partition->k_log_k[rows];
  for (int i = 0; i < rows;) {
    const int first = i;
    const int label = partition->label[member[i].row];
    for (; i < rows && partition->label[member[i].row] == label; i++) {
      gathered->point[i] = partition->point[member[i].row];
    }
    gathered->label[gathered->classes] = label;
    gathered->size[gathered->classes++] = i - first;
    gathered->impurity -= partition->k_log_k[i - first];
  }
  return gathered;
}

int commonest_class(const NodeRows *gathered, int favourite) {
  int best = 0;
  for (int c = 1; c < gathered->classes; c++) {
    const int lead = gathered->size[c] - gathered->size[best];
    best = lead > 0 || (lead == 0 && gathered->label[c] == favourite) ? c : best;
  }
  return gathered->label[best];
}

/* Classes are counted one at a time, so no table of levels by classes is needed. The counts are
 * read and cleared by a loop over the codes or over the rows, whichever are fewer. */
NominalSplit partition_try_nominal(Partition *partition, const Attribute *attribute) {
  const NodeRows *gathered = &partition->gathered;
  const Information *k_log_k = partition->k_log_k;
  const int *code = attribute->code;
  const int codes = attribute->levels + 1;
  int *in_class = partition->in_class;
  int *in_level = partition->in_level;
  NominalSplit split = {gathered->impurity, 0};

  const int *point = gathered->point;
  for (int c = 0; c < gathered->classes; point += gathered->size[c++]) {
    const int size = gathered->size[c];
    for (int i = 0; i < size; i++) {
      in_class[code[point[i]]]++;
    }
    for (int i = 0; i < (codes < size ? codes : size); i++) {
      const int level = codes < size ? i : code[point[i]];
      split.gain += k_log_k[in_class[level]];
      in_level[level] += in_class[level];
      in_class[level] = 0;
    }
  }
  const int rows = gathered->rows;
  for (int i = 0; i < (codes < rows ? codes : rows); i++) {
    const int level = codes < rows ? i : code[gathered->point[i]];
    split.gain -= k_log_k[in_level[level]];
    split.values += in_level[level] > 0;
    in_level[level] = 0;
  }
  return split;
}

void partition_split(Partition *partition, int node, int attribute, int max_key) {
  DecisionTree *tree = partition->tree;
  TreeNode *parent = &tree->node[node];
  KeyedRow *member = partition->member + parent->first_row;
  sort_by_key(partition, member, parent->rows, max_key);
  parent->attribute = attribute;
  parent->first_child = tree->nodes;
  for (int first = 0, i = 1; i <= parent->rows; i++) {
    if (i == parent->rows || member[i].key != member[first].key) {
      tree->node[tree->nodes++] = leaf(node, parent->first_row + first, i - first);
      first = i;
    }
  }
  parent->children = tree->nodes - parent->first_child;
}

void partition_split_nominal(Partition *partition, int node, int attribute) {
  DecisionTree *tree = partition->tree;
  const Attribute *nominal = &tree->data->attribute[attribute];
  const TreeNode *parent = &tree->node[node];
  KeyedRow *member = partition->member + parent->first_row;
  for (int i = 0; i < parent->rows; i++) {
    member[i].key = nominal->code[partition->point[member[i].row]];
  }
  partition_split(partition, node, attribute, nominal->levels);
  for (int child = parent->first_child; child < tree->nodes; child++) {
    tree->node[child].branch = branch_of_code(nominal, partition_key(partition, child));
  }
}

static void count_shares(const Partition *partition, const TreeNode *node, double *share) {
  const int classes = partition->tree->data->response.classes;
  memset(share, 0, (size_t)classes * sizeof(double));
  for (int i = node->first_row; i < node->first_row + node->rows; i++) {
    share[partition->label[partition->member[i].row]]++;
  }
  normalise(share, classes);
}

/* Nodes store no class counts, so that a fit costs nothing more when only classes are wanted. */
void partition_predict_shares(Partition *partition, int count, const int *point, double *share) {
  DecisionTree *tree = partition->tree;
  const size_t classes = (size_t)tree->data->response.classes;
  const int *reached = partition->reached;
  decision_tree_reach(tree, count, point, partition->reached);
  for (int i = 0; i < count; i++, share += classes) {
    const TreeNode *node = &tree->node[reached[i]];
    if (partition->shares[reached[i]] != NULL) {
      memcpy(share, partition->shares[reached[i]], classes * sizeof(double));
    } else if (!should_stop(tree->monitor, node->rows)) {
      count_shares(partition, node, share);
      partition->shares[reached[i]] = share;
    }
  }
  for (int i = 0; i < count; i++) {
    partition->shares[reached[i]] = NULL;
  }
}
