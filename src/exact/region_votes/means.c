/* Means for the learners that let the rows of one region vote: majority, histogram and random
 * tree. A tree gives a cell the vote of the deepest node on its path that has any rows. */

#include "../binomial.h"
#include "../exact.h"
#include "regions.h"

typedef struct {
  const Problem *problem;
  int rows;
  double empty_vote; /* of a region with no rows; 0 where its parent votes in its place */
  double **pmf;
  Regions regions;
  double *path_chance; /* by the depth of the node that votes */
} Votes;

/* The expected vote of the rows that fall in a region. With m of them and class share q, the sign
 * of their sum has the mean (2q - 1) times the sum of C(2j, j) (q (1 - q))^j over 2j < m, and the
 * next term of that series is the chance of a tie. */
static double expected_vote(const Votes *votes, int thread, Mass region, double chance,
                            double cutoff) {
  double *pmf = votes->pmf[thread];
  const Span bulk = binomial_bulk(votes->rows, chance, cutoff, pmf);
  const double share = mass_share(region);
  const double spread = 4 * share * (1 - share);
  double series = 0;
  double term = 1;
  double decided = 0;
  double tied = 0;
  for (int odd = 1; odd <= bulk.last; odd += 2) {
    series += term;
    term = term < NEGLIGIBLE * NEGLIGIBLE ? 0 : term * (spread * odd / (odd + 1));
    const double at_odd = odd >= bulk.first ? pmf[odd] : 0;
    const double at_even = odd + 1 >= bulk.first && odd < bulk.last ? pmf[odd + 1] : 0;
    decided += (at_odd + at_even) * series;
    tied += at_even * term;
  }
  should_stop(&votes->problem->threads->monitor[thread], 5 * (int64_t)bulk.last);
  const double empty = bulk.first == 0 ? pmf[0] : 0;
  return (2 * share - 1) * decided + votes->problem->tie * tied + votes->empty_vote * empty;
}

static double own_agreement(const Votes *votes, int thread, Mass cell) {
  const double margin = mass_margin(cell);
  return margin == 0 ? 0
                     : margin * expected_vote(votes, thread, cell, mass_total(cell), NEGLIGIBLE);
}

static double cell_agreement(void *context, int thread, int64_t cell) {
  const Votes *votes = context;
  return own_agreement(votes, thread, votes->problem->mass[cell]);
}

/* What a node earns by being empty, and so taking the vote of whichever parent it has. */
static double inherited_agreement(const Votes *votes, int thread, int node, int depth) {
  const Regions *regions = &votes->regions;
  const Mass mass = regions->mass[node];
  const double empty = binomial_none(votes->rows, mass_total(mass));
  if (empty < NEGLIGIBLE || mass_margin(mass) == 0) {
    return 0;
  }
  double vote = 0;
  for (int j = 0; j < regions->attributes; j++) {
    const int parent = region_parent(regions, node, j);
    if (parent != node) {
      const Mass siblings = mass_without(regions->mass[parent], mass);
      const double chance = mass_total(siblings) / (1 - mass_total(mass));
      vote += expected_vote(votes, thread, siblings, chance, NEGLIGIBLE / empty);
    }
  }
  return votes->path_chance[depth - 1] * mass_margin(mass) * empty * vote;
}

static double node_agreement(void *context, int thread, int64_t index) {
  const Votes *votes = context;
  const int node = (int)index;
  const int depth = region_depth(&votes->regions, node);
  const bool is_leaf = depth == votes->regions.attributes;
  return (is_leaf ? own_agreement(votes, thread, votes->regions.mass[node]) : 0) +
         (depth > 0 ? inherited_agreement(votes, thread, node, depth) : 0);
}

static void sum_at_each_size(Votes *votes, int count, Summand summand, Sizes sizes, double *mean) {
  const Problem *problem = votes->problem;
  const size_t most_rows = (size_t)sizes.rows[sizes.count - 1];
  votes->pmf = doubles_by_thread(problem->threads, problem->arena, most_rows + 1);
  for (int i = 0; i < sizes.count; i++) {
    votes->rows = sizes.rows[i];
    mean[i] = sum_on_threads(problem->threads, problem->arena, count, summand, votes);
  }
}

void histogram_means(const Problem *problem, Sizes sizes, double *mean) {
  Votes votes = {.problem = problem, .empty_vote = problem->tie};
  sum_at_each_size(&votes, problem->cells, cell_agreement, sizes, mean);
}

void random_tree_means(const Problem *problem, Sizes sizes, double *mean) {
  Votes votes = {.problem = problem, .regions = regions_create(problem)};
  votes.path_chance = ARENA_NEW(problem->arena, double, problem->attributes);
  for (int depth = 0; depth < problem->attributes; depth++) {
    votes.path_chance[depth] = path_chance(problem->attributes, depth);
  }
  sum_at_each_size(&votes, votes.regions.count, node_agreement, sizes, mean);
}
