#' The simulated pairs of estimate and true value
#'
#' Gives each simulated sample's estimate beside the true value that it was
#' meant to estimate. `plot()` draws one against the other, for up to 2,000
#' samples a panel.
#'
#' @param x A result of [cv_moments()], [holdout_moments()] or
#'   [estimator_moments()], made with `keep = TRUE`. For `plot()`, the data
#'   frame that `replicates()` returns.
#' @return A data frame of the keys of `x`, `replicate`, `estimate` and
#'   `true_error`, for the rows that `x` has. `true_error` holds the true value
#'   of whichever metric was measured. Both are `NA` where either is undefined.
#' @examples
#' moments <- cv_moments(
#'   pop_table(Titanic), learner_id3(),
#'   n = 50, folds = 10, reps = 500, keep = TRUE, seed = 1
#' )
#' plot(replicates(moments))
#' @export
replicates <- function(x) {
  x <- check_result(x, verbs_with("setting"))
  kept <- kept_detail(
    x, "replicates", "Make it again with {.code keep = TRUE}."
  )
  reps <- lengths(kept$estimate)
  columns <- c(
    lapply(unclass(kept)[result_keys(x)], rep, reps),
    list(
      replicate = sequence(reps), estimate = unlist(kept$estimate),
      true_error = unlist(kept$true_error)
    )
  )
  structure(
    new_frame(columns, sum(reps)),
    class = c("cvmoments_replicates", "data.frame")
  )
}
