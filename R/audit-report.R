# How an audit is shown: as text, as a table and as a plot.

# What the reports need to know, besides the results.
describe_study <- function(study, estimators) {
  real <- study$real
  list(
    format_version = format_version, learner = study$learner$label,
    response = real$response, rows = length(real$y), predictors = ncol(real$x),
    counts = if (!is.null(real$classes)) c(table(real$y)),
    group = study$group, units = study$units, seed = study$seed,
    titles = rlang::set_names(
      vapply(study$case$metrics, `[[`, "", "title"), names(study$metric)
    ),
    code = vapply(estimators, estimator_code, "")
  )
}

check_audit <- function(x, arg = caller_arg(x), call = caller_env()) {
  tables <- c("estimate", "estimators", "recommendation", "observed")
  if (!is.list(x$about) || !all(vapply(x[tables], is.data.frame, NA))) {
    refuse_argument(x, "a whole result of cv_audit()", arg, call)
  }
  up_to_date(x, x$about$format_version, arg, call)
}

# One row for each metric.
audit_summary <- function(audit) {
  metric <- names(audit$about$titles)
  of <- function(part, columns) {
    take_rows(plain_frame(part)[columns], match(metric, part$metric))
  }
  unknown <- data.frame(metric, coverage = NA_real_, se_coverage = NA_real_)
  summary <- cbind(
    metric,
    title = unname(audit$about$titles),
    of(audit$estimate, c("estimate", "lower", "upper", "baseline", "interval")),
    of(audit$coverage %||% unknown, c("coverage", "se_coverage")),
    of(audit$recommendation, c("estimator", "rmse", "se_rmse"))
  )
  chosen <- match_rows(summary, audit$observed, c("metric", "estimator"))
  summary$observed <- audit$observed$estimate[chosen]
  summary
}

#' @rdname cv_audit
#' @param x,object A result of `cv_audit()`.
#' @param what `"metrics"` or `"estimators"`.
#' @export
tidy.cv_audit <- function(x, what = "metrics", ...) {
  check_no_dots(...)
  x <- check_audit(x)
  if (check_choice(what, c("metrics", "estimators")) == "metrics") {
    summary <- audit_summary(x)
    return(summary[names(summary) != "title"])
  }
  keys <- c("metric", "estimator")
  statistics <- c("rmse", "se_rmse", "bias", "se_bias")
  table <- plain_frame(x$estimators)[c(keys, statistics)]
  table$observed <- x$observed$estimate[match_rows(table, x$observed, keys)]
  table$recommended <- rows_in(table, x$recommendation, keys)
  table
}

#' @export
print.cv_audit <- function(x, ...) {
  x <- check_audit(x)
  summary <- audit_summary(x)
  print_lines(sprintf(
    "Audit of %s for %s: %s.", x$about$learner, x$about$response,
    describe_rows(x$about)
  ))
  print_section("How good is the model on new rows?")
  print_columns(performance_columns(summary))
  print_lines(exdent = 0, paste(
    "The baseline has no predictors.",
    if (!is.null(x$coverage)) {
      "\"Covers\" is how often such an interval held the truth in simulated data
       like yours."
    }
  ))
  print_section("How far does each estimator typically miss (root mse)?")
  print_columns(miss_columns(tidy(x, "estimators"), summary))
  print_lines(estimator_advice(summary, x$about$code))
  print_section("Beware")
  cautions <- if (length(x$cautions) > 0) x$cautions else no_cautions
  print_lines(paste("-", cautions))
  print_section(paste0(
    "For a methods section",
    if (length(x$cautions) > 0) ", once you have weighed the cautions"
  ))
  print_lines(x$methods, exdent = 0)
  invisible(x)
}

no_cautions <- "Nothing stood out. The audit cannot see choices that were made
  on these rows before it, such as of predictors."

print_section <- function(title) {
  cat("\n")
  print_lines(title)
}

# `columns` is a list of text, each with its heading first.
print_columns <- function(columns) {
  sides <- c("left", rep("right", length(columns) - 1))
  columns <- Map(function(x, side) format(x, justify = side), columns, sides)
  lines <- do.call(paste, c("", unname(columns), sep = "  "))
  writeLines(shorten(trimws(lines, "right"), line_width()))
}

describe_rows <- function(about) {
  counts <- about$counts[about$counts > 0]
  paste0(
    format_count(about$rows), " rows",
    if (!is.null(about$group)) {
      groups <- format_count(about$units$count)
      sprintf(" in %s groups (%s)", groups, about$group)
    },
    if (length(counts) == 2) {
      sprintf(
        ", %s with %s = %s", format_count(counts[[2]]), about$response,
        names(counts)[[2]]
      )
    } else if (length(counts) > 2) {
      sprintf(", %d classes", length(counts))
    }
  )
}

# A metric's values get the decimals that show two digits of its typical miss.
format_metric <- function(values, summary) {
  scale <- pmax(summary$rmse, abs(summary$baseline) / 200, na.rm = TRUE)
  scale[!(scale > 0) %in% TRUE] <- 0.01
  decimals <- pmax(0, 1 - floor(log10(signif(scale, 2))))
  text <- sprintf("%.*f", as.integer(decimals), round(values, decimals) + 0)
  ifelse(nchar(text) > 10, sprintf("%.3g", values), text)
}

