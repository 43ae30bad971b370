/* The mean for nearest neighbours. The cells at one distance from a test cell form a shell. The
 * k-th neighbour lies on some shell; every row inside it votes, and rows drawn from it do too. */

#include "../binomial.h"
#include "../exact.h"

#include <string.h>

typedef struct {
  const Problem *problem;
  const Mass *shell; /* attributes + 1 a cell, by distance */
  int rows;
  int k;
  double **arrays;
} Neighbours;

/* One thread's arrays. All but `pmf` are indexed by a count of at most k rows. */
typedef struct {
  double *inside;  /* the distribution of the rows inside the shell, cut off below k */
  double *through; /* the same, with the shell included */
  double *last;    /* the chance of so many inside and the k-th neighbour on the shell */
  double *power;
  double *votes;
  double *pmf;
} Work;

/* Takes one more attribute into the distances, along one line of cells that differ only in it. */
static void spread_line(Mass *line, size_t step, int levels, int farthest) {
  for (int distance = farthest; distance > 0; distance--) {
    Mass nearer = {0, 0};
    for (int value = 0; value < levels; value++) {
      const Mass *shell = line + (size_t)value * step + distance;
      nearer.minus += shell[-1].minus;
      nearer.plus += shell[-1].plus;
    }
    for (int value = 0; value < levels; value++) {
      Mass *shell = line + (size_t)value * step + distance;
      const Mass others = mass_without(nearer, shell[-1]);
      shell->minus += others.minus;
      shell->plus += others.plus;
    }
  }
}

static const Mass *shell_masses(const Problem *problem) {
  Monitor *monitor = &problem->threads->monitor[0];
  const size_t width = (size_t)problem->attributes + 1;
  Mass *shell = ARENA_NEW(problem->arena, Mass, (size_t)problem->cells * width);
  for (int cell = 0; cell < problem->cells && !should_stop(monitor, 50); cell++) {
    shell[(size_t)cell * width] = problem->mass[cell];
  }
  int stride = 1;
  for (int j = 0; j < problem->attributes; j++) {
    const int levels = problem->levels[j];
    for (int line = 0; line < problem->cells / levels; line++) {
      if (should_stop(monitor, 5 * (int64_t)levels * (j + 1))) {
        return shell;
      }
      const int first = line / stride * stride * levels + line % stride;
      spread_line(shell + (size_t)first * width, (size_t)stride * width, levels, j + 1);
    }
    stride *= levels;
  }
  return shell;
}

/* Writes the binomial distribution below k, and says whether any of it is left. */
static bool distribution_below_k(const Neighbours *knn, double chance, double *pmf,
                                 double *distribution) {
  memset(distribution, 0, (size_t)knn->k * sizeof(double));
  /* With a mean this far above k, Chernoff's bound is below exp(-50). */
  if (knn->rows * chance > 2.0 * knn->k + 100) {
    return false;
  }
  const Span bulk = binomial_bulk(knn->rows, chance, NEGLIGIBLE, pmf);
  for (int count = bulk.first; count <= bulk.last && count < knn->k; count++) {
    distribution[count] = pmf[count];
  }
  return bulk.first < knn->k;
}

/* Turns the distribution of the successes in `trials` trials into that for one trial more. */
static void add_trial(double *distribution, int trials, double chance) {
  distribution[trials + 1] = distribution[trials] * chance;
  for (int count = trials; count > 0; count--) {
    distribution[count] += (distribution[count - 1] - distribution[count]) * chance;
  }
  distribution[0] *= 1 - chance;
}

/* The k-th neighbour is on the shell unless, even with it, there are fewer than k rows. */
static void find_last_shell(const Work *work, int k, double inside_share, Monitor *monitor) {
  memcpy(work->last, work->inside, (size_t)k * sizeof(double));
  work->power[0] = 1;
  for (int total = 0; total < k && !should_stop(monitor, 2 * (int64_t)total); total++) {
    for (int inside = 0; inside <= total; inside++) {
      work->last[inside] -= work->through[total] * work->power[inside];
    }
    add_trial(work->power, total, inside_share);
  }
}

/* Mixes the distributions of the votes for the second class, over the rows inside, by Horner's
 * rule. */
static double shell_vote(const Neighbours *knn, const Work *work, Mass inside, Mass shell,
                         Monitor *monitor) {
  const int k = knn->k;
  work->power[0] = 1;
  work->votes[0] = 0;
  for (int taken = 0; taken < k && !should_stop(monitor, 3 * (int64_t)taken); taken++) {
    for (int plus = 0; plus <= taken; plus++) {
      work->votes[plus] += work->last[taken] * work->power[plus];
    }
    add_trial(work->votes, taken, mass_share(shell));
    add_trial(work->power, taken, mass_share(inside));
  }
  double vote = 0;
  for (int plus = 0; plus <= k; plus++) {
    vote += work->votes[plus] * (2 * plus == k ? knn->problem->tie : 2 * plus > k ? 1 : -1);
  }
  return vote;
}

static double cell_agreement(void *context, int thread, int64_t cell) {
  const Neighbours *knn = context;
  const int farthest = knn->problem->attributes;
  const Mass *shell = knn->shell + cell * (farthest + 1);
  if (mass_margin(shell[0]) == 0) {
    return 0;
  }
  Monitor *monitor = &knn->problem->threads->monitor[thread];
  const size_t width = (size_t)knn->k + 1;
  double *at = knn->arrays[thread];
  const Work work = {
      at, at + width, at + 2 * width, at + 3 * width, at + 4 * width, at + 5 * width};

  Mass inside = {0, 0};
  double vote = 0;
  bool short_of_k = distribution_below_k(knn, 0, work.pmf, work.inside);
  for (int distance = 0; distance <= farthest && short_of_k; distance++) {
    const Mass through = {inside.minus + shell[distance].minus, inside.plus + shell[distance].plus};
    const double reached = distance == farthest ? 1 : mass_total(through);
    short_of_k = distribution_below_k(knn, reached, work.pmf, work.through);
    if (mass_total(shell[distance]) > 0) {
      find_last_shell(&work, knn->k, mass_total(inside) / mass_total(through), monitor);
      vote += shell_vote(knn, &work, inside, shell[distance], monitor);
    }
    memcpy(work.inside, work.through, width * sizeof(double));
    inside = through;
  }
  return mass_margin(shell[0]) * vote;
}

void knn_means(const Problem *problem, int k, Sizes sizes, double *mean) {
  const int most_rows = sizes.rows[sizes.count - 1];
  const size_t width = (size_t)(k < most_rows ? k : most_rows) + 1;
  Neighbours knn = {.problem = problem, .shell = shell_masses(problem)};
  knn.arrays =
      doubles_by_thread(problem->threads, problem->arena, 5 * width + (size_t)most_rows + 1);
  for (int i = 0; i < sizes.count; i++) {
    knn.rows = sizes.rows[i];
    knn.k = k < knn.rows ? k : knn.rows;
    mean[i] =
        sum_on_threads(problem->threads, problem->arena, problem->cells, cell_agreement, &knn);
  }
}
