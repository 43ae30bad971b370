#include "interval_ends.h"

#include "interval_counts.h"

/* The share of a sample that a large bootstrap resample leaves out. */
#define OUT_OF_BAG_SHARE 0.368

/* An estimate, with its standard error and that error's degrees of freedom. */
typedef struct {
  double estimate;
  double standard_error;
  double freedom;
  double basis; /* the mean of the values that the error came from, which smaller fits can shift */
} Centre;

/* Unlike fmin() and fmax(), this keeps a NaN. */
static double clamp(double value, double low, double high) {
  return value < low ? low : value > high ? high : value;
}

static Centre wald(const IntervalMethod *method, const Tally *tally) {
  const double mean = sums_mean(tally->centre);
  return (Centre){mean, sqrt(sums_variance(tally->centre) / method->units), INFINITY, mean};
}

/* Nadeau and Bengio (2003). Stratified splits hide how the class shares vary between samples, so
 * with them a score's variance is taken to be at least that of a mean of independent losses. */
static Centre corrected_t(const IntervalMethod *method, const Tally *tally) {
  const Sums scores = tally->centre;
  const double variance = sums_variance(scores);
  const double overlap = (double)method->test_units / (method->units - method->test_units);
  const double hidden = fmax(0, sums_variance(tally->inner) / method->test_units - variance);
  return (Centre){sums_mean(scores),
                  sqrt(variance * (1 / scores.count + overlap) + hidden * overlap),
                  scores.count - 1, sums_mean(scores)};
}

/* Nadeau and Bengio (2003). */
static Centre conservative_z(const IntervalMethod *method, const Tally *tally) {
  (void)method;
  return (Centre){sums_mean(tally->centre), sqrt(sums_mean(tally->spread)), INFINITY,
                  sums_mean(tally->inner)};
}

/* Bates, Hastie and Tibshirani (2024). */
static Centre nested(const IntervalMethod *method, const Tally *tally) {
  const double folds = method->of_sample.folds;
  const double nested_error = sums_mean(tally->inner);
  const double bias = (1 + (folds - 2) / folds) * (nested_error - sums_mean(tally->centre));
  const double naive = sqrt(sums_variance(tally->inner) / method->units);
  const double root_mse = sqrt((folds - 1) / folds * fmax(0, sums_mean(tally->spread)));
  return (Centre){nested_error - bias, clamp(root_mse, naive, sqrt(folds) * naive), INFINITY,
                  nested_error};
}

/* After Cai and others. The variance is the difference of two noisy variances, so it is kept at
 * least as large as its own standard error. Its degrees of freedom are Satterthwaite's. */
static Centre bootstrap(const IntervalMethod *method, const Tally *tally) {
  const double resamples = tally->spread.count;
  const double total = sums_variance(tally->spread);
  const double within = sums_mean(tally->inner);
  const double doubt =
      sqrt(2 * total * total / (resamples - 1) + sums_variance(tally->inner) / resamples);
  const double between = clamp(total - within, doubt, INFINITY);
  const double trained = 1 - method->of_derived.test_fraction;
  return (Centre){sums_mean(tally->centre), sqrt(between * (1 - OUT_OF_BAG_SHARE * trained)),
                  doubt > 0 ? 2 * (between / doubt) * (between / doubt) : INFINITY,
                  sums_mean(tally->spread)};
}

static double quantile_at(const IntervalMethod *method, double freedom) {
  const double place = fmin(fmax(freedom, 1), method->quantiles) - 1;
  const double below = method->quantile[(int)place];
  return below + (place - floor(place)) * (method->quantile[(int)ceil(place)] - below);
}

/* One end of an interval whose variance shrinks toward the limits, as in Wilson's interval for a
 * proportion. The squared margin is taken to be in proportion to the end's distance from each
 * finite limit, and is `margin` squared at the basis. A small margin gives about the same end as a
 * logit or log scale would, and a large one does not explode as it would on those scales. */
