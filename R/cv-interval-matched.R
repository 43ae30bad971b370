# The matched interval. In a population like the data, samples of the same size
# show how far the estimate falls from the truth, and that gives the margins.

# Resampling intervals cover well on more than this, and cost far less.
most_matched <- list(rows = 5000, values = 5e5)

too_large_to_match <- function(analysis) {
  x <- analysis$real$x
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

#' Simulate some estimators in an analysis's matched population
#'
#' @param estimators List of estimators, named by their labels.
#' @return What `estimator_moments(keep = TRUE)` does.
#' @noRd
matched_simulation <- function(analysis, population, estimators, reps, run) {
  case <- made_case(analysis, population)
  estimators <- lapply(estimators, for_kept_rows, analysis$sample)
  design <- estimator_study(case, estimators, analysis$call)
  case <- with_estimator_code(case, design$plans)
  request <- estimator_request(list(case), reps, 0.02, TRUE, analysis$call)
  part <- case_moments(case, design, NULL, request, made_up_run(run))
  found <- gather_moments(list(part), list(case), list(design))
  estimator_result(found, list(case), list(design))
}

#' Put intervals around an analysis's real estimates
#'
#' @param simulation From `matched_simulation()`; or the reason why there is
#'   none; or `NULL` if the data are too large.
#' @param estimates Data frame of `metric`, `estimator` and `estimate`, with a
#'   row for each of the analysis's metrics.
#' @return A result of `cv_interval()`.
#' @noRd
matched_intervals <- function(analysis, simulation, estimates, level, run) {
  in_order <- match(names(analysis$metric), estimates$metric)
  estimates <- take_rows(estimates, in_order)
  pairs <- simulation %||% unmatched_by_size(analysis)
  if (is.data.frame(simulation)) {
    kept <- attr(simulation, "details")$replicates
    rows <- match_rows(estimates, kept, c("metric", "estimator"))
    pairs <- list(estimate = kept$estimate[rows], truth = kept$true_error[rows])
  }
  found <- matched_rows(analysis, pairs, estimates, level, run)
  part <- interval_part(found, analysis$case)
  result_of_parts("cv_interval", list(part), list(analysis$case))
}

unmatched_by_size <- function(analysis) {
  if (analysis$units$count < fewest_units) {
    paste("there are fewer than", fewest_units, analysis$units$name)
  } else if (too_large_to_match(analysis)) {
    "the data are large enough for resampling alone"
  }
}

# What `cv_interval()` does for one learner: the estimator's `plans`, and
# whether it is the user's `own`; the estimator that is `simulated`, on `reps`
# samples; and the `fits` in all.
prepare_matched <- function(analysis, estimator, stratify, reps = NULL) {
  call <- analysis$call
  own <- !is.null(estimator)
  if (!own) {
    estimator <- est_cv(
      max(2, matching_folds(analysis)), if (is_costly(analysis)) 1 else 3,
      stratify %||% stratified_by_default(analysis$real)
    )
  }
  estimators <- check_estimators(estimator, call)
  if (length(estimators) > 1) {
    refuse_argument(estimator, "one estimator", "estimator", call)
  }
  plans <- plan_estimators(estimators, analysis$sample, call)
  check_plans_suit(plans, analysis$case, call)
  warn_pooled_singles(plans, analysis$case$metrics)
  costly <- is_costly(analysis) || is.function(plans[[1]]$estimate)
  simulated <- with_fewer_rounds(
    for_kept_rows(estimators[[1]], analysis$sample), plans[[1]],
    most = if (costly) 20 else 200
  )
  reps <- reps %||% if (costly) 40 else 100
  fits <- function(estimator) {
    plans <- plan_estimators(list(estimator), analysis$sample, call)
    1 + count_plan_fits(plans, analysis$sample$rows)
  }
  list(
    analysis = analysis, plans = plans, own = own, simulated = simulated,
    reps = reps, fits = fits(estimators[[1]]) + reps * fits(simulated) +
      count_matching_fits(analysis)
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

# The rows of `run_method()`, for the result of `prepare_matched()`. `keep` is
# given the estimates as soon as they are known, as such rows without intervals.
run_matched <- function(prepared, level, run, keep = ignore) {
  analysis <- prepared$analysis
  pairs <- unmatched_by_size(analysis)
  estimates <- list(metric = names(analysis$metric), estimate = NA_real_)
  if (prepared$own || is.null(pairs)) {
    estimates <- real_estimate_rows(
      analysis, prepared$plans, share_of_run(run, 0.05)
    )
    keep(unfinished_rows(analysis, estimates, level))
  }
  pairs <- pairs %||% or_unmatched({
    population <- matched_population(
      analysis, share_of_run(run, 0.2),
      check = FALSE
    )
    lapply(simulate_pairs(
      made_case(analysis, population), list(prepared$simulated), prepared$reps,
      made_up_run(share_of_run(run, 0.65))
    ), asplit, 1)
  })
  rest <- share_of_run(run, if (is.character(pairs)) 0.95 else 0.1)
  matched_rows(analysis, pairs, estimates, level, rest, prepared$own)
}

unfinished_rows <- function(analysis, estimates, level) {
  rows <- data.frame(
    estimates,
    role = "estimate", row = seq_len(nrow(estimates)), interval = "matched",
    level = level, better = metric_facts(analysis$case$metrics, "better"),
    remedy = NA_character_
  )
  rows[setdiff(interval_fields, names(rows))] <- NA_real_
  rows
}

# `undefined` is the share of the splits that could not define the metric.
real_estimate_rows <- function(analysis, plans, run) {
  view <- function(case, found, run) {
    list2DF(list(
      metric = names(analysis$metric),
      estimator = rep(plans[[1]]$label, length(analysis$metric)),
      estimate = found_field(found, "estimate"),
      undefined = found_field(found, "undefined")
    ))
  }
  run$checkpoint <- ignore
  case <- analysis$case
  case_estimates(case, plans, analysis$sample, all_predictions(case), view, run)
}

# A row for each metric. `pairs` has lists by metric of the simulated `estimate`
# and `truth`, or is the reason for having none. With `keep_estimate`, an
# interval that is fallen back on is moved to lie around the real estimate.
matched_rows <- function(analysis, pairs, estimates, level, run,
                         keep_estimate = TRUE) {
  metrics <- analysis$case$metrics
  rows <- rep(list(pairs), length(metrics))
  if (!is.character(pairs)) {
    held_out <- held_out_once(analysis, run)
    rows <- Map(
      matched_ends, estimates$estimate, pairs$estimate, pairs$truth, metrics,
      least_spreads(analysis, held_out, run),
      MoreArgs = list(analysis, held_out, level)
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
  kinds <- fallback_kinds(analysis)[!served]
  others <- resample_metrics(analysis, which(!served), kinds, level, run)
  others$unmatched <- unlist(rows[others$row])
  if (keep_estimate) {
    others <- around_estimates(
      others, take_rows(estimates, others$row), metrics[others$row]
    )
  }
  bind_frames(c(found, list(others)))
}

# The resampling intervals that cover best. On large data the usual ones cover
# as well, with fewer fits.
fallback_kinds <- function(analysis) {
  if (too_large_to_match(analysis)) {
    lapply(analysis$case$metrics, default_interval)
  } else {
    lapply(analysis$case$metrics, safest_interval, analysis$units)
  }
}

resample_metrics <- function(analysis, numbers, kinds, level, run) {
  case <- analysis$case
  case$metrics <- case$metrics[numbers]
  kinds <- as.list(rep_len(kinds, length(numbers)))
  request <- list(level = level, settings = list())
  methods <- interval_methods(
    request, case, analysis$units, analysis$call, kinds
  )
  share <- share_of_run(run, 1 / length(methods))
  found <- bind_frames(lapply(methods, run_method, case, share))
  found$row <- numbers[found$row]
  found
}

# A resampling interval has its own centre. It is widened to keep its margins
# around the reported estimate too.
around_estimates <- function(found, estimates, metrics) {
  known <- !is.na(estimates$estimate)
  shift <- ifelse(known, estimates$estimate - found$estimate, 0)
  limit <- function(name) vapply(metrics, function(x) x$scale[[name]], 1)
  found$lower <- pmax(found$lower + pmin(shift, 0), limit("lowest"))
  found$upper <- pmin(found$upper + pmax(shift, 0), limit("highest"))
  found$estimate[known] <- estimates$estimate[known]
  found$estimator <- ifelse(known, estimates$estimator, NA_character_)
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
