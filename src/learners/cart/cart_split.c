#include "cart.h"

#include <math.h>
#include <string.h>

void cart_measure(Cart *tree, CartNode *node) {
  Impurity *measured = &tree->search.node;
  impurity_measure(measured, tree->search.member + node->first, node->count);
  node->mean = measured->mean;
  node->label = 0;
  if (measured->data->response.kind == RESPONSE_NUMBERS) {
    node->risk = measured->impurity;
  } else if (measured->counted_classes == 0) {
    const double in_second = floor(node->mean * node->count + 0.5);
    node->label = 2 * in_second > node->count;
    node->risk = node->label == 1 ? node->count - in_second : in_second;
  } else {
    for (int label = 1; label < measured->counted_classes; label++) {
      if (measured->class_weight[label] > measured->class_weight[node->label]) {
        node->label = label;
      }
    }
    node->risk = node->count - measured->class_weight[node->label];
  }
}

/* An attribute is judged on the rows that have a value for it. */
static void try_attribute(Cart *tree, int j, const Member *member, int count) {
  Search *search = &tree->search;
  const Attribute *attribute = &search->node.data->attribute[j];
  Member *sorted = search->trial.member;
  ranking_sort(&search->ranking, j, member, count, sorted);
  const int known = count_known(attribute, sorted, count);
  if (known == 0 || sorted[0].code == sorted[known - 1].code) {
    return;
  }
  if (known < count) {
    impurity_measure(&search->node, sorted, known);
  }
  if (attribute_is_numeric(attribute)) {
    search_offer(search, j, known);
  } else {
    subsets_offer(&tree->subsets, search, j, known, count);
  }
  if (known < count) {
    impurity_measure(&search->node, member, count);
  }
}

/* Lists the levels that go to the smaller child, or all levels if the children are of equal size. A
 * row's level is thus listed only when its node is at least halved, which bounds the routes of a
 * tree of any depth. */
static void list_routes(Cart *tree, CartNode *node, int cut) {
  Search *search = &tree->search;
  const Ordering *best = &search->best;
  Member *sorted[] = {search->trial.member, search->trial.member + cut};
  const Member *end[] = {sorted[SIDE_HIGH], sorted[SIDE_LOW] + best->count};
  ranking_sort(&search->ranking, best->attribute, best->member, cut, sorted[SIDE_LOW]);
  ranking_sort(&search->ranking, best->attribute, best->member + cut, best->count - cut,
               sorted[SIDE_HIGH]);
  while (sorted[SIDE_LOW] < end[SIDE_LOW] || sorted[SIDE_HIGH] < end[SIDE_HIGH]) {
    const bool low_is_next =
        sorted[SIDE_HIGH] == end[SIDE_HIGH] ||
        (sorted[SIDE_LOW] < end[SIDE_LOW] && sorted[SIDE_LOW]->code < sorted[SIDE_HIGH]->code);
    const Side side = low_is_next ? SIDE_LOW : SIDE_HIGH;
    const int level = sorted[side]->code;
    while (sorted[side] < end[side] && sorted[side]->code == level) {
      sorted[side]++;
    }
    if (side != node->unknown) {
      node->route[node->routes++] = (LevelRoute){level, side};
    }
  }
  tree->next_route += node->routes;
}

static const CartNode *add_child(Cart *tree, const CartNode *parent, int first, int count) {
  CartNode *child = &tree->node[tree->nodes++];
  *child = (CartNode){.parent = (int)(parent - tree->node),
                      .depth = parent->depth + 1,
                      .first = parent->first + first,
                      .count = count};
  cart_measure(tree, child);
  return child;
}

/* Rows that lack the attribute go to neither child, as in rpart with no surrogates. */
static void apply_best(Cart *tree, CartNode *node, int cut) {
  const Ordering *best = &tree->search.best;
  const int rest = best->count - cut;
  memcpy(tree->search.member + node->first, best->member, (size_t)node->count * sizeof(Member));
  node->attribute = &tree->search.node.data->attribute[best->attribute];
  node->unknown = cut > rest ? SIDE_LOW : SIDE_HIGH;
  if (cut == rest) {
    node->unknown = SIDE_NEITHER;
  }
  node->route = tree->next_route;
  if (attribute_is_numeric(node->attribute)) {
    node->first_high = code_past_midpoint(node->attribute, best->member[cut - 1].code,
                                          best->member[cut].code, true);
  } else {
    list_routes(tree, node, cut);
  }
  node->child = tree->nodes;
  const CartNode *low = add_child(tree, node, 0, cut);
  const CartNode *high = add_child(tree, node, cut, rest);
  node->lower_mean = low->mean < high->mean ? SIDE_LOW : SIDE_HIGH;
}

void cart_split(Cart *tree, CartNode *node) {
  Search *search = &tree->search;
  const Member *member = search->member + node->first;
  impurity_measure(&search->node, member, node->count);
  search_start(search, 0);
  for (int j = 0; j < search->node.data->attributes; j++) {
    if (should_stop(search->monitor, 4 * (int64_t)node->count + search->node.counted_classes)) {
      return;
    }
    try_attribute(tree, j, member, node->count);
  }
  const int cut = search_best_cut(search);
  if (cut > 0) {
    apply_best(tree, node, cut);
  }
}
