interval_kinds <- c("nested", "corrected_t", "conservative_z", "wald")

#' Check the settings of some intervals, and put them as C reads them
#'
#' @param n Whole number of rows.
#' @param interval,level,folds,repeats,splits,halvings,test_fraction Any
#'   objects: the user's arguments, as in [cv_interval()].
#' @param call Environment or call to blame.
#' @noRd
interval_methods <- function(n, interval, level, folds, repeats, splits,
                             halvings, test_fraction, call = caller_env()) {
  kinds <- check_choice(interval, interval_kinds, several = TRUE, call = call)
  level <- check_number(level, 0, 1, open = TRUE, call = call)
  if (!is.null(folds)) {
    folds <- min(check_fold_counts(folds, n, several = FALSE, call), n)
  }
  repeats <- check_whole(repeats, 1, 1e6, call = call)
  splits <- if (!is.null(splits)) check_whole(splits, 2, 1e6, call = call)
  halvings <- check_whole(halvings, 1, 1e6, call = call)
  tested <- test_rows(
    n, check_number(test_fraction, 0, 1, open = TRUE, call = call)
  )
  lapply(kinds, function(kind) {
    method <- switch(kind,
      wald = list(rounds = 1, folds = folds %||% min(10, n)),
      nested = nested_method(n, folds, repeats, call),
      corrected_t = list(rounds = splits %||% 25, test_rows = tested),
      conservative_z = halving_method(n, tested, splits, halvings, call)
    )
    freedom <- if (kind == "corrected_t") method$rounds - 1 else Inf
    quantile <- stats::qt((1 - level) / 2, freedom, lower.tail = FALSE)
    c(list(kind = kind, level = level, quantile = quantile), method)
  })
}

#' @inheritParams interval_methods
#' @noRd
nested_method <- function(n, folds, repeats, call) {
  folds <- folds %||% min(5, max(3, n %/% 2))
  if (folds < 3 || 2 * folds > n) {
    raise_error(
      c(
        "The nested interval needs at least 3 {.arg folds} of 2 rows each, not
         {folds} folds of {n} rows in all.",
        i = "Change {.arg folds}, or choose another {.arg interval}."
      ),
      "argument", call
    )
  }
  list(rounds = repeats, folds = folds)
}

#' @inheritParams interval_methods
#' @param tested Whole number of test rows.
#' @noRd
halving_method <- function(n, tested, splits, halvings, call) {
  if (tested >= n %/% 2) {
    raise_error(
      c(
        "The conservative z interval cannot test on {tested} row{?s} within
         half of {n}.",
        i = "Lower {.arg test_fraction}, or choose another {.arg interval}."
      ),
      "argument", call
    )
  }
  # The first round finds the centre.
  list(rounds = halvings + 1, test_rows = tested, splits = splits %||% 15)
}
