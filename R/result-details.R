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

# The details that come from one run of one row.
kept_details <- c("replicates", "folds", "predictions", "dealing")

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
