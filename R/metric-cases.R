# How cv_moments(), holdout_moments() and learning_curve() take a metric.

# A case for each metric. They keep their random stream, and so share samples.
split_metrics <- function(cases) {
  split_case <- function(case) {
    lapply(case$metrics, function(x) replace(case, "metrics", list(list(x))))
  }
  unlist(lapply(cases, split_case), recursive = FALSE)
}

# The cases of cv_moments() and holdout_moments(). These work with the losses of
# independent rows, so a case has one metric, which is a mean over rows.
row_loss_cases <- function(population, learner, n, metric,
                           call = caller_env()) {
  cases <- study_cases(population, learner, n, fewest = 2, call, metric)
  refuse_groups(cases, call)
  cases <- split_metrics(cases)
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
  case_keys(case, ..., metric = metric_labels(case))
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

check_exact_metrics <- function(cases, request, call) {
  others <- !vapply(cases, measures_error_rate, logical(1))
  if (request$method == "exact" && any(others)) {
    refuse_obstacle("the error rate as the only metric", call)
  }
}
