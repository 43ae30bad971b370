# The matched interval. In a population like the data, samples of the same size
# show how far the estimate falls from the truth, and that gives the margins.

# Resampling intervals cover well on more than this, and cost far less.
most_matched <- list(rows = 5000, values = 5e5)

too_large_to_match <- function(study) {
  x <- study$real$x
  nrow(x) > most_matched$rows || prod(dim(x)) > most_matched$values
}

# The value of `expr`, which works on made-up rows, or the reason for having
# none. The real rows have been tried already, so the fault is not the user's.
or_unmatched <- function(expr) {
  tryCatch(expr, cvmoments_error = function(error) {
    if (inherits(error, "cvmoments_error_limit")) {
      "the data are too large to simulate"
    } else {
      "the estimate could not be repeated on made-up rows"
    }
  })
}

#' Simulate some estimators in a study's matched population
#'
#' @param estimators List of estimators, named by their labels.
#' @return What `estimator_moments(keep = TRUE)` does.
#' @noRd
matched_simulation <- function(study, population, estimators, reps, run) {
  case <- made_case(study, population)
  estimators <- lapply(estimators, for_kept_rows, study$sample)
  design <- estimator_study(case, estimators, study$call)
  case <- with_estimator_code(case, design$plans)
  request <- estimator_request(list(case), reps, 0.02, TRUE, study$call)
  part <- case_moments(case, design, NULL, request, made_up_run(run))
  found <- gather_moments(list(part), list(case), list(design))
  estimator_result(found, list(case), list(design))
}

#' Put intervals around a study's real estimates
#'
#' @param simulation From `matched_simulation()`; or the reason why there is
#'   none; or `NULL` if the data are too large.
#' @param estimates Data frame of `metric`, `estimator` and `estimate`, with a
#'   row for each of the study's metrics.
#' @return A result of `cv_interval()`.
#' @noRd
matched_intervals <- function(study, simulation, estimates, level, run) {
  in_order <- match(names(study$metric), estimates$metric)
  estimates <- take_rows(estimates, in_order)
  pairs <- simulation %||% unmatched_by_size(study)
  if (is.data.frame(simulation)) {
    kept <- attr(simulation, "details")$replicates
    rows <- match_rows(estimates, kept, c("metric", "estimator"))
    pairs <- list(estimate = kept$estimate[rows], truth = kept$true_error[rows])
  }
  found <- matched_rows(study, pairs, estimates, level, run)
  part <- interval_part(found, study$case)
  result_of_parts("cv_interval", list(part), list(study$case))
}

unmatched_by_size <- function(study) {
  if (study$units$count < fewest_units) {
    paste("there are fewer than", fewest_units, study$units$name)
  } else if (too_large_to_match(study)) {
    "the data are large enough for resampling alone"
  }
}

# What `cv_interval()` does for one learner: the estimator's `plans`, and
# whether it is the user's `own`; the estimator that is `simulated`, on `reps`
# samples; and the `fits` in all.
plan_matched <- function(study, estimator, stratify, reps) {
  call <- study$call
  own <- !is.null(estimator)
  if (!own) {
    estimator <- est_cv(
      max(2, matching_folds(study)), if (is_costly(study)) 1 else 3,
      stratify %||% (study$reading == "classes")
    )
  }
  estimators <- check_estimators(estimator, call)
  if (length(estimators) > 1) {
    refuse_argument(estimator, "one estimator", "estimator", call)
  }
  plans <- plan_estimators(estimators, study$sample, call)
  check_plans_suit(plans, study$case, call)
  warn_pooled_singles(plans, study$case$metrics)
  costly <- is_costly(study) || is.function(plans[[1]]$estimate)
  simulated <- with_fewer_rounds(
    for_kept_rows(estimators[[1]], study$sample), plans[[1]],
    most = if (costly) 20 else 200
  )
  reps <- reps %||% if (costly) 40 else 100
  fits <- function(estimator) {
    plans <- plan_estimators(list(estimator), study$sample, call)
    1 + count_plan_fits(plans, study$sample$rows)
  }
  list(
    study = study, plans = plans, own = own, simulated = simulated, reps = reps,
    fits = fits(estimators[[1]]) + reps * fits(simulated) +
      count_matching_fits(study)
  )
}

