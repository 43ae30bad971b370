#include "cart.h"

#include "../../core/min_max.h"
#include "../learner.h"
#include "leaves.h"

#include <limits.h>
#include <math.h>

static void *create(const Learner *learner, Arena *arena, Monitor *monitor) {
  const int rows = learner->max_rows;
  const int min_leaf = (int)learner_setting(learner, "min_leaf");
  Cart *tree = ARENA_NEW(arena, Cart, 1);
  tree->cp = learner_setting(learner, "cp");
  tree->min_split = (int)learner_setting(learner, "min_split");
  tree->max_depth = (int)fmin(learner_setting(learner, "max_depth"), rows);
  tree->search = search_create(arena, learner->data, rows, min_leaf, monitor);
  tree->subsets = subsets_create(arena, &tree->search, rows);
  tree->descent = descent_create(arena, learner->max_batch);
  tree->kept_point = ARENA_NEW(arena, int, rows);
  tree->kept_label = ARENA_NEW(arena, int, rows);

  const size_t splits = min_size((size_t)(rows / min_leaf), (size_t)learner->data->points);
  /* Routes and predictions need at most one entry for each row at its leaf, and one more each time
   * that the row's node is halved. */
  const size_t visits = (size_t)rows * (size_t)(2 + log2(rows));
  const size_t nodes = 2 * splits + 1;
  tree->node = ARENA_NEW(arena, CartNode, nodes);
  tree->route =
      ARENA_NEW(arena, LevelRoute, min_size(visits, splits * (size_t)tree->subsets.max_levels));
  tree->predictions = ARENA_NEW(arena, double, leaves_capacity(&tree->search.node, nodes, visits));
  return tree;
}

static bool has_a_value(const Dataset *data, int point) {
  for (int j = 0; j < data->attributes; j++) {
    if (data->attribute[j].code[point] < data->attribute[j].levels) {
      return true;
    }
  }
  return false;
}

/* Like rpart, drops the rows whose every value is missing, unless that leaves none. */
static Rows drop_empty_rows(Cart *tree, Rows rows) {
  int kept = 0;
  for (int i = 0; i < rows.count; i++) {
    tree->kept_point[kept] = rows.point[i];
    tree->kept_label[kept] = rows.label[i];
    kept += has_a_value(tree->search.node.data, rows.point[i]);
  }
  return kept > 0 ? (Rows){kept, tree->kept_point, tree->kept_label, NULL} : rows;
}

static Subtree as_leaf(const CartNode *node) {
  return (Subtree){node->risk, 0};
}

static Subtree join(Subtree one, Subtree other) {
  return (Subtree){one.risk + other.risk, one.splits + other.splits + 1};
}

static double gain_per_split(const CartNode *node, Subtree below) {
  return (node->risk - below.risk) / below.splits;
}

/* As in rpart, the child with the lower mean is grown first, in turn 0. */
static CartNode *child_in_turn(const Cart *tree, const CartNode *node, int turn) {
  return &tree->node[node->child + (turn ^ (int)node->lower_mean)];
}

/* An upper bound on the complexity of the next child to be grown. It is rpart's bound, which now
 * and then stops a branch that pruning a full tree would have kept. */
static double next_ceiling(const Cart *tree, const CartNode *node) {
  double gain = node->risk;
  if (node->children_grown == 1) {
    const CartNode *grown = child_in_turn(tree, node, 0);
    gain =
        fmax(gain_per_split(node, join(grown->subtree, (Subtree){0, 0})), node->risk - grown->risk);
  }
  return fmin(gain, node->complexity) - tree->price;
}

/* As the price of a split rises, a child whose complexity is below the node's collapses first, and
 * so counts as a leaf in the node's own complexity. */
static Subtree outlasting_subtree(const Cart *tree, const CartNode *node) {
  const int weaker =
      child_in_turn(tree, node, 1)->complexity > child_in_turn(tree, node, 0)->complexity ? 0 : 1;
  const CartNode *child[] = {child_in_turn(tree, node, weaker),
                             child_in_turn(tree, node, 1 - weaker)};
  Subtree part[] = {child[0]->subtree, child[1]->subtree};
  for (int i = 0; i < 2; i++) {
    if (gain_per_split(node, join(part[0], part[1])) > child[i]->complexity) {
      part[i] = as_leaf(child[i]);
    }
  }
  return join(part[0], part[1]);
}

/* Keeps a grown node's split only if it is worth its price. Growth is depth first, so the nodes
 * and routes that a pruned one gives back are the newest. */
static void prune(Cart *tree, CartNode *node) {
  if (node->child != 0) {
    node->subtree = outlasting_subtree(tree, node);
    node->complexity = gain_per_split(node, node->subtree);
    if (node->complexity > tree->price) {
      return;
    }
    tree->nodes = node->child;
    tree->next_route = node->route;
    node->child = 0;
  } else {
    node->complexity = tree->price;
  }
  node->subtree = as_leaf(node);
}

static void split_if_allowed(Cart *tree, CartNode *node) {
  if (node->count >= tree->min_split && node->depth < tree->max_depth &&
      fmin(node->risk, node->complexity) > tree->price) {
    cart_split(tree, node);
  }
}

static void grow(Cart *tree) {
  CartNode *node = tree->node;
  split_if_allowed(tree, node);
  for (;;) {
    if (node->child != 0 && node->children_grown < 2) {
      CartNode *child = child_in_turn(tree, node, node->children_grown);
      child->complexity = next_ceiling(tree, node);
      node->children_grown++;
      node = child;
      split_if_allowed(tree, node);
    } else {
      prune(tree, node);
      if (node == tree->node) {
        return;
      }
      node = &tree->node[node->parent];
    }
  }
}

static void write_predictions(Cart *tree) {
  double *next = tree->predictions;
  for (CartNode *node = tree->node; node < tree->node + tree->nodes; node++) {
    if (node->child == 0 || node->unknown == SIDE_NEITHER) {
      cart_measure(tree, node);
      node->prediction = next;
      next += leaf_write(&tree->search.node, next);
    }
  }
}

static void fit(void *state, Rows given, Rng rng) {
  (void)rng;
  Cart *tree = state;
  const Rows rows = drop_empty_rows(tree, given);
  search_fill(&tree->search, rows);
  for (int row = 0; row < rows.count; row++) {
    tree->search.member[row].row = row;
  }
  CartNode *root = tree->node;
  *root = (CartNode){.count = rows.count};
  cart_measure(tree, root);
  root->complexity = root->risk;
  tree->price = tree->cp * root->risk;
  tree->nodes = 1;
  tree->next_route = tree->route;
  grow(tree);
  write_predictions(tree);
}

static void predict_class(void *state, int count, const int *point, double *chance) {
  cart_predict(state, count, point, chance, NULL);
}

static void predict_mean(void *state, int count, const int *point, double *mean) {
  cart_predict(state, count, point, NULL, mean);
}

static const Setting settings[] = {
    {.name = "cp", .low = 0, .high = 1},
    {.name = "min_split", .low = 1, .high = INT_MAX},
    {.name = "min_leaf", .low = 1, .high = INT_MAX / 2},
    {.name = "max_depth", .low = 0, .high = INFINITY},
    {NULL},
};

const LearnerType cart_learner = {
    .name = "cart",
    .takes = RESPONSE_CLASSES | RESPONSE_NUMBERS,
    .settings = settings,
    .create = create,
    .fit = fit,
    .predict_class = predict_class,
    .predict_mean = predict_mean,
    .predict_both = cart_predict,
};
