#include "cart.h"
#include "leaves.h"

#include <string.h>

static inline Side side_of_level(const CartNode *node, int point) {
  const int level = node->attribute->code[point];
  const LevelRoute *route = node->route;
  for (int width = node->routes; width > 1; width -= width / 2) {
    route += route[width / 2].level <= level ? width / 2 : 0;
  }
  const Side side[] = {node->unknown, route->side};
  return side[route->level == level];
}

static inline Side side_of_number(const CartNode *node, int point) {
  const int code = node->attribute->code[point];
  return code == node->attribute->levels ? node->unknown : (Side)(code >= node->first_high);
}

static inline bool level_goes_high(const void *node, int point) {
  return side_of_level(node, point) == SIDE_HIGH;
}

static inline bool number_goes_high(const void *node, int point) {
  return side_of_number(node, point) == SIDE_HIGH;
}

/* Moves the queries that go no further to the front, and returns how many there are. */
static int gather_stopped(const CartNode *node, Arrivals at) {
  if (node->child == 0) {
    return at.count;
  }
  int stopped = 0;
  for (int i = 0; i < at.count && node->unknown == SIDE_NEITHER; i++) {
    const Query query = at.query[i];
    if ((node->routes > 0 ? side_of_level : side_of_number)(node, query.point) == SIDE_NEITHER) {
      at.query[i] = at.query[stopped];
      at.query[stopped++] = query;
    }
  }
  return stopped;
}

/* Gives the first arrival's prediction to the others. */
static void copy_first(Arrivals at, int count, size_t outputs, double *out) {
  for (size_t k = 0; k < outputs; k++) {
    const double value = out[(size_t)at.query[0].place * outputs + k];
    for (int i = 1; i < count; i++) {
      out[(size_t)at.query[i].place * outputs + k] = value;
    }
  }
}

static void answer(const Cart *tree, Arrivals at, int count, double *chance, double *mean) {
  const Impurity *response = &tree->search.node;
  const CartNode *node = &tree->node[at.node];
  const size_t outputs = (size_t)response->data->response.outputs;
  const size_t first = (size_t)at.query[0].place * outputs;
  if (chance != NULL) {
    memset(chance + first, 0, outputs * sizeof(double));
    chance[first + (size_t)node->label] = 1;
    copy_first(at, count, outputs, chance);
  }
  if (mean != NULL) {
    memset(mean + first, 0, outputs * sizeof(double));
    leaf_add(response->counted_classes, node->prediction, mean + first);
    leaves_average(response, 1, mean + first);
    copy_first(at, count, outputs, mean);
  }
}

void cart_predict(void *state, int count, const int *point, double *chance, double *mean) {
  Cart *tree = state;
  Descent *descent = &tree->descent;
  descent_start(descent, count, point);
  while (descent->waiting > 0) {
    const Arrivals at = descent->stack[--descent->waiting];
    if (should_stop(tree->search.monitor, 2 * (int64_t)at.count)) {
      return;
    }
    const CartNode *node = &tree->node[at.node];
    const int stopped = gather_stopped(node, at);
    if (stopped > 0) {
      answer(tree, at, stopped, chance, mean);
    }
    const Arrivals going = {at.node, at.count - stopped, at.query + stopped, at.dealt + stopped};
    if (node->routes > 0) {
      descent_fork(descent, going, level_goes_high, node, node->child);
    } else {
      descent_fork(descent, going, number_goes_high, node, node->child);
    }
  }
}
