#include "ifn_cuts.h"

#include <string.h>

typedef struct {
  DecisionTree tree;
  Partition partition;
  GainTest test;
  Layer layer;
  Cutter *cutter;
  Cuts cuts;
  bool *used;         /* one an attribute */
  Information *score; /* of each nominal attribute in this layer */
} Network;

static void prepare(Learner *learner, Arena *arena) {
  learner->shared = information_table(arena, learner->max_rows);
}

static void *create(const Learner *learner, Arena *arena, Monitor *monitor) {
  Network *model = ARENA_NEW(arena, Network, 1);
  const Dataset *data = learner->data;
  const int rows = learner->max_rows;
  model->tree = decision_tree_create(arena, data, partition_max_nodes(learner), false, monitor);
  model->partition = partition_create(arena, &model->tree, learner, learner->shared);
  model->test = (GainTest){learner_setting(learner, "alpha"), information_nat(rows), monitor,
                           ARENA_NEW(arena, Critical, CRITICAL_SLOTS)};
  model->layer = (Layer){.node = ARENA_NEW(arena, int, rows),
                         .cell_of = ARENA_NEW(arena, int, rows),
                         .node_of = ARENA_NEW(arena, int, rows)};
  model->cutter = cutter_create(arena, &model->partition, &model->layer, &model->test, rows);
  model->cuts = (Cuts){0, ARENA_NEW(arena, int, rows), ARENA_NEW(arena, bool, rows)};
  model->used = ARENA_NEW(arena, bool, data->attributes);
  model->score = ARENA_NEW(arena, Information, data->attributes);
  return model;
}

/* The gain for the rows last gathered, or 0 if it is not significant. */
static Information significant_gain(Network *model, int attribute) {
  const NominalSplit split =
      partition_try_nominal(&model->partition, &model->tree.data->attribute[attribute]);
  const int64_t freedom = (int64_t)(split.values - 1) * (model->partition.gathered.classes - 1);
  return split.gain > gain_test_critical(&model->test, freedom) ? split.gain : 0;
}

/* Adds the node last gathered to the layer, and to the score of each nominal attribute. */
static void join_layer(Network *model, int node) {
  const NodeRows *gathered = &model->partition.gathered;
  const KeyedRow *member = model->partition.member + model->tree.node[node].first_row;
  Layer *layer = &model->layer;
  for (int c = 0; c < gathered->classes; member += gathered->size[c++]) {
    for (int i = 0; i < gathered->size[c]; i++) {
      layer->cell_of[member[i].row] = layer->cells;
    }
    layer->node_of[layer->cells++] = layer->nodes;
  }
  layer->node[layer->nodes++] = node;
  for (int j = 0; j < model->tree.data->attributes; j++) {
    if (!model->used[j] && model->partition.ranked[j] == NULL &&
        !should_stop(model->tree.monitor, 2 * (int64_t)gathered->rows)) {
      model->score[j] += significant_gain(model, j);
    }
  }
}

/* Labels the nodes from `first` on, and makes a layer of them. */
static void open_layer(Network *model, int first) {
  DecisionTree *tree = &model->tree;
  model->layer.nodes = 0;
  model->layer.cells = 0;
  for (int row = 0; row < tree->node[0].rows; row++) {
    model->layer.cell_of[row] = TREE_NONE;
  }
  memset(model->score, 0, (size_t)tree->data->attributes * sizeof(Information));
  for (int node = first; node < tree->nodes; node++) {
    const NodeRows *gathered = partition_gather(&model->partition, node);
    tree->node[node].label = commonest_class(gathered, TREE_NONE);
    if (gathered->classes > 1) {
      join_layer(model, node);
    }
  }
}

/* TREE_NONE if nothing scores. */
static int best_attribute(Network *model) {
  int best = TREE_NONE;
  Information best_score = 0;
  for (int j = 0; j < model->tree.data->attributes && model->layer.nodes > 0; j++) {
    if (should_stop(model->tree.monitor, 2 * (int64_t)model->tree.node[0].rows)) {
      return TREE_NONE;
    }
    const bool to_cut = !model->used[j] && model->partition.ranked[j] != NULL;
    const Information score = to_cut ? cutter_run(model->cutter, j, NULL) : model->score[j];
    if (score > best_score) {
      best = j;
      best_score = score;
    }
  }
  return best;
}

static int interval_of(const Cuts *cuts, int code) {
  int low = 0;
  for (int left = cuts->count + 1; left > 1; left -= left / 2) {
    low += cuts->code[low + left / 2 - 1] <= code ? left / 2 : 0;
  }
  return low;
}

static void split_numeric(Network *model, int node, int attribute) {
  const Cuts *cuts = &model->cuts;
  Partition *partition = &model->partition;
  const Attribute *numeric = &model->tree.data->attribute[attribute];
  const TreeNode *parent = &model->tree.node[node];
  KeyedRow *member = partition->member + parent->first_row;
  for (int i = 0; i < parent->rows; i++) {
    const int code = numeric->code[partition->point[member[i].row]];
    member[i].key = code == numeric->levels ? 0 : interval_of(cuts, code);
  }
  partition_split(partition, node, attribute, cuts->count);
  for (int child = parent->first_child; child < model->tree.nodes; child++) {
    const int interval = partition_key(partition, child);
    const double lower = interval == 0 ? NAN : numeric->value[cuts->code[interval - 1]];
    const double upper = interval == cuts->count ? NAN : numeric->value[cuts->code[interval]];
    model->tree.node[child].branch = branch_between(lower, upper, interval == 0);
  }
}

static void split_layer(Network *model, int attribute) {
  const bool numeric = model->partition.ranked[attribute] != NULL;
  if (numeric) {
    cutter_run(model->cutter, attribute, &model->cuts);
  }
  for (int k = 0; k < model->layer.nodes && !model->tree.monitor->stopped; k++) {
    const int node = model->layer.node[k];
    if (!numeric) {
      partition_gather(&model->partition, node);
      if (significant_gain(model, attribute) > 0) {
        partition_split_nominal(&model->partition, node, attribute);
      }
    } else if (model->cuts.significant[k]) {
      split_numeric(model, node, attribute);
    }
  }
}

static void fit(void *state, Rows rows, Rng rng) {
  (void)rng;
  Network *model = state;
  memset(model->used, 0, (size_t)model->tree.data->attributes * sizeof(bool));
  partition_start(&model->partition, rows);
  open_layer(model, 0);
  for (int j = best_attribute(model); j != TREE_NONE; j = best_attribute(model)) {
    const int first = model->tree.nodes;
    model->used[j] = true;
    split_layer(model, j);
    open_layer(model, first);
  }
  decision_tree_finish(&model->tree);
}

static void predict_mean(void *state, int count, const int *point, double *mean) {
  partition_predict_shares(&((Network *)state)->partition, count, point, mean);
}

static const Setting settings[] = {
    {.name = "alpha", .low = 0, .high = 1},
    {NULL},
};

const LearnerType ifn_learner = {
    .name = "ifn",
    .takes = RESPONSE_CLASSES,
    .settings = settings,
    .prepare = prepare,
    .create = create,
    .fit = fit,
    .predict_class = decision_tree_predict,
    .predict_mean = predict_mean,
};
