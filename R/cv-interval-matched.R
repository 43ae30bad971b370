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
plan_matched <- function(study, estimator, stratify, reps = NULL) {
  call <- study$call
  own <- !is.null(estimator)
  if (!own) {
    estimator <- est_cv(
      max(2, matching_folds(study)), if (is_costly(study)) 1 else 3,
      stratify %||% stratified_by_default(study$real)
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

# The rows of `run_method()`, for a plan from `plan_matched()`. `keep` is given
# the estimates as soon as they are known, as such rows without intervals.
run_matched <- function(plan, level, run, keep = ignore) {
  study <- plan$study
  pairs <- unmatched_by_size(study)
  estimates <- list(metric = names(study$metric), estimate = NA_real_)
  if (plan$own || is.null(pairs)) {
    estimates <- real_estimate_rows(study, plan$plans, share_of_run(run, 0.05))
    keep(unfinished_rows(study, estimates, level))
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

unfinished_rows <- function(study, estimates, level) {
  rows <- data.frame(
    estimates,
    role = "estimate", row = seq_len(nrow(estimates)), interval = "matched",
    level = level, better = metric_facts(study$case$metrics, "better"),
    remedy = NA_character_
  )
  rows[setdiff(interval_fields, names(rows))] <- NA_real_
  rows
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
  rows <- rep(list(pairs), length(metrics))
  if (!is.character(pairs)) {
    held_out <- held_out_once(study, run)
    rows <- Map(
      matched_ends, estimates$estimate, pairs$estimate, pairs$truth, metrics,
      least_spreads(study, held_out, run),
      MoreArgs = list(study, held_out, level)
    )
  }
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
  kinds <- fallback_kinds(study)[!served]
  others <- resample_metrics(study, which(!served), kinds, level, run)
  others$unmatched <- unlist(rows[others$row])
  if (keep_estimate) {
    others <- around_estimates(others, take_rows(estimates, others$row))
  }
  bind_frames(c(found, list(others)))
}

# The resampling intervals that cover best. On large data the usual ones cover
# as well, with fewer fits.
fallback_kinds <- function(study) {
  if (too_large_to_match(study)) {
    lapply(study$case$metrics, default_interval)
  } else {
    lapply(study$case$metrics, safest_interval, study$units)
  }
}

resample_metrics <- function(study, numbers, kinds, level, run) {
  case <- study$case
  case$metrics <- case$metrics[numbers]
  kinds <- as.list(rep_len(kinds, length(numbers)))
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
      "The matched interval was not used, because %s. In its place: %s.",
      names(labels), vapply(labels, name_some, "", 4)
    )
  )
}
