#' @rdname result_plots
#' @export
autoplot.sample_size <- function(object, ...) {
  object <- check_plotted(object, ...)
  data <- size_panels(kept_detail(object, "curve"), object)
  answers <- size_panels(plain_frame(object), object)
  answers <- answers[!is.na(answers$n), ]
  data$estimate <- replace(data$value, !is.finite(data$value), NA)
  curve_plot(data, "n", curve = c("setting", "learner")) +
    reference_line(
      ggplot2::geom_hline,
      ggplot2::aes(yintercept = .data$goal), unique(data[c("setting", "goal")])
    ) +
    ggplot2::geom_vline(
      ggplot2::aes(xintercept = .data$n, colour = .data$learner), answers,
      linetype = "dotted", show.legend = FALSE
    ) +
    ggplot2::scale_x_log10("Sample size", labels = format_count) +
    panels_by(data, "setting", "free") +
    ggplot2::labs(
      caption = "Dashed: the goal. Dotted: the size needed.\nBands: 95% limits."
    )
}

size_panels <- function(rows, x) {
  margin <- rows[["margin"]] %||% rep(NA, nrow(rows))
  rows$goal <- ifelse(is.na(margin), rows[["target"]], margin)
  title <- metric_titles(x, rows)
  what <- ifelse(
    is.na(margin), paste("Mean true", title),
    paste0("Miss in ", title, ", 95th percentile (", rows[["estimator"]], ")")
  )
  rows$setting <- in_order(paste0(population_titles(x, rows), "\n", what))
  rows$learner <- factor(rows$learner, unique(x$learner))
  rows
}
