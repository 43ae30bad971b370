/* Second moments for naive Bayes, where the two models share all of their rows or none. */

#include "../exact.h"
#include "ranks.h"
#include "splits.h"

/* One thread's workspace. */
typedef struct {
  ClassSplits *splits;
  Ranker *ranker;
  Sweep *sweep;
  Tiers first;
  Tiers second[2];
} Workspace;

typedef struct {
  const Problem *problem;
  CellPairs pairs;
  CountProducts products;
  Workspace *workspace; /* by thread */
  const Pairing *pairing;
  KeySet views; /* of pairs of cells; listed when first needed */
} Bayes;

/* The ways in which the other side's test row can enter one side's vote. */
typedef struct {
  int count;
  VoteQuery query[2];
  double weight[2]; /* its chance times its label */
} VoteQueries;

static VoteQueries side_queries(const Bayes *bayes, const View *view, int side, bool has_test) {
  const FixedMass *other = view->cell[1 - side];
  VoteQueries queries = {0};
  if (!has_test) {
    const double margin = from_fixed(other[1] - other[0]);
    return (VoteQueries){margin != 0, {{side, NO_EXTRA_ROW, 0}}, {margin}};
  }
  for (int label = 0; label < 2; label++) {
    if (other[label] > 0) {
      queries.query[queries.count] =
          (VoteQuery){side, label, tuple_offset(view->matching, bayes->products.base)};
      queries.weight[queries.count++] = (2 * label - 1) * from_fixed(other[label]);
    }
  }
  return queries;
}

static double product_given_split(Workspace *work, const ClassSplit *split,
                                  const VoteQueries *first, const VoteQueries *second) {
  if (first->count == 0 || second->count == 0) {
    return 0;
  }
  for (int j = 0; j < second->count; j++) {
    find_tiers(work->ranker, split, second->query[j], &work->second[j]);
  }
  double total = 0;
  for (int i = 0; i < first->count; i++) {
    find_tiers(work->ranker, split, first->query[i], &work->first);
    sweep_start(work->sweep, split, &work->first);
    for (int j = 0; j < second->count; j++) {
      total += first->weight[i] * second->weight[j] * sweep_votes(work->sweep, &work->second[j]);
    }
  }
  return total;
}

static double weighted_view(void *context, int thread, int64_t index) {
  const Bayes *bayes = context;
  const View *view = key_set_key(&bayes->views, index);
  const bool *crossed = bayes->pairing->crossed;
  const int orders = pairing_is_symmetric(bayes->pairing) ? 1 : 2;
  /* Each first query needs a sort, so the model with fewer queries goes first. */
  VoteQueries queries[2][2];
  for (int side = 0; side < orders; side++) {
    queries[side][0] = side_queries(bayes, view, side, crossed[0] && crossed[1]);
    queries[side][1] = side_queries(bayes, view, 1 - side, crossed[0] || crossed[1]);
  }
  Workspace *work = &bayes->workspace[thread];
  double total = 0;
  class_splits_start(work->splits, view, bayes->pairing->shared, true);
  for (ClassSplit split; class_splits_next(work->splits, &split);) {
    for (int side = 0; side < orders; side++) {
      total +=
          split.chance * product_given_split(work, &split, &queries[side][0], &queries[side][1]);
    }
  }
  return total * bayes->views.weight[index] / orders;
}

static double same_rows_product(Bayes *bayes, const Pairing *pairing) {
  const Problem *problem = bayes->problem;
  if (bayes->views.count == 0) {
    bayes->views = pair_views(problem, &bayes->pairs);
  }
  bayes->pairing = pairing;
  return sum_on_threads(problem->threads, problem->arena, bayes->views.count, weighted_view, bayes);
}

/* The expected votes of a model with one given row and some drawn ones. */
typedef struct {
  const Bayes *bayes;
  const KeySet *views;
  int drawn;
  double (*vote)[2]; /* by view, the set on which the given row matches, and its class */
} GivenRow;

static void vote_in_view(void *context, int thread, int64_t index) {
  const GivenRow *given = context;
  const CountProducts *products = &given->bayes->products;
  const Workspace *work = &given->bayes->workspace[thread];
  double(*vote)[2] = given->vote + (index << products->attributes);
  class_splits_start(work->splits, key_set_key(given->views, index), given->drawn, false);
  for (ClassSplit split; class_splits_next(work->splits, &split);) {
    for (int set = 0; set < 1 << products->attributes; set++) {
      for (int label = 0; label < 2; label++) {
        const VoteQuery query = {0, label, tuple_offset(set, products->base)};
        vote[set][label] += split.chance * (2 * win_chance(work->ranker, &split, query) - 1);
      }
    }
  }
}

