#' @rdname result_plots
#' @export
autoplot.cv_coverage <- function(object, ...) {
  object <- check_plotted(object, ...)
  data <- plot_data(object, NULL)
  covering <- setdiff(levels(data$statistic), statistic_titles("width"))
  nominal <- expand.grid(
    level = unique(as.double(object[["level"]])),
    statistic = factor(covering, levels(data$statistic))
  )
  range_plot(data, "interval") +
    reference_line(
      ggplot2::geom_vline, ggplot2::aes(xintercept = .data$level), nominal
    ) +
    ggplot2::facet_grid(setting ~ statistic, scales = "free_x") +
    ggplot2::labs(
      x = NULL,
      caption = "Bars: two standard errors. Dashed: the nominal level."
    )
}

#' @rdname result_plots
#' @export
autoplot.cv_interval <- function(object, ...) {
  object <- check_plotted(object, ...)
  data <- titled_intervals(object, "estimate")
  range_plot(data, "interval") +
    metric_facets(data, "title") +
    ggplot2::labs(x = axis_title("True", data$title))
}

#' @rdname result_plots
#' @export
autoplot.cv_compare <- function(object, ...) {
  object <- check_plotted(object, ...)
  data <- titled_intervals(object, "difference")
  data$against <- paste("Against", data$reference)
  directions <- unique(row_resampling(object)$better)
  hint <- if (identical(directions, "lower")) {
    "(below 0, the learner is better)"
  } else if (identical(directions, "higher")) {
    "(above 0, the learner is better)"
  } else {
    "(learner minus reference)"
  }
  range_plot(data, "interval") +
    reference_line(ggplot2::geom_vline, xintercept = 0) +
    (metric_facets(data, c("against", "title")) %||%
      ggplot2::facet_wrap("against", ncol = 1)) +
    ggplot2::labs(x = paste(axis_title("Difference in", data$title), hint))
}

titled_intervals <- function(x, centre, call = caller_env()) {
  data <- interval_data(x, centre, call)
  data$title <- in_order(metric_titles(x))
  data
}

metric_facets <- function(data, by) {
  if (nlevels(data$title) > 1) {
    ggplot2::facet_wrap(
      by,
      ncol = 1, scales = "free", labeller = stacked_labels
    )
  }
}

axis_title <- function(prefix, titles) {
  paste(prefix, if (nlevels(titles) == 1) levels(titles) else "value")
}
