#include "impurity.h"

#include <float.h>
#include <math.h>
#include <string.h>

#define RELATIVE_ROUNDING 1e-11
#define MAX_EXPONENT 1000

/* Added to a gain, by whether the codes on the two sides differ. A branch would be mispredicted. */
static const double tie_penalty[] = {-INFINITY, 0};

Impurity impurity_create(Arena *arena, const Dataset *data, int max_rows) {
  const int counted_classes = data->response.classes > 2 ? data->response.classes : 0;
  return (Impurity){.data = data,
                    .counted_classes = counted_classes,
                    .label = ARENA_NEW(arena, int, max_rows),
                    .value = ARENA_NEW(arena, double, max_rows),
                    .weighted = ARENA_NEW(arena, WeightedRow, max_rows),
                    .class_weight = ARENA_NEW(arena, double, counted_classes),
                    .weight_before = ARENA_NEW(arena, double, counted_classes)};
}

/* A power of two, so that dividing by it rounds nothing. */
static double response_unit(const double *response, Rows rows) {
  double largest = 0;
  for (int row = 0; row < rows.count; row++) {
    const double size = fabs(response[rows.label[row]]);
    largest = size > largest ? size : largest;
  }
  int exponent = 0;
  frexp(largest, &exponent);
  return ldexp(1, (int)fmax(-MAX_EXPONENT, fmin(exponent, MAX_EXPONENT)));
}

void impurity_fill(Impurity *node, Rows rows) {
  const bool numeric = node->data->response.kind == RESPONSE_NUMBERS;
  const double *response = node->data->response.value;
  const double unit = numeric ? response_unit(response, rows) : 1;
  node->unit = unit;
  for (int row = 0; row < rows.count; row++) {
    const int label = rows.label[row];
    node->label[row] = label;
    node->value[row] = numeric ? response[label] / unit : label;
    node->weighted[row].weight = 1;
  }
}

/* Sums are taken from the first value, which makes the mean of equal values exact. */
static void measure_numbers(Impurity *node, const Member *member, int count) {
  const double *value = node->value;
  WeightedRow *weighted = node->weighted;
  const double origin = value[member[0].row];
  double weight = 0;
  double sum = 0;
  for (int i = 0; i < count; i++) {
    const int row = member[i].row;
    weight += weighted[row].weight;
    sum += weighted[row].weight * (value[row] - origin);
  }
  const double shift = sum / weight;
  double squared_error = 0;
  for (int i = 0; i < count; i++) {
    const int row = member[i].row;
    const double distance = (value[row] - origin) - shift;
    weighted[row].residual = weighted[row].weight * distance;
    squared_error += weighted[row].residual * distance;
  }
  node->weight = weight;
  node->mean = origin + shift;
  node->impurity = squared_error;
  node->rounding = RELATIVE_ROUNDING * squared_error;
}

static void measure_classes(Impurity *node, const Member *member, int count) {
  double *class_weight =
      memset(node->class_weight, 0, (size_t)node->counted_classes * sizeof(double));
  for (int i = 0; i < count; i++) {
    class_weight[node->label[member[i].row]] += node->weighted[member[i].row].weight;
  }
  double weight = 0;
  double squares = 0;
  double sum = 0;
  for (int label = 0; label < node->counted_classes; label++) {
    weight += class_weight[label];
    squares += class_weight[label] * class_weight[label];
    sum += class_weight[label] * label;
  }
  node->weight = weight;
  node->mean = sum / weight;
  node->squares = squares;
  node->impurity = weight - squares / weight;
  node->rounding = RELATIVE_ROUNDING * node->impurity + 8 * DBL_EPSILON * weight;
}

void impurity_measure(Impurity *node, const Member *member, int count) {
  if (node->counted_classes > 0) {
    measure_classes(node, member, count);
  } else {
    measure_numbers(node, member, count);
  }
}

static double scan_numbers(const Impurity *node, const Member *ordered, int count, int least,
                           double *gain) {
  const WeightedRow *weighted = node->weighted;
  const double total = node->weight;
  double weight = 0;
  double residual = 0;
  for (int i = 0; i < least - 1; i++) {
    weight += weighted[ordered[i].row].weight;
    residual += weighted[ordered[i].row].residual;
  }
  double best = -INFINITY;
  for (int cut = least; cut <= count - least; cut++) {
    const Member last = ordered[cut - 1];
    weight += weighted[last.row].weight;
    residual += weighted[last.row].residual;
    const double here = total * residual * residual / (weight * (total - weight)) +
                        tie_penalty[last.code != ordered[cut].code];
    gain[cut] = here;
    best = best > here ? best : here;
  }
  return best;
}

/* A row changes the weight of one class, so a step costs the same however many there are. */
static double scan_classes(const Impurity *measured, const Member *ordered, int count, int least,
                           double *gain) {
  const Impurity node = *measured;
  double *before = memset(node.weight_before, 0, (size_t)node.counted_classes * sizeof(double));
  double weight = 0;
  double squares = 0;
  double products = 0;
  double best = -INFINITY;
  for (int cut = 1; cut <= count - least; cut++) {
    const Member last = ordered[cut - 1];
    const int label = node.label[last.row];
    const double added = node.weighted[last.row].weight;
    weight += added;
    const double earlier = before[label];
    squares += added * (2 * earlier + added);
    products += added * node.class_weight[label];
    before[label] = earlier + added;
    if (cut >= least) {
      const double here =
          gini_gain(&node, weight, squares, products) + tie_penalty[last.code != ordered[cut].code];
      gain[cut] = here;
      best = best > here ? best : here;
    }
  }
  return best;
}

double impurity_scan(const Impurity *node, const Member *ordered, int count, int least,
                     double *gain) {
  return node->counted_classes > 0 ? scan_classes(node, ordered, count, least, gain)
                                   : scan_numbers(node, ordered, count, least, gain);
}
