# Runs a simulation until it has enough replicates, and summarises each of its
# settings. R/sim-moments.R says what a simulation is.

# `known` holds each setting's exact statistics. `as_part` makes the result from
# a list of the `sums`, the kept `pairs`, and the settings that were `capped`:
# stopped at the most replicates allowed, before they were precise enough.
simulate_case <- function(case, simulation, known, request, run, as_part) {
  settings <- length(known)
  consume <- function(state, records, first) {
    state$sums <- add_to_sums(state$sums, records, first)
    if (request$keep) {
      pairs <- simulation$pairs %||% drawn_pairs
      state$pairs <- c(state$pairs, list(pairs(records)))
    }
    state
  }
  # For each setting, the replicates that its precision needs over those done.
  reps_factors <- function(state) {
    relative <- vapply(seq_len(settings), function(setting) {
      relative_error(state$sums, simulation, setting, known[[setting]])
    }, numeric(1))
    (relative / request$precision)^2
  }
  limits <- replicate_limits(request$precision)
  reps <- choose_reps(
    request$reps, case$learner,
    otherwise = if (is.null(simulation$variance)) limits$typical
  )
  schedule <- if (is.null(reps)) {
    precision_schedule(limits, reps_factors)
  } else {
    fixed_schedule(reps)
  }
  job <- new_job(case, simulation$engine_spec, run, simulation$fresh_rows)
  so_far <- function(state, done) if (done >= 2) as_part(state)
  state <- run_job(job, run, list(), consume, schedule, so_far)
  state$capped <- if (is.null(reps)) which(reps_factors(state) > 1)
  as_part(state)
}

# The estimates and true errors that `keep = TRUE` keeps, by default.
drawn_pairs <- function(records) {
  records[c("drawn", "truth"), , ]
}

# How many replicates ----------------------------------------------------------

# The number of replicates if `reps` is NULL and `precision` does not decide it.
default_reps <- 1000L
default_reps_in_r <- 200L

choose_reps <- function(reps, learner, otherwise = NULL) {
  reps %||% if (is_written_in_r(learner)) default_reps_in_r else otherwise
}

# The fewest, typical and most replicates for a variance to have the relative
# standard error `precision`. That of a normal variable needs 2 / precision^2.
replicate_limits <- function(precision) {
  typical <- min(max(whole_bins(2 / precision^2), jackknife_bins), 1e7)
  list(
    fewest = min(typical, default_reps), typical = typical,
    most = min(20 * typical, 1e7)
  )
}

whole_bins <- function(reps) {
  jackknife_bins * ceiling(reps / jackknife_bins - 1e-9)
}

# A schedule for `run_job()` that stops once every setting is precise enough. It
# tests that at fixed counts, so that threads cannot change where it stops.
precision_schedule <- function(limits, reps_factors) {
  function(state, done) {
    if (done == 0) {
      return(list(until = limits$fewest, forecast = limits$typical))
    }
    needed <- min(done * max(reps_factors(state)), limits$most)
    further <- min(whole_bins(1.2 * done), limits$most)
    until <- if (needed > done) further else done
    list(until = until, forecast = max(needed, until))
  }
}

# The relative standard error of the statistic that `precision` is about. If
# that is 0, it counts as precise unless a rare sample could raise it.
relative_error <- function(sums, simulation, setting, known) {
  variance <- summarise_setting(
    sums, simulation, setting, numeric(), simulation$variance, known
  )
  rounding <- rounding_variance(setting_scale(simulation, setting)$unit)
  if (is.na(variance$value)) {
    0
  } else if (variance$value > rounding) {
    variance$error / variance$value
  } else if (variance$allowance > rounding) {
    Inf
  } else {
    0
  }
}

# Statistics and their standard errors -----------------------------------------

