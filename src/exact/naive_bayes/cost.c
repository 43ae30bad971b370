#include "splits.h"

#include <math.h>

#define MAX_BAYES_CELLS 256
#define MAX_BAYES_ROWS 100000

/* No array is longer than this, which keeps every index within an int. */
#define MAX_ENTRIES 5e7

SplitRoom larger_room(SplitRoom a, SplitRoom b) {
  return (SplitRoom){a.rows > b.rows ? a.rows : b.rows, fmax(a.points, b.points),
                     fmax(a.lines, b.lines), fmax(a.outcomes, b.outcomes),
                     fmax(a.all_outcomes, b.all_outcomes)};
}

static double tuple_count(const Problem *problem, const Pairing *pairing) {
  return pow(pairing_most_rows(pairing) + 1, problem->attributes);
}

static SplitWork work_on(const Problem *problem, int rows, int axes) {
  return split_work(rows, plus_share(problem), axes, ARENA_NEW(problem->arena, double, rows + 1));
}

BayesRoute bayes_route(const Problem *problem, const Pairing *pairing, SplitRoom *room) {
  if (problem->cells > MAX_BAYES_CELLS || pairing_most_rows(pairing) > MAX_BAYES_ROWS ||
      tuple_count(problem, pairing) > MAX_ENTRIES) {
    return BAYES_OUT_OF_REACH;
  }
  const int own[2] = {pairing_own_rows(pairing, 0), pairing_own_rows(pairing, 1)};
  BayesRoute route = BAYES_SAME_ROWS;
  if (pairing->shared == 0 && pairing->crossed[0] && pairing->crossed[1]) {
    route = BAYES_SEPARATE_ROWS;
    *room = larger_room(work_on(problem, own[0], problem->attributes).room,
                        work_on(problem, own[1], problem->attributes).room);
  } else if (own[0] == 0 && own[1] == 0) {
    *room = work_on(problem, pairing->shared, view_axes(problem, 0)).room;
  } else {
    return BAYES_OUT_OF_REACH;
  }
  return fmax(room->points, room->all_outcomes) <= MAX_ENTRIES ? route : BAYES_OUT_OF_REACH;
}

/* The cost of one view, with so many passes of each kind over its outcomes. */
static Cost view_cost(const SplitWork *work, int axes, double rankings, double sweeps) {
  const double growing =
      pow(2, axes - 1) * (0.3 * work->points + 8 * work->lines) + 4 * work->outcomes;
  return (Cost){.steps =
                    growing + (4 * rankings + 11 * sweeps) * work->outcomes + 300 * work->splits,
                .thread_bytes = 10 * work->outcomes + 20 * work->room.points +
                                44 * work->room.lines + 76 * work->room.outcomes};
}

static void add_cost(Cost *total, Cost cost, int times) {
  total->steps += times * cost.steps;
  total->thread_bytes = fmax(total->thread_bytes, cost.thread_bytes);
}

/* The share of the outcomes that pooling leaves. Not every reordering of the counts is likely, so
 * it is more than one over their number. */
static double pooled_share(const Problem *problem, const View *view) {
  int alike[2] = {0, 0};
  double orders = 1;
  for (int j = 0; j < problem->attributes; j++) {
    if (view_levels(problem, view->matching, j) == 2) {
      orders *= ++alike[view->matching >> j & 1];
    }
  }
  return pow(orders, -0.7);
}

static Cost same_rows_cost(const Problem *problem, const Pairing *pairing, const KeySet *views) {
  const int queries[2] = {1 + pairing->crossed[1], 1 + pairing->crossed[0]};
  const int orders = pairing_is_symmetric(pairing) ? 1 : 2;
  Cost total = {0};
  for (int axes = problem->attributes; axes <= view_axes(problem, 0); axes++) {
    const SplitWork work = work_on(problem, pairing->shared, axes);
    for (int i = 0; i < views->count; i++) {
      const View *view = key_set_key(views, i);
      if (view_axes(problem, view->matching) == axes) {
        const double passes = orders * pooled_share(problem, view);
        add_cost(&total,
                 view_cost(&work, axes, passes * (queries[0] + queries[1]),
                           passes * queries[0] * queries[1]),
                 1);
      }
    }
  }
  return total;
}

static Cost separate_rows_cost(const Problem *problem, const Pairing *pairing, int views) {
  const double queries = 2 * pow(2, problem->attributes);
  Cost total = {.steps = 20.0 * problem->attributes * problem->cells * problem->cells};
  for (int side = pairing_is_symmetric(pairing); side < 2; side++) {
    const SplitWork work = work_on(problem, pairing_own_rows(pairing, side), problem->attributes);
    add_cost(&total, view_cost(&work, problem->attributes, queries, 0), views);
  }
  return total;
}

static Cost pairing_cost(const Problem *problem, const CellPairs *pairs, const Pairing *pairing,
                         double most_steps, KeySet *views) {
  SplitRoom room;
  const BayesRoute route = bayes_route(problem, pairing, &room);
  if (route == BAYES_SEPARATE_ROWS) {
    return separate_rows_cost(problem, pairing, pairs->leaders);
  }
  /* Listing the views is part of pricing them, so it may take only a small part of the budget. */
  const double listing = 10.0 * problem->attributes * pairs->leaders * pow(problem->cells, 2);
  if (route == BAYES_OUT_OF_REACH || listing > fmin(1e9, most_steps / 50)) {
    return (Cost){.steps = INFINITY};
  }
  if (views->count == 0) {
    *views = pair_views(problem, pairs);
  }
  Cost cost = same_rows_cost(problem, pairing, views);
  cost.setup = listing;
  cost.bytes = views->count * (double)views->key_bytes;
  return cost;
}

void naive_bayes_product_costs(const Problem *problem, Pairings pairings, double most_steps,
                               Cost *cost) {
  const CellPairs pairs =
      problem->cells <= MAX_BAYES_CELLS ? cell_pairs_create(problem) : (CellPairs){0};
  KeySet views = {0};
  for (int i = 0; i < pairings.count && !should_stop(problem->threads->monitor, 100000); i++) {
    const Pairing *pairing = &pairings.pairing[i];
    const double products =
        binomial_coefficient(pairing_most_rows(pairing) + problem->attributes, problem->attributes);
    cost[i] = pairing_cost(problem, &pairs, pairing, most_steps, &views);
    cost[i].setup += 30 * tuple_count(problem, pairing) + 150 * products;
    cost[i].bytes += 4 * tuple_count(problem, pairing) + 40 * products;
    cost[i].thread_bytes += 40 * products;
  }
}
