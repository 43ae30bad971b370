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

#' The part of a detail that belongs to the rows a result still has
#'
#' @param x A result.
#' @param name String.
#' @return A data frame, or `NULL` if there is no such part.
#' @noRd
result_detail <- function(x, name) {
  detail <- attr(x, "details")[[name]]
  if (is.null(detail)) {
    return(NULL)
  }
  keys <- intersect(result_layouts[[result_verb(x)]]$keys, names(detail))
  belongs <- has_match(detail[keys], x)
  if (any(belongs)) take_rows(detail, belongs)
}

#' Which rows of a data frame occur in another
#'
#' Unlike `row_keys()`, this is quick on millions of replicates.
#'
#' @param x,table Data frames; `table` has all the columns of `x`.
#' @noRd
has_match <- function(x, table) {
  found <- numeric(nrow(x))
  known <- numeric(nrow(table))
  for (name in names(x)) {
    column <- table[[name]]
    pairs <- known * nrow(table) + match(column, column)
    found <- match(found * nrow(table) + match(x[[name]], column), pairs)
    known <- as.double(match(pairs, pairs))
    found <- as.double(found)
  }
  !is.na(found)
}

# The details that users can ask for, which come from one run of one row.
kept_details <- c("replicates", "folds", "predictions")

#' One of `kept_details`, with a warning if it does not cover every row
#'
#' @inheritParams result_detail
#' @param remedy String of cli markup, or `NULL`: how to get the detail.
#' @param call Environment or call to blame.
#' @noRd
kept_detail <- function(x, name, remedy = NULL, call = caller_env()) {
  hints <- c(
    i = remedy,
    i = "Binding keeps them only in {.fn rbind} of results with distinct keys."
  )
  detail <- result_detail(x, name) %||%
    raise_error(c("{.arg x} has no {name}.", hints), "argument", call)
  lacking <- sum(!has_match(plain_frame(x)[result_layout(x)$keys], detail))
  if (lacking > 0) {
    raise_warning(
      c("{.arg x} has no {name} for {lacking} of its rows.", hints),
      "incomplete"
    )
  }
  detail
}

#' @param x A result.
#' @param statistic String.
#' @return Numeric vector, `NA` if the statistic has no standard error.
#' @noRd
standard_errors <- function(x, statistic) {
  x[[paste0("se_", statistic), exact = TRUE]] %||% rep(NA_real_, nrow(x))
}

#' The simulated pairs of estimate and true error
#'
#' @param x A result of [cv_moments()] or [holdout_moments()], made with
#'   `keep = TRUE`.
#' @return A data frame of the keys of `x`, `replicate`, `estimate` and
#'   `true_error`, for the rows that `x` has.
#' @examples
#' moments <- cv_moments(
#'   pop_table(Titanic), learner_id3(),
#'   n = 50, folds = 10, reps = 500, keep = TRUE, seed = 1
#' )
#' plot(estimate ~ true_error, replicates(moments))
#' @export
replicates <- function(x) {
  check_result(x, c("cv_moments", "holdout_moments"))
  kept_detail(x, "replicates", "Make it again with {.code keep = TRUE}.")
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

#' @export
`[.cvmoments_result` <- function(x, ...) {
  part <- NextMethod()
  if (!is.data.frame(part)) {
    return(part)
  }
  intact <- !is.null(result_layout(part))
  for (name in c("details", "format_version")) {
    attr(part, name) <- if (intact) attr(x, name)
  }
  class(part) <- if (intact) class(x) else "data.frame"
  part
}

#' @export
as.data.frame.cvmoments_result <- function(x, ...) {
  as.data.frame(plain_frame(x), ...)
}

#' @export
rbind.cvmoments_result <- function(...) {
  parts <- Filter(length, list(...))
  framed <- vapply(parts, is.data.frame, logical(1))
  results <- parts[framed]
  parts[framed] <- lapply(results, plain_frame)
  verbs <- unique(vapply(results, result_verb, character(1)))
  if (length(verbs) > 1) {
    return(do.call(rbind, parts))
  }
  parts[framed] <- fill_columns(parts[framed])
  new_result(verbs, do.call(rbind, parts), bind_details(results))
}

#' Give data frames the same columns, in the order of the widest
#'
#' @param frames List of data frames.
#' @noRd
fill_columns <- function(frames) {
  columns <- unique(unlist(lapply(frames[order(-lengths(frames))], names)))
  lapply(frames, function(frame) {
    frame[setdiff(columns, names(frame))] <- list(rep(NA, nrow(frame)))
    frame[columns]
  })
}

#' Gather the details of results, except those that no key could tell apart
#'
#' @param results List of results of one verb.
#' @noRd
bind_details <- function(results) {
  results <- Filter(function(x) !is.null(result_layout(x)), results)
  keys <- bind_frames(lapply(results, function(x) {
    unique(plain_frame(x)[result_layout(x)$keys])
  }))
  shared <- keys[duplicated(keys), , drop = FALSE]
  kinds <- unlist(lapply(results, function(x) names(attr(x, "details"))))
  lapply(rlang::set_names(as.character(unique(kinds))), function(kind) {
    detail <- bind_frames(lapply(results, result_detail, kind))
    if (kind %in% kept_details && !is.null(detail)) {
      detail <- take_rows(detail, !has_match(detail[names(shared)], shared))
    }
    detail
  })
}