# One setting's statistics and their standard errors. The exact values in
# `known` are used in the formulas. Those in `bounds` only limit the allowance
# for rare samples.
summarise_setting <- function(sums, simulation, setting, known, wanted,
                              bounds = known) {
  moments <- setting_moments(sums, setting)
  reps <- moments$count[[1]]
  scale <- setting_scale(simulation, setting)
  evaluate <- function(moments) {
    simulation$formulas(moments, setting, known)[wanted]
  }
  result <- controlled_estimates(moments, evaluate, simulation$control, scale)
  # Even if all the replicates agree, one more could differ in a single row. The
  # standard error allows for that, and so is never 0.
  steps <- simulation$steps(setting)[wanted] * statistic_units(wanted, scale)
  error <- sqrt(result$error^2 + (steps / reps)^2)
  watches <- if (!is.null(simulation$watches)) simulation$watches(setting)
  allowance <- rare_allowance(
    moments, watches, bounds, evaluate, error, scale$unit
  )
  allowed <- pmin(sqrt(error^2 + allowance^2), largest_errors(wanted, scale))
  error <- pmax(error, allowed)

  value <- clamp_statistics(result$value, scale)
  exact <- intersect(wanted, names(known))
  value[exact] <- known[exact]
  error[is.na(value)] <- NA
  error[exact] <- 0
  list(
    value = value, error = error, reps = reps, allowance = allowance,
    deviations = result$deviations
  )
}

setting_scale <- function(simulation, setting) {
  scale_at(simulation$scale %||% error_scale, setting)
}

# Each part of a scale is one number, or one for each setting.
scale_at <- function(scale, settings) {
  lapply(scale, function(part) if (length(part) > 1) part[settings] else part)
}

# As jackknife_estimates(), but with the control variate if it can be used.
controlled_estimates <- function(moments, evaluate, control, scale) {
  plain <- jackknife_estimates(evaluate(moments), moments$count, scale)
  controlled <- if (!is.null(control)) controlled_moments(moments, control)
  if (is.null(controlled)) {
    return(plain)
  }
  reps <- moments$count[[1]]
  departures <- round(reps * moments$mean("departs")[[1]])
  doubt <- plain$error * control_doubt(departures, reps)
  result <- jackknife_estimates(evaluate(controlled), moments$count, scale)
  result$error <- sqrt(result$error^2 + doubt^2)
  result
}

# Moments corrected by a control whose own mean and variance are known. Each
# field is regressed on the control, and the part that the control explains
# takes its known moments in place of the simulated ones. Returns a list like
# `moments`, or `NULL` if no slope can be trusted.
controlled_moments <- function(moments, known) {
  variance <- moments$cov("control")
  if (moments$count[[1]] < 50 || any(variance < known[["variance"]] / 4) ||
    known[["variance"]] == 0) {
    return(NULL)
  }
  mean_error <- moments$mean("control") - known[["mean"]]
  variance_error <- variance - known[["variance"]]
  slope <- function(field) moments$cov(field, "control") / variance
  list(
    count = moments$count,
    mean = function(field) moments$mean(field) - slope(field) * mean_error,
    cov = function(field, other = field) {
      moments$cov(field, other) - slope(field) * slope(other) * variance_error
    }
  )
}

# What to add in quadrature to a controlled standard error, as a share of the
# plain one. The jackknife learns what the control misses only from replicates
# that depart from it. With no such `departures`, all of the plain error is
# added. With few, the large ones may not have been drawn, so this allows for
# one with five times a typical replicate's effect, and less as they gather.
control_doubt <- function(departures, reps) {
  if (departures == 0) 1 else 5 / sqrt(reps * (1 + departures / 10))
}

# Shared by the verbs' formulas ------------------------------------------------

# Make a function that prefers a statistic's exact value to its estimate.
prefer_exact <- function(known) {
  function(name, estimate) {
    if (name %in% names(known)) {
      estimate[] <- known[[name]]
    }
    estimate
  }
}

# The moments of an error estimate and of the true error. Averaging over ties
# lowers the estimate's variance, and measuring the truth on fresh rows raises
# the truth's. Both changes are undone here.
paired_moments <- function(moments, average_ties) {
  field <- if (average_ties) "averaged" else "drawn"
  list(
    mean = moments$mean(field),
    variance = moments$cov(field) + average_ties * moments$mean("ties"),
    truth_mean = moments$mean("truth"),
    truth_variance = moments$cov("truth") - moments$mean("truth_noise"),
    covariance = moments$cov(field, "truth")
  )
}