# The estimator with only the repeats or resamples that `most` fits allow. That
# is a little noisier, so simulating it can only widen the interval.
with_fewer_rounds <- function(estimator, plan, most) {
  for (name in intersect(c("repeats", "times"), names(estimator$settings))) {
    allowed <- max(1, most %/% plan$round_sizes[[1]])
    estimator$settings[[name]] <- min(plan$rounds, allowed)
  }
  estimator
}

# The rows of `run_method()`, for a plan from `plan_matched()`.
run_matched <- function(plan, level, run) {
  study <- plan$study
  pairs <- unmatched_by_size(study)
  estimates <- list(metric = names(study$metric), estimate = NA_real_)
  if (plan$own || is.null(pairs)) {
    estimates <- real_estimate_rows(study, plan$plans, share_of_run(run, 0.05))
  }
  pairs <- pairs %||% or_unmatched({
    population <- matched_population(
      study, share_of_run(run, 0.2),
      check = FALSE
    )
    lapply(simulate_pairs(
      made_case(study, population), list(plan$simulated), plan$reps,
      made_up_run(share_of_run(run, 0.65))
    ), asplit, 1)
  })
  rest <- share_of_run(run, if (is.character(pairs)) 0.95 else 0.1)
  matched_rows(study, pairs, estimates, level, rest, keep_estimate = plan$own)
}

# `undefined` is the share of the splits that could not define the metric.
real_estimate_rows <- function(study, plans, run) {
  view <- function(case, found, run) {
    list2DF(list(
      metric = names(study$metric),
      estimator = rep(plans[[1]]$label, length(study$metric)),
      estimate = found_field(found, "estimate"),
      undefined = found_field(found, "undefined")
    ))
  }
  run$checkpoint <- ignore
  case <- study$case
  case_estimates(case, plans, study$sample, all_predictions(case), view, run)
}

# A row for each metric. `pairs` has lists by metric of the simulated `estimate`
# and `truth`, or is the reason for having none. With `keep_estimate`, an
# interval that is fallen back on is stretched to reach the real estimate.
matched_rows <- function(study, pairs, estimates, level, run,
                         keep_estimate = TRUE) {
  metrics <- study$case$metrics
  held_out <- if (!is.character(pairs)) held_out_once(study, run)
  rows <- lapply(seq_along(metrics), function(i) {
    if (is.character(pairs)) {
      return(pairs)
    }
    matched_ends(
      estimates$estimate[[i]], pairs$estimate[[i]], pairs$truth[[i]],
      metrics[[i]], study, held_out, level
    )
  })
  served <- !vapply(rows, is.character, NA)
  found <- lapply(which(served), function(i) {
    list2DF(c(rows[[i]], list(
      role = "estimate", row = i, interval = "matched", level = level,
      metric = metrics[[i]]$label, better = metrics[[i]]$better,
      estimator = estimates$estimator[[i]],
      undefined = estimates[["undefined"]][i] %||% NA_real_
    )))
  })
  if (all(served)) {
    run$advance(1)
    return(bind_frames(found))
  }
  others <- fallback_rows(study, which(!served), level, run)
  others$unmatched <- unlist(rows[others$row])
  if (keep_estimate) {
    others <- around_estimates(others, take_rows(estimates, others$row))
  }
  bind_frames(c(found, list(others)))
}

