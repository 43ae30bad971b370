# replicates(): the estimate and true value of each simulated sample.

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

#' @rdname replicates
#' @param object Data frame from `replicates()`.
#' @param ... Must be empty.
#' @export
autoplot.cvmoments_replicates <- function(object, ...) {
  check_no_dots(...)
  values <- c("replicate", "estimate", "true_error")
  if (nrow(object) == 0 || !all(values %in% names(object))) {
    raise_error(
      "{.arg object} must have rows, and the columns {.var {values}}.",
      "argument", current_env()
    )
  }
  data <- take_rows(object, object$replicate <= most_points_a_panel)
  keys <- data[setdiff(names(data), c(values, "n_test"))]
  data$panel <- in_order(panel_titles(keys))
  ggplot2::ggplot(data, ggplot2::aes(.data$true_error, .data$estimate)) +
    reference_line(ggplot2::geom_abline) +
    ggplot2::geom_point(
      colour = learner_colours(1), alpha = 0.25, size = 1, na.rm = TRUE
    ) +
    panels_by(
      data, "panel",
      if (length(unique(data[["metric"]])) > 1) "free" else "fixed"
    ) +
    ggplot2::labs(
      x = "True value", y = "Estimate",
      caption = "Each point is one sample. Dashed: a perfect estimate."
    ) +
    result_theme()
}

#' @rdname replicates
#' @export
plot.cvmoments_replicates <- function(x, ...) {
  invisible(print(autoplot(x, ...)))
}

most_points_a_panel <- 2000

# A title names the keys that vary, or the setting if none does.
panel_titles <- function(keys) {
  shown <- setdiff(names(keys), constant_columns(keys))
  settings <- intersect(c("folds", "test_fraction", "estimator"), names(keys))
  keys <- keys[if (length(shown) > 0) shown else settings]
  words <- Map(function(key, name) {
    if (is.character(key) || is.factor(key)) {
      return(key)
    }
    paste(name, "=", if (is.double(key)) signif(key, 8) else key)
  }, keys, names(keys))
  do.call(paste, c(unname(words), sep = "\n"))
}
