#' Working with results
#'
#' Functions such as [cv_estimate()], [estimator_moments()] and [cv_moments()]
#' return a data frame whose class is the function's name. Its *key* columns,
#' such as `learner`, `n` and `folds`, say which setting each row describes, and
#' the other columns are statistics. Subsetting, [rbind()], dplyr and
#' [saveRDS()] work on it. A result that loses one of its key columns becomes a
#' plain data frame.
#'
#' `rbind()` joins results of the same function, and fills with `NA` any column
#' that some of them lack. It keeps [replicates()], folds and predictions,
#' except where two results have the same keys; to compare such runs, label each
#' learner, as in `list(second = learner)`. `dplyr::bind_rows()` keeps only the
#' first result's, and `vctrs::vec_rbind()` none. A row is never matched with
#' the replicates, folds or predictions of another run.
#'
#' The arguments `repeats`, `stratify` and `sampling` have no columns in a new
#' result. Binding adds them as key columns where they differ; dplyr and vctrs
#' add them wherever they are not the defaults. `as.data.frame()` keeps only the
#' columns, so bind first.
#'
#' `print()` leads with the main statistics and shows only the digits that
#' simulation has settled. A figure such as 0.0031(7) has a standard error of 7
#' in its last digit. [as.data.frame()] shows everything. `tidy()` gives the
#' long form. For plots, see [result_plots].
#'
#' @param x A data frame that one of those functions returned.
#' @param what String: `"statistics"`, `"predictions"` (each row's held-out
#'   prediction, from [cv_error()] or [cv_estimate()]), `"folds"` (the error in
#'   each fold, from [cv_error()]) or `"curve"` (the sizes that [sample_size()]
#'   tried).
#' @param ... Must be empty in `tidy()`.
#' @return `tidy()` returns a data frame of the keys, `statistic`, `estimate`
#'   and `std_error`; or of the predictions, folds or sizes.
#' @examples
#' moments <- cv_moments(pop_table(Titanic), learner_majority(), 20, c(2, 5))
#' tidy(moments)
#' moments[moments$folds == 5, ]
#' @name results
NULL

# `details` is a named list of data frames. Each has some of the key columns,
# so that it can follow the rows through subsetting and binding.
new_result <- function(verb, table, details = list()) {
  last <- intersect(verb_record(verb)$optional_keys, names(table))
  details <- Filter(function(detail) NROW(detail) > 0, details)
  structure(
    plain_frame(table)[c(setdiff(names(table), last), last)],
    details = rlang::set_names(details, rlang::names2(details)),
    format_version = format_version,
    class = c(verb, "cvmoments_result", "data.frame")
  )
}

plain_frame <- function(x) {
  new_frame(unclass(x), nrow(x))
}

take_rows <- function(frame, rows) {
  plain_frame(frame[rows, , drop = FALSE])
}

# Columns that some frames lack are filled with NA, and the widest frame gives
# the order. No frames give NULL.
bind_frames <- function(frames) {
  frames <- lapply(unname(Filter(Negate(is.null), frames)), plain_frame)
  columns <- unique(unlist(lapply(frames[order(-lengths(frames))], names)))
  if (length(frames) > 0) vctrs::vec_rbind(!!!frames)[columns]
}

# The row numbers of each distinct row, in order of first appearance.
row_groups <- function(frame) {
  vctrs::vec_group_loc(plain_frame(frame))$loc
}

# Returns the result's layout. `verbs` are those whose results will do.
check_result <- function(x, verbs = NULL, arg = caller_arg(x),
                         call = caller_env()) {
  if (!inherits(x, verbs %||% "cvmoments_result") || !is.data.frame(x)) {
    makers <- paste0(verbs %||% verbs_with("title"), "()", collapse = " or ")
    refuse_argument(x, paste("a result of", makers), arg, call)
  }
  up_to_date(x, attr(x, "format_version") %||% format_version, arg, call)
  result_layout(x) %||% raise_error(
    "{.arg {arg}} must keep its key columns and at least one statistic.",
    "argument", call
  )
}

# The verbs whose records have a field, such as "choose".
verbs_with <- function(field) {
  records <- setdiff(ls(topenv(), pattern = "_verb$"), "new_verb")
  verbs <- sub("_verb$", "", records)
  Filter(function(verb) length(verb_record(verb)[[field]]) > 0, verbs)
}

# Gives `NA` if the statistic has no standard error.
standard_errors <- function(x, statistic) {
  x[[paste0("se_", statistic), exact = TRUE]] %||% rep(NA_real_, nrow(x))
}

#' @rdname results
#' @export
tidy.cvmoments_result <- function(x, what = "statistics", ...) {
  check_no_dots(...)
  layout <- check_result(x)
  if (check_choice(what, c("statistics", layout$kept)) != "statistics") {
    return(layout$unpack(kept_detail(x, what), x, current_env()))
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
