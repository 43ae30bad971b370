# What the two reproduction vignettes share: verdicts and the look of a plot.

#' Whether `x` is above `times * y + plus`, or `NA` within two standard errors
#'
#' @param x,y Data frames with `case`, `estimate` and `std_error`, in one order.
#' @param times,plus Numbers.
#' @return Logical vector, named by case.
above <- function(x, y, times = 1, plus = 0) {
  stopifnot(nrow(x) > 0, identical(x$case, y$case))
  gap <- x$estimate - times * y$estimate - plus
  noise <- 2 * sqrt(x$std_error^2 + (times * y$std_error)^2)
  setNames(ifelse(abs(gap) > noise, gap > 0, NA), x$case)
}

#' Whether `x` is above a fixed level
#'
#' @inheritParams above
#' @param level Number.
above_level <- function(x, level) {
  above(x, x, times = 0, plus = level)
}

#' @param outcome Logical vector: whether each case agrees, `NA` if unclear.
verdict <- function(outcome) {
  agree <- sum(outcome %in% TRUE)
  against <- sum(outcome %in% FALSE)
  if (against == 0 && agree > length(outcome) / 2) {
    "holds"
  } else if (against > 0 && agree == 0) {
    "does not hold"
  } else {
    "holds in part"
  }
}

#' Count the cases, and name those on the smaller side if they are few
#'
#' @param outcome Logical vector, named by case.
evidence <- function(outcome) {
  sides <- list(
    "for" = names(which(outcome)), against = names(which(!outcome)),
    unclear = names(which(is.na(outcome)))
  )
  counts <- lengths(sides)
  text <- paste(counts, names(sides))
  smaller <- if (counts[["for"]] < counts[["against"]]) 1 else 2
  if (counts[[smaller]] %in% 1:5) {
    named <- paste(sides[[smaller]], collapse = "; ")
    text[[smaller]] <- sprintf("%s (%s)", text[[smaller]], named)
  }
  toString(text[counts > 0])
}

#' One row of a table of verdicts
#'
#' @param text,rule Strings.
#' @inheritParams evidence
claim <- function(text, rule, outcome) {
  data.frame(
    Claim = text, Rule = gsub("\\s+", " ", rule),
    Verdict = paste0("**", verdict(outcome), "**"), Cases = evidence(outcome)
  )
}

#' Okabe and Ito's colours, with shapes, on a plain theme
paper_style <- function() {
  list(
    ggplot2::scale_colour_manual(
      NULL,
      values = c("#0072B2", "#D55E00", "#009E73"),
      aesthetics = c("colour", "fill")
    ),
    ggplot2::scale_shape_manual(NULL, values = c(16, 17, 15)),
    ggplot2::theme_bw(base_size = 11),
    ggplot2::theme(
      legend.position = "bottom",
      legend.margin = ggplot2::margin(),
      panel.grid.minor = ggplot2::element_blank(),
      strip.background = ggplot2::element_rect(fill = "grey95")
    )
  )
}

#' Lines and points, in bands of two standard errors
bands <- function() {
  limits <- ggplot2::aes(
    ymin = .data$estimate - 2 * .data$std_error,
    ymax = .data$estimate + 2 * .data$std_error
  )
  list(
    ggplot2::geom_ribbon(limits, alpha = 0.25, colour = NA, na.rm = TRUE),
    ggplot2::geom_line(na.rm = TRUE),
    ggplot2::geom_point(size = 1.5, na.rm = TRUE)
  )
}

#' @param name String: a table in this folder, without its extension.
stored <- function(name) {
  file <- paste0(name, ".csv")
  read.csv(system.file("results", file, package = "cvmoments", mustWork = TRUE))
}

#' One statistic of a table, as the columns `estimate` and `std_error`
#'
#' @param table Data frame.
#' @param statistic String.
#' @param scale Number to multiply by.
pick <- function(table, statistic, scale = 1) {
  table$estimate <- scale * table[[statistic]]
  table$std_error <- abs(scale) * table[[paste0("se_", statistic)]]
  table
}
