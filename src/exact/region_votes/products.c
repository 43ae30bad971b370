/* Second moments for majority, histogram and random tree. The walks of two terms form one walk in
 * the plane, whose characteristic function is a product over the rows. Summing it against the
 * Fourier coefficients of both votes gives the expected product of the two terms. */

#include "terms.h"

#include "../../core/simd.h"
#include "../exact.h"
#include "walk.h"

#include <math.h>

/* One model's terms that do not vanish. */
typedef struct {
  int count;
  const VoteTerm **term;
  Axis *axis;
  int widest;
} ModelTerms;

/* One thread's arrays, each as long as the second side's widest axis. The parts of a number are
 * kept apart so that the powers are taken in vector registers. */
typedef struct {
  Complex *across; /* the second term's coefficients, times the first term's test row */
  int *kept;
  double *base_re;
  double *base_im;
  double *power_re;
  double *power_im;
} Work;

typedef struct {
  const Problem *problem;
  const VoteTerms *terms;
  const Pairing *pairing;
  ModelTerms side[2];
  bool symmetric;
  double faint; /* a squared modulus whose power over the shared rows is negligible */
  Work *work;
} TermPairs;

/* Where a row that trains both models can fall. */
typedef struct {
  Mass both;
  Mass only[2];
  double killed;
} SharedRow;

static Walk term_walk(const VoteTerms *terms, const VoteTerm *term, int rows) {
  const Mass empty = region_mass(&terms->regions, term->empty);
  const Mass voters = region_mass(&terms->regions, term->voters);
  return (Walk){mass_without(voters, empty), mass_total(empty), rows};
}

static Mass common_mass(const Regions *regions, int a, int b) {
  return region_mass(regions, region_meet(regions, a, b));
}

/* The part of a region in which a row moves a term's walk. */
static Mass stepping_mass(const Regions *regions, const VoteTerm *term, int region) {
  return mass_without(common_mass(regions, term->voters, region),
                      common_mass(regions, term->empty, region));
}

static SharedRow shared_row(const Regions *regions, const VoteTerm *a, const VoteTerm *b) {
  const Mass a_in_b = stepping_mass(regions, a, b->voters);
  const Mass b_in_a = stepping_mass(regions, b, a->voters);
  return (SharedRow){
      .both = mass_without(a_in_b, stepping_mass(regions, a, b->empty)),
      .only = {mass_without(stepping_mass(regions, a, a->voters), a_in_b),
               mass_without(stepping_mass(regions, b, b->voters), b_in_a)},
      .killed = mass_total(region_mass(regions, a->empty)) +
                mass_total(region_mass(regions, b->empty)) -
                mass_total(common_mass(regions, a->empty, b->empty)),
  };
}

/* A test row adds its label where its term votes. If it trains the other model, it also moves or
 * kills the other term's walk. */
typedef struct {
  double margin; /* where it does not kill */
  Mass step;
} TestRow;

static TestRow test_row(const Regions *regions, const VoteTerm *own, const VoteTerm *other,
                        bool crossed) {
  const Mass target = region_mass(regions, own->target);
  if (!crossed) {
    return (TestRow){mass_margin(target), {0, 0}};
  }
  return (TestRow){mass_margin(target) -
                       mass_margin(common_mass(regions, own->target, other->empty)),
                   stepping_mass(regions, other, own->target)};
}

static bool never_counts(TestRow row) {
  return row.margin == 0 && mass_total(row.step) == 0;
}

static Complex with_test_row(const Axis *axis, int i, TestRow row) {
  const Complex factor = {row.margin + mass_margin(row.step) * axis->turn[i].re,
                          mass_total(row.step) * axis->turn[i].im};
  return complex_times(axis->coefficient[i], factor);
}

/* Raises the first `count` bases to a power by repeated squaring. Both the bases and the powers are
 * held as their excesses over 1. */
static void raise_all(const Work *work, int count, int exponent) {
  double *re = work->power_re;
  double *im = work->power_im;
  int bit = 1;
  while (bit <= exponent / 2) {
    bit *= 2;
  }
  for (int i = 0; i < count; i++) {
    re[i] = exponent > 0 ? work->base_re[i] : 0;
    im[i] = exponent > 0 ? work->base_im[i] : 0;
  }
  for (bit /= 2; bit > 0; bit /= 2) {
    for (int pass = 0; pass <= ((exponent & bit) != 0); pass++) {
      const double *by_re = pass == 0 ? re : work->base_re;
      const double *by_im = pass == 0 ? im : work->base_im;
      SIMD()
      for (int i = 0; i < count; i++) {
        const double next_re = re[i] + by_re[i] + (re[i] * by_re[i] - im[i] * by_im[i]);
        const double next_im = im[i] + by_im[i] + (re[i] * by_im[i] + im[i] * by_re[i]);
        re[i] = next_re;
        im[i] = next_im;
      }
    }
  }
}