# The resampling intervals that cover best, for the metrics with these numbers.
# On large data the usual ones cover as well, with fewer fits.
fallback_rows <- function(study, numbers, level, run) {
  case <- study$case
  case$metrics <- case$metrics[numbers]
  kinds <- if (too_large_to_match(study)) {
    lapply(case$metrics, default_interval)
  } else {
    lapply(case$metrics, safest_interval, study$units)
  }
  request <- list(level = level, settings = list())
  methods <- interval_methods(request, case, study$units, study$call, kinds)
  share <- share_of_run(run, 1 / length(methods))
  found <- bind_frames(lapply(methods, run_method, case, share))
  found$row <- numbers[found$row]
  found
}

around_estimates <- function(found, estimates) {
  known <- !is.na(estimates$estimate)
  found$estimate[known] <- estimates$estimate[known]
  found$estimator <- ifelse(known, estimates$estimator, NA_character_)
  found$lower <- pmin(found$lower, found$estimate)
  found$upper <- pmax(found$upper, found$estimate)
  found
}

# The columns of `tidy(x, "predictions")` for one cross-validation of the real
# rows, and any `group`.
held_out_once <- function(study, run) {
  run <- quiet_run(run)
  plans <- plan_estimators(matching_estimator(study), study$sample, study$call)
  job <- splits_job(study$case, plans, all_predictions(study$case), run)
  records <- run_splits(job, run, ignore)
  columns <- prediction_columns(packed_predictions(
    records, plans[[1]], study$case$population, study$sample
  ))
  columns$group <- study$sample$group[match(columns$row, study$sample$kept)]
  columns
}

# Fewer simulated samples than this say too little of the spread.
fewest_pairs <- 10

# One metric's interval, from the `real` estimate and the simulated ones with
# their truths; or the reason why they cannot serve.
matched_ends <- function(real, made, truth, metric, study, held_out, level) {
  if (length(made) == 0) {
    return("this estimator cannot be simulated")
  }
  scale <- steady_scale(metric, study)
  misses <- scale$to(made) - scale$to(truth)
  defined <- is.finite(misses)
  centre <- scale$to(real)
  needed <- max(min(fewest_pairs, length(made)), length(made) / 2)
  if (!is.finite(centre) || sum(defined) < needed) {
    return("too few samples define the metric")
  }
  misses <- misses[defined]
  if (!is_matched(real, mean(made[defined]), stats::sd(made[defined]), study)) {
    return("the population does not match the real rows")
  }
  least <- least_margins(real, metric, study, held_out, level)
  spread <- stats::sd(misses)
  if (spread == 0 && all(least == 0)) {
    return("nothing varied in the population")
  }
  count <- length(misses)
  freedom <- 1 / (1 / (count - 1) + 1 / spread_freedom(study, held_out))
  margin <- stats::qt((1 + level) / 2, freedom) * spread
  ends_at <- function(shift) {
    ends <- scale$from(centre - mean(misses) + shift + c(-margin, margin))
    ends <- c(min(ends, real - least[[1]]), max(ends, real + least[[2]]))
    pmin(pmax(ends, metric$scale$lowest), metric$scale$highest)
  }
  ends <- ends_at(0)
  noise <- sqrt((spread^2 + margin^2 / 2) / count)
  noise <- abs(ends_at(noise) - ends_at(-noise)) / 2
  list(
    estimate = real, lower = ends[[1]], upper = ends[[2]],
    se = abs(diff(scale$from(centre + c(-spread, spread)))) / 2,
    noise_lower = noise[[1]], noise_upper = noise[[2]],
    remedy = sprintf("reps = %.0f", 10 * length(made))
  )
}

# A scale on which the spread of an estimate hardly depends on its value, as
# functions `to` it and `from` it. Near a limit, the variance of a loss for
# classes is in proportion to its distance from the limit, as a count's is. For
# numbers, it is the standard deviation that is.
steady_scale <- function(metric, study) {
  limits <- c(metric$scale$lowest, metric$scale$highest)
  finite <- is.finite(limits)
  if (!any(finite)) {
    return(list(to = identity, from = identity))
  }
  limit <- limits[finite][[1]]
  unit <- if (all(finite)) diff(limits) else if (finite[[1]]) 1 else -1
  steady <- if (all(finite)) {
    list(
      to = function(x) asin(sqrt(pmin(x, 1))),
      from = function(z) sin(pmin(pmax(z, 0), pi / 2))^2
    )
  } else if (study$reading == "classes") {
    list(to = sqrt, from = function(z) pmax(z, 0)^2)
  } else {
    list(to = log, from = exp)
  }
  list(
    to = function(x) steady$to(pmax((x - limit) / unit, 0)),
    from = function(z) limit + unit * steady$from(z)
  )
}

