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
