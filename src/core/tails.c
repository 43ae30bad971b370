/* Each tail is a continued fraction from the NIST Digital Library of Mathematical Functions,
 * sections 8.9 and 8.17, taken on the side of the distribution where it converges quickly. */
#include "tails.h"

#include <float.h>
#include <math.h>
#include <stdbool.h>

#define TOLERANCE 1e-14
#define MAX_TERMS 1000000
#define HALF_LOG_TWO_PI 0.91893853320467274178
#define STIRLING_FROM 30

/* Stirling's series, for z > 0. The C library's lgamma() writes to a global, and so is not safe on
 * threads. */
static double log_gamma(double z) {
  double shifted_by = 1;
  while (z < STIRLING_FROM) {
    shifted_by *= z;
    z += 1;
  }
  const double w = 1 / (z * z);
  const double series = (1.0 / 12 - w * (1.0 / 360 - w * (1.0 / 1260 - w / 1680))) / z;
  return (z - 0.5) * log(z) - z + HALF_LOG_TWO_PI + series - log(shifted_by);
}

/* Quantiles come from Newton's method, whose error is about the square of its last step. */
#define LAST_STEP 1e-9
#define MAX_STEPS 100

/* Stands in for a denominator of 0. */
#define TINY 1e-300

/* The value of b0 + a1 / (b1 + a2 / (b2 + ...)) so far, by Lentz's method. */
typedef struct {
  double value;
  double numerator_ratio;
  double denominator_ratio;
} Fraction;

static Fraction fraction_start(double b) {
  return (Fraction){b, b, 0};
}

static double away_from_zero(double x) {
  return fabs(x) < TINY ? TINY : x;
}

/* Adds a term, and says whether that still changed the value. */
static bool fraction_extend(Fraction *fraction, double a, double b) {
  fraction->numerator_ratio = away_from_zero(b + a / fraction->numerator_ratio);
  fraction->denominator_ratio = 1 / away_from_zero(b + a * fraction->denominator_ratio);
  const double factor = fraction->numerator_ratio * fraction->denominator_ratio;
  fraction->value *= factor;
  return fabs(factor - 1) > TOLERANCE;
}

static double log_complement(double log_probability) {
  return log1p(-exp(log_probability));
}

static double gamma_log_kernel(double x, double shape) {
  return shape * log(x) - x - log_gamma(shape);
}

static double gamma_log_lower(double x, double shape) {
  double term = 1 / shape;
  double sum = term;
  for (int k = 1; k < MAX_TERMS && term > sum * TOLERANCE; k++) {
    term *= x / (shape + k);
    sum += term;
  }
  return gamma_log_kernel(x, shape) + log(sum);
}

static double gamma_log_upper(double x, double shape) {
  Fraction fraction = fraction_start(x + 1 - shape);
  int k = 1;
  while (k < MAX_TERMS && fraction_extend(&fraction, k * (shape - k), x + 2 * k + 1 - shape)) {
    k++;
  }
  return gamma_log_kernel(x, shape) - log(fraction.value);
}

double chi_square_log_tail(double statistic, double freedom) {
  const double x = statistic / 2;
  const double shape = freedom / 2;
  if (x <= 0) {
    return 0;
  }
  return x > shape + 1 ? gamma_log_upper(x, shape) : log_complement(gamma_log_lower(x, shape));
}

/* The log tail is concave in the root of the statistic, so Newton's method cannot go astray. */
double chi_square_critical(double alpha, double freedom) {
  if (alpha <= 0 || alpha >= 1) {
    return alpha <= 0 ? INFINITY : 0;
  }
  double root = sqrt(freedom);
  double step = INFINITY;
  for (int i = 0; i < MAX_STEPS && fabs(step) > LAST_STEP * root; i++) {
    const double log_tail = chi_square_log_tail(root * root, freedom);
    const double hazard = 2 / root * exp(gamma_log_kernel(root * root / 2, freedom / 2) - log_tail);
    step = (log_tail - log(alpha)) / hazard;
    root += step;
  }
  return root * root;
}

static double beta_log_kernel(double x, double rest, double a, double b) {
  return a * log(x) + b * log(rest) - (log_gamma(a) + log_gamma(b) - log_gamma(a + b));
}

/* `rest` is 1 - x, without the loss of digits. */
static double beta_log_fraction(double x, double rest, double a, double b) {
  Fraction fraction = fraction_start(1);
  bool changed = true;
  for (int k = 0; k < MAX_TERMS && changed; k++) {
    const double odd = -(a + k) * (a + b + k) / ((a + 2 * k) * (a + 2 * k + 1));
    const double even = (k + 1) * (b - k - 1) / ((a + 2 * k + 1) * (a + 2 * k + 2));
    changed = fraction_extend(&fraction, odd * x, 1);
    changed |= fraction_extend(&fraction, even * x, 1);
  }
  return beta_log_kernel(x, rest, a, b) - log(a * fraction.value);
}

static double beta_log_lower(double x, double rest, double a, double b) {
  return x < (a + 1) / (a + b + 2) ? beta_log_fraction(x, rest, a, b)
                                   : log_complement(beta_log_fraction(rest, x, b, a));
}

double f_log_tail(double statistic, double freedom, double residual_freedom) {
  const double odds = statistic * (freedom / residual_freedom);
  if (odds <= 0 || isinf(odds)) {
    return odds <= 0 ? 0 : -INFINITY;
  }
  return beta_log_lower(1 / (1 + odds), odds / (1 + odds), residual_freedom / 2, freedom / 2);
}

/* A quantile of a beta distribution, whose log tail is concave in the log of the chance. */
double binomial_lower_limit(double successes, double trials, double alpha) {
  const double failures = trials - successes;
  double chance = successes / (trials + 1);
  double step = INFINITY;
  for (int i = 0; i < MAX_STEPS && fabs(step) > LAST_STEP && chance > DBL_MIN; i++) {
    const double rest = 1 - chance;
    const double log_tail = beta_log_lower(chance, rest, successes, failures + 1);
    const double slope =
        exp(beta_log_kernel(chance, rest, successes, failures + 1) - log_tail) / rest;
    step = (log(alpha) - log_tail) / slope;
    chance *= exp(step);
  }
  return chance;
}
