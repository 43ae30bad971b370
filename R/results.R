#' Working with results
#'
#' Every verb returns a data frame with a class of the verb's name, and one row
#' for each setting. Subsetting, [rbind()], dplyr and [saveRDS()] work on it. A
#' result that loses one of its key columns becomes a plain data frame.
#'
#' `rbind()` of one verb's results fills the columns that some lack with `NA`.
#' It keeps replicates, folds and predictions, except where two results have the
#' same keys; to compare such runs, label each one's learner, as in
#' `list(stratified = learner)`. Other ways to bind keep only the first's.
#'
#' `print()` leads with the main statistics and shows only the digits that are
#' known; [as.data.frame()] shows everything. `tidy()` gives the long form. For
#' plots, see [result_plots].
#'
#' @param x A result.
#' @param what `"statistics"`, or for a result of [cv_error()], `"folds"` (the
#'   error in each fold) or `"predictions"` (each row's held-out prediction).
#' @param ... Must be empty.
#' @return `tidy()` returns a data frame of the keys, `statistic`, `estimate`
#'   and `std_error`; or of the folds or predictions.
#' @examples
#' moments <- cv_moments(pop_table(Titanic), learner_majority(), 20, c(2, 5))
#' tidy(moments)
#' moments[moments$folds == 5, ]
#' @name results
NULL

# For each verb: the key columns, and the statistics in order of interest.
result_layouts <- list(
  cv_moments = list(
    keys = c("population", "learner", "n", "folds"),
    statistics = c(
      "mean_ce", "bias", "var_ce", "mse", "cor_ce_ge", "var_he", "cov_he",
      "second_moment", "cov_fold_ge", "mean_ge", "var_ge", "cov_ce_ge"
    )
  ),
  holdout_moments = list(
    keys = c("population", "learner", "n", "test_fraction", "n_test"),
    statistics = c(
      "mean_ge", "mse", "cor_he_ge", "cor_theory", "var_he", "var_ge", "mean_he"
    )
  ),
  learning_curve = list(
    keys = c("population", "learner", "n"),
    statistics = c("mean_ge", "baseline")
  ),
  cv_error = list(keys = c("learner", "folds"), statistics = "error"),
  cv_interval = list(
    keys = c("learner", "interval"),
    statistics = c("estimate", "lower", "upper")
  ),
  cv_compare = list(
    keys = c("learner", "reference", "interval"),
    statistics = c("difference", "lower", "upper")
  ),
  cv_coverage = list(
    keys = c("population", "learner", "n", "interval"),
    statistics = c("coverage", "coverage_mean", "width")
  )
)

#' @param verb String: a name in `result_layouts`.
#' @param table Data frame.
#' @param details Named list of data frames, each with some of the key columns,
#'   so that they can follow the rows through subsetting and binding.
#' @noRd
new_result <- function(verb, table, details = list()) {
  structure(
    plain_frame(table),
    details = Filter(function(detail) NROW(detail) > 0, details),
    format_version = format_version,
    class = c(verb, "cvmoments_result", "data.frame")
  )
}

#' @param x Data frame.
#' @noRd
plain_frame <- function(x) {
  new_frame(unclass(x), nrow(x))
}

#' @param frame Data frame.
#' @param rows Integer or logical vector.
#' @noRd
take_rows <- function(frame, rows) {
  plain_frame(frame[rows, , drop = FALSE])
}

#' @param frames List of data frames with the same columns, or `NULL`s.
#' @return A data frame, or `NULL` if there are none.
#' @noRd
bind_frames <- function(frames) {
  frames <- unname(Filter(Negate(is.null), frames))
  if (length(frames) > 0) plain_frame(do.call(rbind, frames))
}

#' @param x A result.
#' @noRd
result_verb <- function(x) {
  intersect(class(x), names(result_layouts))[1]
}

#' The keys of a result and the statistics it still has, or `NULL` if too few
#'
#' @param x A result, which dplyr or `$<-` may have changed in any way.
#' @noRd
result_layout <- function(x) {
  layout <- result_layouts[[result_verb(x)]]
  numeric <- names(Filter(is.numeric, unclass(x)))
  layout$statistics <- intersect(layout$statistics, numeric)
  if (length(layout$statistics) > 0 && all(layout$keys %in% names(x))) layout
}

#' @inheritParams refuse_argument
#' @param verbs Character vector of the verbs whose results will do.
#' @return The result's layout.
#' @noRd
check_result <- function(x, verbs = names(result_layouts), arg = caller_arg(x),
                         call = caller_env()) {
  if (!inherits(x, verbs) || !is.data.frame(x)) {
    wanted <- paste("a result of", paste0(verbs, "()", collapse = " or "))
    refuse_argument(x, wanted, arg, call)
  }
  check_format(attr(x, "format_version") %||% format_version, arg, call)
  result_layout(x) %||% raise_error(
    "{.arg {arg}} must keep its key columns and at least one statistic.",
    "argument", call
  )
}

#' One string for each row, equal where the rows are
#'
#' @param x Data frame.
#' @noRd
row_keys <- function(x) {
  if (ncol(x) == 0) {
    return(character(nrow(x)))
  }
  do.call(paste, c(unname(as.list(x)), sep = "\r"))
}

#' @param x A result.
#' @param statistic String.
#' @return Numeric vector, `NA` if the statistic has no standard error.
#' @noRd
standard_errors <- function(x, statistic) {
  x[[paste0("se_", statistic), exact = TRUE]] %||% rep(NA_real_, nrow(x))
}

#' @rdname results
#' @export
tidy.cvmoments_result <- function(x, what = "statistics", ...) {
  check_no_dots(...)
  layout <- check_result(x)
  kept <- if (inherits(x, "cv_error")) c("folds", "predictions")
  if (check_choice(what, c("statistics", kept)) != "statistics") {
    return(kept_detail(x, what))
  }
  statistics <- intersect(names(x), layout$statistics)
  by_row <- function(columns) as.vector(do.call(rbind, unname(columns)))
  columns <- c(
    lapply(unclass(x)[layout$keys], rep, each = length(statistics)),
    list(
      statistic = rep(statistics, nrow(x)),
      estimate = by_row(unclass(x)[statistics]),
      std_error = by_row(lapply(statistics, standard_errors, x = x))
    )
  )
  new_frame(columns, nrow(x) * length(statistics))
}
