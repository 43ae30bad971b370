# How cv_moments(), holdout_moments() and learning_curve() take a metric. Their
# results have a column `metric` only if the user named one.

# The flag `names_metric` gives a case's rows the column `metric`.
mark_named_metrics <- function(cases, metric) {
  lapply(cases, function(case) c(case, names_metric = !is.null(metric)))
}

# A case for each metric. They keep their random stream, and so share samples.
split_metrics <- function(cases) {
  split_case <- function(case) {
    lapply(case$metrics, function(x) replace(case, "metrics", list(list(x))))
  }
  unlist(lapply(cases, split_case), recursive = FALSE)
}

# cv_moments() and holdout_moments() work with each row's loss, so a case may
# have only one metric, and that must be a mean over rows.
row_loss_cases <- function(cases, metric, call = caller_env()) {
  cases <- split_metrics(mark_named_metrics(cases, metric))
  for (case in cases) {
    check_mean_over_rows(case$metrics[[1]], call)
  }
  cases
}

check_mean_over_rows <- function(metric, call) {
  if (!metric$is_mean) {
    raise_error(
      c(
        "{.arg metric} must be a mean over rows here, and {.val {metric$label}}
         is not.",
        i = "{.fn estimator_moments} studies folds and holdouts with any
             metric."
      ),
      "argument", call
    )
  }
}

metric_keys <- function(case, ...) {
  keys <- case_keys(case, ...)
  named <- isTRUE(case$names_metric) || length(case$metrics) > 1
  if (named) cbind(keys, metric = metric_labels(case)) else keys
}

# Exact methods, and every short cut that needs losses of 0 or 1, depend on
# this.
measures_error_rate <- function(case) {
  length(case$metrics) == 1 && case$metrics[[1]]$is_zero_one
}

# A study's `scale`, with a value for each metric; see R/moments.R.
case_scale <- function(case) {
  if (!measures_error_rate(case)) as.list(scale_table(case))
}

check_exact_metrics <- function(cases, request, call = caller_env()) {
  others <- !vapply(cases, measures_error_rate, logical(1))
  if (request$method == "exact" && any(others)) {
    refuse_obstacle("the error rate as the only metric", call)
  }
}
