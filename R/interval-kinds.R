# The kinds of interval, and which of them suit which metrics.

#' The record of a kind of interval
#'
#' @param settings Names of the arguments that it reads.
#' @param sizes Function of the settings given, the metric's record, the
#'   sample's units and the call. It returns what src/ffi/interval.c reads, and
#'   the most degrees of `freedom` that the standard error can have.
#' @param steadied_by Function of those sizes. It returns, by name, the settings
#'   to raise for less noise from the seed.
#' @param needs_losses Flag: whether it needs a loss for each row.
#' @noRd
new_interval_kind <- function(settings, sizes, steadied_by,
                              needs_losses = FALSE) {
  as.list(environment())
}

interval_kinds <- function() {
  list(
    nested = new_interval_kind(
      c("folds", "repeats"), nested_sizes,
      function(sizes) c(repeats = sizes$rounds),
      needs_losses = TRUE
    ),
    corrected_t = new_interval_kind(
      c("splits", "test_fraction"), corrected_t_sizes,
      function(sizes) c(splits = sizes$splits)
    ),
    conservative_z = new_interval_kind(
      c("splits", "halvings", "test_fraction"), conservative_z_sizes,
      function(sizes) c(splits = sizes$splits, halvings = sizes$rounds - 1)
    ),
    wald = new_interval_kind(
      "folds", wald_sizes, function(sizes) numeric(),
      needs_losses = TRUE
    ),
    bootstrap = new_interval_kind(
      c("times", "splits", "test_fraction"), bootstrap_sizes,
      function(sizes) c(times = sizes$rounds)
    )
  )
}

interval_setting_names <- function(kinds = TRUE) {
  unique(unlist(lapply(interval_kinds()[kinds], `[[`, "settings")))
}

wald_sizes <- function(given, metric, units, call) {
  folds <- min(given$folds %||% 10, units$count)
  list(rounds = 1, folds = folds, pool = 1, freedom = Inf)
}

nested_sizes <- function(given, metric, units, call) {
  count <- units$count
  folds <- min(given$folds %||% min(5, max(3, count %/% 2)), count)
  if (folds < 3 || 2 * folds > count) {
    raise_error(
      c(
        "The nested interval needs at least 3 {.arg folds} of 2 {units$name}
         each, not {folds} folds of {count} {units$name} in all.",
        i = "Change {.arg folds}, or choose another {.arg interval}."
      ),
      "argument", call
    )
  }
  list(rounds = given$repeats %||% 25, folds = folds, pool = 1, freedom = Inf)
}

corrected_t_sizes <- function(given, metric, units, call) {
  splits <- given$splits %||% 100
  tested <- test_rows(units$count, given$test_fraction %||% 0.2)
  pool <- pool_size(metric, splits, tested, units)
  list(
    rounds = ceiling(splits / pool), splits = splits, test_units = tested,
    pool = pool, freedom = splits - 1
  )
}

# How many splits' predictions are measured together. A metric that small test
# sets bias gets enough to test each unit about twice. So does one that needs
# several classes, if under a fifth of stratified test sets would hold them all.
pool_size <- function(metric, splits, tested, units) {
  expected <- metric$class_sizes * tested / units$count
  pools <- metric$pools || prod(pmin(1, expected[expected > 0])) < 0.2
  if (pools) min(splits, ceiling(2 * units$count / tested)) else 1
}

conservative_z_sizes <- function(given, metric, units, call) {
  tested <- test_rows(units$count, given$test_fraction %||% 0.1)
  if (tested >= units$count %/% 2) {
    raise_error(
      c(
        "The conservative z interval cannot test on {tested} within half of
         {units$count} {units$name}.",
        i = "Lower {.arg test_fraction}, or choose another {.arg interval}."
      ),
      "argument", call
    )
  }
  splits <- given$splits %||% 15
  list(
    rounds = 1 + (given$halvings %||% 10), # the first finds the centre
    test_units = tested, splits = splits,
    pool = pool_size(metric, splits, tested, units), freedom = Inf
  )
}

bootstrap_sizes <- function(given, metric, units, call) {
  times <- given$times %||% 100
  splits <- given$splits %||% 20
  tested <- test_rows(units$count, given$test_fraction %||% 0.1)
  trained <- weighted_training_size(units$count, units$count - tested)
  pool <- pool_size(metric, splits, tested, units)
  list(
    rounds = times, splits = splits, pool = pool,
    centre_splits = ceiling(max(splits / 5, pool / 2)),
    test_units = tested, weighted_test_units = units$count - trained,
    freedom = times - 1
  )
}

# The centre's splits train on `m` of the `n` units. A resample holds only about
# 63.2% of the distinct units, so its splits set aside more than `m` for
# training. The size chosen balances that shortfall against smaller test sets.
weighted_training_size <- function(n, m) {
  a <- seq_len(max(1, floor(0.95 * n)))
  which.min((m / (0.632 * a) - 1)^2 + 0.368 * ((n - m) / (n - a) - 1)^2)
}

suitable_intervals <- function(metric) {
  suits <- function(kind) metric$is_mean || !kind$needs_losses
  names(Filter(suits, interval_kinds()))
}

check_interval_suits <- function(kind, metric, call) {
  suitable <- suitable_intervals(metric)
  if (!kind %in% suitable) {
    raise_error(
      c(
        "The {.arg interval} {.val {kind}} needs a loss for each row, and
         {.val {metric$label}} is not a mean over rows.",
        i = "Use {.or {.val {suitable}}}, or leave {.arg interval} out."
      ),
      "argument", call
    )
  }
}

# Whether the corrected t interval would be too narrow on stratified splits.
# They all have the same class shares, so their scores hide the uncertainty in
# those shares. For a mean over rows, the rows' losses restore it.
strata_hide_spread <- function(metric) {
  !metric$is_mean && !metric$ignores_shares
}

default_interval <- function(metric, stratify = NULL, comparing = FALSE) {
  if (isTRUE(stratify) && strata_hide_spread(metric)) {
    "bootstrap"
  } else if (metric$is_misclassification && !comparing) {
    "nested"
  } else {
    "corrected_t"
  }
}
