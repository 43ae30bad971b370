#include "subsets.h"

#include "../../core/min_max.h"

#include <math.h>
#include <string.h>

/* The help page of learner_cart() states these two limits. */
#define MAX_ENUMERATED_LEVELS 16
#define MAX_ORDERING_CLASSES 10

Subsets subsets_create(Arena *arena, const Search *search, int max_rows) {
  const int levels = min_int(dataset_most_levels(search->node.data), max_rows);
  const int cells = MAX_ENUMERATED_LEVELS * search->node.counted_classes;
  return (Subsets){.max_levels = levels,
                   .level = ARENA_NEW(arena, Level, levels),
                   .keyed = ARENA_NEW(arena, Keyed, levels),
                   .spare = ARENA_NEW(arena, Keyed, levels),
                   .member = ARENA_NEW(arena, Member, levels > 0 ? max_rows : 0),
                   .table = ARENA_NEW(arena, double, cells)};
}

static void find_levels(Subsets *subsets, int known) {
  const Member *member = subsets->member;
  subsets->levels = 0;
  for (int first = 0, end = 0; first < known; first = end) {
    while (end < known && member[end].code == member[first].code) {
      end++;
    }
    subsets->level[subsets->levels++] = (Level){first, end - first};
  }
}

static void offer_by_key(Subsets *subsets, Search *search, int attribute, int known, int count) {
  const Keyed *sorted = sort_keyed(subsets->keyed, subsets->spare, subsets->levels);
  Member *next = search->trial.member;
  for (int i = 0; i < subsets->levels; i++) {
    const Level level = subsets->level[sorted[i].index];
    memcpy(next, subsets->member + level.first, (size_t)level.count * sizeof(Member));
    next += level.count;
  }
  memcpy(next, subsets->member + known, (size_t)(count - known) * sizeof(Member));
  search_offer(search, attribute, known);
}

static void key_by_mean(Subsets *subsets, const Impurity *node) {
  for (int index = 0; index < subsets->levels; index++) {
    const Level level = subsets->level[index];
    double sum = 0;
    for (int i = level.first; i < level.first + level.count; i++) {
      sum += node->value[subsets->member[i].row];
    }
    subsets->keyed[index] = (Keyed){sum / level.count, index};
  }
}

static void key_by_share(Subsets *subsets, const Impurity *node, int label) {
  for (int index = 0; index < subsets->levels; index++) {
    const Level level = subsets->level[index];
    int in_class = 0;
    for (int i = level.first; i < level.first + level.count; i++) {
      in_class += node->label[subsets->member[i].row] == label;
    }
    subsets->keyed[index] = (Keyed){(double)in_class / level.count, index};
  }
}

static void tabulate(Subsets *subsets, const Impurity *node) {
  const size_t classes = (size_t)node->counted_classes;
  double *cell = memset(subsets->table, 0, (size_t)subsets->levels * classes * sizeof(double));
  for (const Level *level = subsets->level; level < subsets->level + subsets->levels; level++) {
    for (int i = level->first; i < level->first + level->count; i++) {
      cell[node->label[subsets->member[i].row]]++;
    }
    cell += classes;
  }
}

/* The best subset, as bits. In the order of a Gray code, each subset differs from the last by one
 * level. The last level is never taken, since a subset and its complement are the same split. */
static unsigned best_subset(const Subsets *subsets, const Search *search) {
  const Impurity *node = &search->node;
  double *taken = memset(node->weight_before, 0, (size_t)node->counted_classes * sizeof(double));
  double weight = 0;
  double best_gain = 0;
  unsigned best = 0;
  for (unsigned step = 1; step < (1U << subsets->levels) / 2; step++) {
    const unsigned subset = step ^ (step >> 1);
    const int moved = __builtin_ctz(step);
    const double sign = (subset >> moved) & 1U ? 1 : -1;
    const double *cell = subsets->table + (size_t)moved * (size_t)node->counted_classes;
    double squares = 0;
    double products = 0;
    for (int label = 0; label < node->counted_classes; label++) {
      taken[label] += sign * cell[label];
      squares += taken[label] * taken[label];
      products += taken[label] * node->class_weight[label];
    }
    weight += sign * subsets->level[moved].count;
    if (weight >= search->least && node->weight - weight >= search->least) {
      const double gain = gini_gain(node, weight, squares, products);
      if (gain > best_gain + node->rounding) {
        best_gain = gain;
        best = subset;
      }
    }
  }
  return best;
}

static void key_by_best_subset(Subsets *subsets, const Search *search) {
  tabulate(subsets, &search->node);
  const unsigned best = best_subset(subsets, search);
  for (int i = 0; i < subsets->levels; i++) {
    subsets->keyed[i] = (Keyed){(best >> i) & 1U ? 0 : 1, i};
  }
  should_stop(search->monitor, (int64_t)search->node.counted_classes << subsets->levels);
}

/* The class after `last` in order of falling weight, or -1 if no other is present. */
static int next_commonest(const Impurity *node, int last) {
  const double *weight = node->class_weight;
  const double ceiling = last < 0 ? INFINITY : weight[last];
  int next = -1;
  for (int label = 0; label < node->counted_classes; label++) {
    const bool later = weight[label] < ceiling || (weight[label] == ceiling && label > last);
    if (later && weight[label] > (next < 0 ? 0 : weight[next])) {
      next = label;
    }
  }
  return next;
}

static void offer_by_each_class(Subsets *subsets, Search *search, int attribute, int known,
                                int count) {
  int label = next_commonest(&search->node, -1);
  for (int tried = 0; tried < MAX_ORDERING_CLASSES && label >= 0; tried++) {
    key_by_share(subsets, &search->node, label);
    offer_by_key(subsets, search, attribute, known, count);
    label = next_commonest(&search->node, label);
    should_stop(search->monitor, 8 * (int64_t)count);
  }
}

/* For numbers or two classes, the best subset is a cut of the levels in order of their means. For
 * more classes no one order is sure to hold it. */
void subsets_offer(Subsets *subsets, Search *search, int attribute, int known, int count) {
  const Impurity *node = &search->node;
  memcpy(subsets->member, search->trial.member, (size_t)count * sizeof(Member));
  find_levels(subsets, known);
  if (node->data->response.kind == RESPONSE_NUMBERS) {
    key_by_mean(subsets, node);
  } else if (node->counted_classes == 0) {
    key_by_share(subsets, node, 0);
  } else if (subsets->levels <= MAX_ENUMERATED_LEVELS) {
    key_by_best_subset(subsets, search);
  } else {
    offer_by_each_class(subsets, search, attribute, known, count);
    return;
  }
  offer_by_key(subsets, search, attribute, known, count);
}