format_ends <- function(summary) {
  ends <- lapply(summary[c("lower", "upper")], format_metric, summary)
  paste(ends$lower, "to", ends$upper)
}

performance_columns <- function(summary) {
  covers <- sprintf(
    "%.0f%% (se %.0f)", 100 * summary$coverage, 100 * summary$se_coverage
  )
  columns <- list(
    c("", summary$title),
    c("Estimate", format_metric(summary$estimate, summary)),
    c("95% interval", format_ends(summary)),
    c("Baseline", format_metric(summary$baseline, summary)),
    c("Covers", ifelse(is.na(summary$coverage), "NA", covers))
  )
  if (all(is.na(summary$coverage))) columns[-length(columns)] else columns
}

miss_columns <- function(table, summary) {
  columns <- lapply(seq_len(nrow(summary)), function(i) {
    rows <- take_rows(table, table$metric == summary$metric[[i]])
    values <- format_metric(pmax(0, rows$rmse), summary[i, ])
    marks <- ifelse(c(FALSE, rows$recommended), "*", " ")
    paste0(c(summary$title[[i]], values), marks)
  })
  c(list(c("", unique(table$estimator))), columns)
}

estimator_advice <- function(summary, code) {
  summary <- take_rows(summary, !is.na(summary$estimator))
  values <- paste(summary$title, format_metric(summary$observed, summary))
  advice <- vapply(split(values, in_order(summary$estimator)), and_list, "")
  c(
    sprintf(
      "* The cheapest sound estimator within %s of the best.",
      percent(audit_tolerance)
    ),
    "Report the estimates above, which have intervals. For one number alone:",
    sprintf("- use %s, which gives %s.", code[names(advice)], advice)
  )
}

interval_words <- c(
  nested = "nested cross-validation (Bates, Hastie and Tibshirani, 2024)",
  corrected_t = "random splits with a corrected t interval (Nadeau and Bengio,
    2003)",
  conservative_z = "random splits with a conservative z interval (Nadeau and
    Bengio, 2003)",
  wald = "cross-validation with a Wald interval",
  bootstrap = "random splits with a bootstrap interval"
)

methods_paragraph <- function(audit) {
  summary <- audit_summary(audit)
  about <- audit$about
  results <- sprintf(
    "%s %s (95%% CI %s)", summary$title,
    format_metric(summary$estimate, summary), format_ends(summary)
  )
  results <- vapply(split(results, in_order(summary$interval)), and_list, "")
  covers <- unique(round(100 * range(summary$coverage)))
  squish(paste(collapse = " ", c(
    sprintf(
      "We validated the model internally on %s, refitting it in every training
       set%s.", describe_rows(about),
      if (is.null(about$group)) "" else " and keeping each group whole"
    ),
    sprintf("%s gave %s.", capitalise(interval_words[names(results)]), results),
    if (!anyNA(covers)) {
      sprintf(
        "In %s data sets simulated to resemble ours, such intervals held the
         true value %s%% of the time.",
        format_count(audit$coverage$reps[[1]]), paste(covers, collapse = " to ")
      )
    },
    sprintf(
      "We used the R package cvmoments %s.", getNamespaceVersion("cvmoments")
    )
  )))
}

capitalise <- function(text) {
  paste0(toupper(substring(text, 1, 1)), substring(text, 2))
}

#' @rdname cv_audit
#' @export
autoplot.cv_audit <- function(object, ...) {
  check_no_dots(...)
  object <- check_audit(object)
  summary <- audit_summary(object)
  headings <- sprintf(
    "%s %s\n95%%: %s\nbaseline %s", capitalise(summary$title),
    format_metric(summary$estimate, summary), format_ends(summary),
    format_metric(summary$baseline, summary)
  )
  data <- tidy(object, "estimators")
  data$panel <- in_order(headings[match(data$metric, summary$metric)])
  data$estimator <- factor(data$estimator, rev(unique(data$estimator)))
  data$role <- factor(
    data$recommended, c(TRUE, FALSE), c("Recommended", "Other")
  )
  data$lower <- pmax(0, data$rmse - 2 * data$se_rmse)
  data$upper <- data$rmse + 2 * data$se_rmse
  ggplot2::ggplot(data, ggplot2::aes(.data$rmse, .data$estimator)) +
    ggplot2::geom_vline(xintercept = 0, colour = "grey60") +
    ggplot2::geom_pointrange(
      ggplot2::aes(
        xmin = .data$lower, xmax = .data$upper,
        colour = .data$role, shape = .data$role
      ),
      size = 0.5, na.rm = TRUE
    ) +
    ggplot2::geom_point(ggplot2::aes(.data$bias), shape = 4, na.rm = TRUE) +
    ggplot2::scale_colour_manual(NULL, values = rev(learner_colours(2))) +
    ggplot2::scale_shape_manual(NULL, values = c(17, 16)) +
    ggplot2::scale_x_continuous(
      n.breaks = 4, guide = ggplot2::guide_axis(check.overlap = TRUE)
    ) +
    ggplot2::facet_wrap("panel", scales = "free_x") +
    ggplot2::labs(
      x = "Typical miss (root mean squared error)", y = NULL,
      caption = "Bars: two standard errors. Crosses: the bias."
    ) +
    result_theme()
}

#' @rdname cv_audit
#' @export
plot.cv_audit <- function(x, ...) {
  invisible(print(autoplot(x, ...)))
}