static double wilson_end(const Target *target, Centre centre, double margin) {
  const double above = centre.basis - target->lowest;
  const double below = target->highest - centre.basis;
  const double over_above = margin / above; /* 0 if there is no limit */
  const double over_below = margin / below;
  const double share_above = 1 + (centre.estimate - centre.basis) / above;
  const double share_below = 1 - (centre.estimate - centre.basis) / below;
  const double lean = (over_above * share_below - over_below * share_above) / 2;
  const double square = 1 + over_above * over_below;
  const double root = hypot(lean, sqrt(fmax(0, square * share_above * share_below)));
  return centre.estimate + margin * (lean + root) / square;
}

static double end_at(const Target *target, Centre centre, double margin) {
  const bool inside = target->lowest < centre.basis && centre.basis < target->highest;
  return target->wilson && inside ? wilson_end(target, centre, margin) : centre.estimate + margin;
}

Interval interval_from_tally(const IntervalMethod *method, const Target *target, const Tally *tally,
                             const Tallies *all) {
  static Centre (*const centre_of[])(const IntervalMethod *, const Tally *) = {
      [WALD] = wald,     [CORRECTED_T] = corrected_t, [CONSERVATIVE_Z] = conservative_z,
      [NESTED] = nested, [BOOTSTRAP] = bootstrap,
  };
  Centre centre = centre_of[method->kind](method, tally);
  centre.estimate = clamp(centre.estimate, target->lowest, target->highest);
  const double freedom =
      target->limited_by_events ? fmin(centre.freedom, count_events(all) - 1) : centre.freedom;
  const double margin = quantile_at(method, freedom) * centre.standard_error;
  const Margins least = least_margins(method, target, tally, all, centre.estimate);
  const double lower =
      clamp(end_at(target, centre, -margin), -INFINITY, centre.estimate - least.below);
  const double upper =
      clamp(end_at(target, centre, margin), centre.estimate + least.above, INFINITY);
  return (Interval){centre.estimate, clamp(lower, target->lowest, target->highest),
                    clamp(upper, target->lowest, target->highest), centre.standard_error};
}

/* The jackknife over the rounds from `first` on, which must be alike. */
static Noise noise_of_rounds(const IntervalMethod *method, const Target *target, const Tally *round,
                             int first, const Tally *total, const Tallies *all) {
  const Interval whole = interval_from_tally(method, target, total, all);
  Sums lower = {0};
  Sums upper = {0};
  for (int r = first; r < method->rounds; r++) {
    Tally rest = *total;
    tally_merge(&rest, &round[r], -1);
    const Interval interval = interval_from_tally(method, target, &rest, all);
    sums_add(&lower, interval.lower - whole.lower);
    sums_add(&upper, interval.upper - whole.upper);
  }
  const double factor = (lower.count - 1) / sqrt(lower.count);
  return (Noise){factor * sqrt(sums_variance(lower)), factor * sqrt(sums_variance(upper))};
}

/* The first round of the conservative z interval finds its centre, and the others its width. */
Noise interval_noise(const IntervalMethod *method, const Target *target, const Tally *round,
                     const Tally *total, const Tallies *all) {
  if (method->kind != CONSERVATIVE_Z) {
    return noise_of_rounds(method, target, round, 0, total, all);
  }
  const Noise of_width = noise_of_rounds(method, target, round, 1, total, all);
  const double shift =
      total->centre.rows * sqrt(sums_variance(total->centre) / total->centre.count);
  Tally moved = *total;
  moved.centre.sum = total->centre.sum + shift;
  const Interval up = interval_from_tally(method, target, &moved, all);
  moved.centre.sum = total->centre.sum - shift;
  const Interval down = interval_from_tally(method, target, &moved, all);
  return (Noise){hypot(of_width.lower, (up.lower - down.lower) / 2),
                 hypot(of_width.upper, (up.upper - down.upper) / 2)};
}