# The population's spread is itself learnt from the real rows, with about so
# many degrees of freedom.
spread_freedom <- function(study, held_out) {
  max(2, study$units$count - 1)
}

# How far below and above the estimate the counts put the ends; see
# src/designs/interval_counts.c. The simulation shows how alike a group's rows
# are, so the mistakes that were seen are counted by row. What the sample may
# have missed is whole groups.
least_margins <- function(estimate, metric, study, held_out, level) {
  if (study$reading == "numbers") {
    return(c(0, 0))
  }
  case <- study$case
  case$metrics <- list(metric)
  target <- metric_targets(1L, 1L, case, "matched")[[1]]
  y <- held_out$truth
  if (metric$ranks) {
    # A tied pair is ranked neither rightly nor wrongly.
    tied <- tied_share(held_out)
    target[c("lowest", "mistake")] <- list(tied / 2, 1 - tied)
  }
  margins <- function(unit, cost, missed) {
    .Call(ffi_least_margins, list(
      target = target, estimate = estimate, level = level, cost = cost,
      units = vctrs::vec_unique_count(unit),
      class_units = as.double(table(y[!duplicated(data.frame(y, unit))])),
      class_rates = as.vector(tapply(missed, y, mean, default = 0))
    ))
  }
  missed <- as.double(y != held_out$prediction)
  seen <- margins(seq_along(y), typical_cost(metric, held_out), missed)
  if (is.null(held_out[["group"]])) {
    return(seen)
  }
  pmax(seen, margins(held_out$group, 0, 0 * missed))
}

held_out_probabilities <- function(held_out) {
  do.call(cbind, held_out[paste0("prob_", levels(held_out$truth))])
}

# Of the pairs of rows in one fold and in different classes, the share that have
# the same probabilities.
tied_share <- function(held_out) {
  pairs <- function(...) {
    same <- function(frame) sum(vctrs::vec_count(frame, "none")$count^2)
    same(data.frame(...)) - same(data.frame(..., held_out$truth))
  }
  tied <- pairs(held_out$fold, held_out_probabilities(held_out))
  tied / max(1, pairs(held_out$fold))
}

# The one cost that would give the losses their mean and variance.
typical_cost <- function(metric, held_out) {
  costs <- metric[["costs"]]
  if (is.null(costs)) {
    return(1)
  }
  costs <- matrix(costs - metric$scale$lowest, nlevels(held_out$truth))
  decision <- if (metric$reads == "both") {
    max.col(-held_out_probabilities(held_out) %*% costs, "first")
  } else {
    held_out$prediction
  }
  losses <- costs[cbind(held_out$truth, decision)]
  if (any(losses > 0)) sum(losses^2) / sum(losses) else max(costs)
}

# For each row of a result, why the matched interval did not serve, or NA.
unmatched_reasons <- function(x) {
  row_resampling(x)[["unmatched"]] %||% rep(NA_character_, nrow(x))
}

matched_notes <- function(x) {
  estimators <- unique(stats::na.omit(x[["estimator"]]))
  reasons <- unmatched_reasons(x)
  labels <- split(interval_labels(x), reasons)
  c(
    if (length(estimators) > 0) {
      paste0("Estimator: ", toString(estimators), ".")
    },
    sprintf(
      "In place of the matched interval is %s, because %s.",
      vapply(labels, name_some, "", 4), names(labels)
    )
  )
}
