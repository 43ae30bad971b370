# Replicates where `reps` is NULL and `precision` does not decide.
default_reps <- 1000L
default_reps_in_r <- 200L

choose_reps <- function(reps, learner, otherwise = NULL) {
  reps %||% if (is_written_in_r(learner)) default_reps_in_r else otherwise
}

# Runs a simulation; see R/sim-moments.R. `as_part` makes the result from a
# list of the `sums`, the kept `pairs`, and which settings were `capped` short
# of their precision.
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
  # How many times as many replicates each setting needs for its precision.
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

# The fewest, usual and most replicates for a relative standard error. The
# variance of a normal estimate needs 2 / precision^2.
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

# A schedule for `run_job()` that tests precision at fixed counts.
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

# The relative standard error of the estimate's variance. A variance of 0 is
# precise only where no unseen sample could raise it.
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

# One setting's statistics and their standard errors. The exact values in
# `known` enter the formulas; those in `bounds` only limit what rare samples
# could add.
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
  # error allows for that, and so is never 0.
  steps <- simulation$steps(setting)[wanted] * statistic_units(wanted, scale)
  error <- sqrt(result$error^2 + (steps / reps)^2)
  sources <- if (!is.null(simulation$sources)) simulation$sources(setting)
  allowance <- rare_allowance(
    moments, sources, bounds, evaluate, error, scale$unit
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

jackknife_estimates <- function(values, count, scale) {
  most <- largest_errors(names(values), scale)
  list(
    value = vapply(values, `[[`, numeric(1), 1),
    error = mapply(jackknife_error, values, list(count), most),
    deviations = lapply(values, jackknife_deviations, count)
  )
}

# The share of the plain standard error that a controlled one must still carry.
# Only replicates that depart from the control show what it misses. With none,
# the plain error stands. With few, the large departures may all be unseen, so
# the error allows for one with five times the effect of a typical replicate.
# That allowance fades as departures gather.
control_doubt <- function(departures, reps) {
  if (departures == 0) 1 else 5 / sqrt(reps * (1 + departures / 10))
}

# Make a function that prefers a statistic's exact value to its estimate.
prefer_exact <- function(known) {
  function(name, estimate) {
    if (name %in% names(known)) {
      estimate[] <- known[[name]]
    }
    estimate
  }
}

# The moments of an error estimate and the true error, from their fields.
# Averaging over ties takes variance out of the estimate, and judging by fresh
# rows adds some to the truth. Both are undone here.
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

setting_scale <- function(simulation, setting) {
  scale_at(simulation$scale %||% error_scale, setting)
}

# Each part of a scale is one number, or one for each setting.
scale_at <- function(scale, settings) {
  lapply(scale, function(part) if (length(part) > 1) part[settings] else part)
}

drawn_pairs <- function(records) {
  records[c("drawn", "truth"), , ]
}