/* The sum over the second term's frequencies, at one frequency of the first. */
static Complex sum_across(const TermPairs *pairs, const Work *work, const SharedRow *row,
                          Complex turn, const Axis *axis) {
  const Complex alone = step_excess(row->only[0], row->killed, turn);
  int kept = 0;
  for (int i = 0; i < axis->count; i++) {
    const Complex both = step_excess(row->both, 0, excess_times(turn, axis->turn[i]));
    const Complex other = step_excess(row->only[1], 0, axis->turn[i]);
    const Complex excess = {alone.re + both.re + other.re, alone.im + both.im + other.im};
    work->kept[kept] = i;
    work->base_re[kept] = excess.re;
    work->base_im[kept] = excess.im;
    kept += (1 + excess.re) * (1 + excess.re) + excess.im * excess.im >= pairs->faint;
  }
  raise_all(work, kept, pairs->pairing->shared);
  Complex sum = {0, 0};
  for (int i = 0; i < kept; i++) {
    const Complex power = {1 + work->power_re[i], work->power_im[i]};
    const Complex summand = complex_times(power, work->across[work->kept[i]]);
    sum = (Complex){sum.re + summand.re, sum.im + summand.im};
  }
  return sum;
}

static double product_of_terms(const TermPairs *pairs, int thread, int first, int second) {
  const Regions *regions = &pairs->terms->regions;
  const VoteTerm *a = pairs->side[0].term[first];
  const VoteTerm *b = pairs->side[1].term[second];
  const TestRow test_a = test_row(regions, a, b, pairs->pairing->crossed[0]);
  const TestRow test_b = test_row(regions, b, a, pairs->pairing->crossed[1]);
  const SharedRow row = shared_row(regions, a, b);
  if (never_counts(test_a) || never_counts(test_b) ||
      binomial_none(pairs->pairing->shared, row.killed) < NEGLIGIBLE) {
    return 0;
  }
  const Axis *down = &pairs->side[0].axis[first];
  const Axis *across = &pairs->side[1].axis[second];
  const Work *work = &pairs->work[thread];
  for (int i = 0; i < across->count; i++) {
    work->across[i] = with_test_row(across, i, test_a);
  }
  /* The sum is real, so each positive frequency stands for its conjugate too. */
  Monitor *monitor = &pairs->problem->threads->monitor[thread];
  double sum = 0;
  for (int i = down->count / 2; i < down->count; i++) {
    if (should_stop(monitor, 20 * (int64_t)across->count)) {
      break;
    }
    const Complex line = sum_across(pairs, work, &row, down->turn[i], across);
    sum += (i == down->count / 2 ? 1 : 2) * complex_times(line, with_test_row(down, i, test_b)).re;
  }
  return sum;
}

static double weighted_product(void *context, int thread, int64_t pair) {
  const TermPairs *pairs = context;
  const int first = (int)(pair / pairs->side[1].count);
  const int second = (int)(pair % pairs->side[1].count);
  if (pairs->symmetric && second > first) {
    return 0;
  }
  const VoteTerms *terms = pairs->terms;
  const VoteTerm *a = pairs->side[0].term[first];
  const VoteTerm *b = pairs->side[1].term[second];
  const double chance = pairs->pairing->one_fit ? term_joint_chance(terms, a, b)
                                                : term_chance(terms, a) * term_chance(terms, b);
  const double weight = chance * a->sign * b->sign * (pairs->symmetric && second < first ? 2 : 1);
  return weight == 0 ? 0 : weight * product_of_terms(pairs, thread, first, second);
}

static ModelTerms create_side(const Problem *problem, const VoteTerms *terms, int rows,
                              int own_rows) {
  ModelTerms side = {0, ARENA_NEW(problem->arena, const VoteTerm *, terms->count),
                     ARENA_NEW(problem->arena, Axis, terms->count), 0};
  for (int i = 0; i < terms->count; i++) {
    const Axis axis = walk_axis(term_walk(terms, &terms->term[i], rows), problem->tie, own_rows,
                                problem->arena, &problem->threads->monitor[0]);
    if (axis.count > 0) {
      side.term[side.count] = &terms->term[i];
      side.axis[side.count++] = axis;
      side.widest = axis.count > side.widest ? axis.count : side.widest;
    }
  }
  return side;
}

static Work *create_work(const Problem *problem, int length) {
  Arena *arena = problem->arena;
  Work *work = ARENA_NEW(arena, Work, problem->threads->count);
  for (int thread = 0; thread < problem->threads->count; thread++) {
    work[thread] = (Work){ARENA_NEW(arena, Complex, length), ARENA_NEW(arena, int, length),
                          ARENA_NEW(arena, double, length),  ARENA_NEW(arena, double, length),
                          ARENA_NEW(arena, double, length),  ARENA_NEW(arena, double, length)};
  }
  return work;
}

double expected_product(const Problem *problem, const VoteTerms *terms, const Pairing *pairing) {
  TermPairs pairs = {
      .problem = problem,
      .terms = terms,
      .pairing = pairing,
      .symmetric = pairing_is_symmetric(pairing),
      .faint = pairing->shared > 0 ? pow(NEGLIGIBLE, 2.0 / pairing->shared) : 0,
  };
  for (int side = 0; side < 2; side++) {
    pairs.side[side] =
        create_side(problem, terms, pairing->rows[side], pairing_own_rows(pairing, side));
  }
  pairs.work = create_work(problem, pairs.side[1].widest);
  const int64_t count = (int64_t)pairs.side[0].count * pairs.side[1].count;
  return sum_on_threads(problem->threads, problem->arena, count, weighted_product, &pairs);
}

Spectrum spectrum_size(const Problem *problem, const VoteTerms *terms, int rows) {
  Spectrum size = {0, 0};
  for (int i = 0; i < terms->count; i++) {
    const int count = walk_frequencies(term_walk(terms, &terms->term[i], rows), problem->tie);
    size.terms += count > 0;
    size.frequencies += count;
  }
  return size;
}