static GivenRow votes_given_row(const Bayes *bayes, const KeySet *views, int drawn) {
  const Problem *problem = bayes->problem;
  GivenRow given = {bayes, views, drawn, NULL};
  given.vote =
      arena_alloc(problem->arena, (size_t)views->count << problem->attributes, sizeof *given.vote);
  threads_run(problem->threads, views->count, vote_in_view, &given);
  return given;
}

/* Given both test rows, the two votes are independent. */
static double separate_rows_product(const Bayes *bayes, const Pairing *pairing) {
  const Problem *problem = bayes->problem;
  int *view_of_leader = ARENA_NEW(problem->arena, int, problem->cells);
  const KeySet views = single_views(problem, &bayes->pairs, view_of_leader);
  const GivenRow first = votes_given_row(bayes, &views, pairing_own_rows(pairing, 0));
  const GivenRow second = pairing_is_symmetric(pairing)
                              ? first
                              : votes_given_row(bayes, &views, pairing_own_rows(pairing, 1));
  const GivenRow given[2] = {first, second};
  double total = 0;
  for (int i = 0; i < problem->cells * problem->cells; i++) {
    const int cell[2] = {i / problem->cells, i % problem->cells};
    const int set = matching_set(problem, cell[0], cell[1]);
    double product = 1;
    for (int side = 0; side < 2; side++) {
      const int view = view_of_leader[bayes->pairs.leader[cell[side]]];
      const double *vote = given[side].vote[(view << problem->attributes) + set];
      const FixedMass *other = bayes->pairs.mass[cell[1 - side]];
      product *= from_fixed(other[1]) * vote[1] - from_fixed(other[0]) * vote[0];
    }
    total += product;
  }
  return total;
}

static Tiers tiers_create(Arena *arena, int outcomes) {
  return (Tiers){.tier = {ARENA_NEW(arena, int, outcomes), ARENA_NEW(arena, int, outcomes)}};
}

static Workspace *create_workspaces(const Bayes *bayes, double laplace, SplitRoom room) {
  const Problem *problem = bayes->problem;
  Arena *arena = problem->arena;
  const int outcomes = (int)room.outcomes;
  Workspace *workspace = ARENA_NEW(arena, Workspace, problem->threads->count);
  for (int thread = 0; thread < problem->threads->count; thread++) {
    Monitor *monitor = &problem->threads->monitor[thread];
    workspace[thread] = (Workspace){
        class_splits_create(problem, bayes->products.base, room, monitor),
        ranker_create(problem, &bayes->products, laplace, monitor),
        sweep_create(problem, outcomes, 2 * bayes->products.count),
        tiers_create(arena, outcomes),
        {tiers_create(arena, outcomes), tiers_create(arena, outcomes)},
    };
  }
  return workspace;
}

bool naive_bayes_products(const Problem *problem, double laplace, Pairings pairings,
                          double *product) {
  BayesRoute *route = ARENA_NEW(problem->arena, BayesRoute, pairings.count);
  SplitRoom room = {0};
  int most_rows = 0;
  for (int i = 0; i < pairings.count; i++) {
    SplitRoom needed;
    route[i] = bayes_route(problem, &pairings.pairing[i], &needed);
    if (route[i] == BAYES_OUT_OF_REACH) {
      return false;
    }
    room = larger_room(room, needed);
    const int rows = pairing_most_rows(&pairings.pairing[i]);
    most_rows = rows > most_rows ? rows : most_rows;
  }
  Bayes bayes = {.problem = problem,
                 .pairs = cell_pairs_create(problem),
                 .products = products_create(problem, most_rows, laplace)};
  bayes.workspace = create_workspaces(&bayes, laplace, room);
  for (int i = 0; i < pairings.count && !should_stop(problem->threads->monitor, 0); i++) {
    product[i] = route[i] == BAYES_SAME_ROWS ? same_rows_product(&bayes, &pairings.pairing[i])
                                             : separate_rows_product(&bayes, &pairings.pairing[i]);
  }
  return true;
}
