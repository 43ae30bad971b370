result_titles <- c(
  cv_moments = "Cross-validation error (ce) and true error (ge)",
  holdout_moments = "Holdout error (he) and true error (ge)",
  learning_curve = "Mean true error by sample size",
  cv_error = "Cross-validation error",
  cv_interval = "Intervals for the true error",
  cv_compare = "Differences in error: learner minus reference",
  cv_coverage = "Coverage of intervals for the true error"
)

#' @rdname results
#' @param rows Whole number of rows to print, or `Inf`.
#' @export
print.cvmoments_result <- function(x, ..., rows = 40) {
  layout <- result_layout(x)
  if (is.null(layout) || nrow(x) == 0) {
    print(plain_frame(x), ...)
    return(invisible(x))
  }
  check_result(x)
  shown <- x[seq_len(min(nrow(x), check_whole(rows, 1, infinite = TRUE))), ]
  keys <- split_keys(result_verb(x), layout$keys)
  cells <- fit_columns(c(
    lapply(unclass(shown)[keys$row], format_key),
    format_statistics(shown, layout$statistics)
  ))

  print_lines(result_titles[[result_verb(x)]])
  group <- row_keys(plain_frame(shown)[keys$group])
  for (members in split(seq_along(group), match(group, group))) {
    own_cells <- lapply(cells, `[`, c(1, members + 1))
    print_group(shown[members, ], keys$group, own_cells)
  }
  printed <- intersect(layout$statistics, names(cells))
  notes <- c(result_notes(shown, printed), omissions(x, shown, printed))
  print_lines(c(if (length(notes) > 0) "", notes))
  invisible(x)
}

#' Say which rows and columns the table leaves out
#'
#' @param x,shown Results: the whole, and the rows in the table.
#' @param printed Character vector of the statistics in the table.
#' @noRd
omissions <- function(x, shown, printed) {
  layout <- result_layout(x)
  noted <- c(paste0("se_", layout$statistics), "level", "reps")
  hidden <- setdiff(names(x), c(layout$keys, printed, noted))
  more <- nrow(x) - nrow(shown)
  c(
    if (more > 0) {
      cli::pluralize("{more} more row{?s}; see print(x, rows = Inf).")
    },
    if (length(hidden) > 0) {
      paste0("Also in the result: ", toString(hidden), ".")
    }
  )
}

#' Which keys head a group of rows, and which tell its rows apart
#'
#' @param verb String.
#' @param keys Character vector.
#' @noRd
split_keys <- function(verb, keys) {
  heading <- switch(verb,
    cv_error = character(),
    learning_curve = c("population", "learner"),
    intersect(keys, c("population", "learner", "reference", "n"))
  )
  list(group = heading, row = setdiff(keys, heading))
}

#' @param key Vector.
#' @noRd
format_key <- function(key) {
  if (is.numeric(key)) {
    format(key, digits = 3, scientific = FALSE)
  } else {
    as.character(key)
  }
}

#' @param x A result.
#' @param statistics Character vector.
#' @return Named list of character vectors.
#' @noRd
format_statistics <- function(x, statistics) {
  lapply(rlang::set_names(statistics), function(name) {
    if (!inherits(x, c("cv_interval", "cv_compare"))) {
      return(mapply(format_known, x[[name]], standard_errors(x, name)))
    }
    centre <- if (inherits(x, "cv_compare")) "difference" else "estimate"
    error <- standard_errors(x, centre)
    error <- min(error[error > 0], 0.01, na.rm = TRUE)
    sprintf("%.*f", known_decimals(0, error) + (error >= 0.01), x[[name]])
  })
}

#' Pad columns under their names, and keep as many as fit on a line
#'
#' @param columns Named list of character vectors.
#' @noRd
fit_columns <- function(columns) {
  pad <- function(column, name) {
    side <- if (name %in% c("learner", "interval")) "left" else "right"
    format(c(name, shorten(column, line_width() - 24)), justify = side)
  }
  padded <- Map(pad, columns, names(columns))
  widths <- vapply(padded, function(column) nchar(column[[1]], "width"), 1L)
  padded[cumsum(widths + 2) <= line_width() | seq_along(padded) == 1]
}

#' @param x A result with the rows of one group.
#' @param keys Character vector of the keys that they share.
#' @param cells List of padded columns, each under its name.
#' @noRd
print_group <- function(x, keys, cells) {
  heading <- vapply(unclass(x)[keys], function(key) format_key(key[[1]]), "")
  prefix <- c(population = "", learner = "", reference = "against ", n = "n = ")
  if (length(keys) > 0) {
    how <- result_detail(x, "dealing")$how
    shared <- if (length(how) == nrow(x) && all(how == how[[1]])) how[[1]]
    print_lines(c("", toString(c(paste0(prefix[keys], heading), shared))))
  }
  writeLines(paste0("  ", do.call(paste, c(unname(cells), sep = "  "))))
  print_lines(
    c(result_detail(x, "reasons")$reason, comparison_verdicts(x)),
    exdent = 0
  )
}

#' @param x A result with the rows of one group.
#' @noRd
comparison_verdicts <- function(x) {
  if (!inherits(x, "cv_compare") || !all(c("lower", "upper") %in% names(x))) {
    return(character())
  }
  winner <- ifelse(
    x$upper < 0, as.character(x$learner), as.character(x$reference)
  )
  verdict <- ifelse(
    x$upper < 0 | x$lower > 0,
    paste(winner, "makes fewer errors"),
    "these data do not show which is better"
  )
  sprintf("By %s, %s.", x$interval, verdict)
}

#' What a reader needs to know to read the table
#'
#' @param x A result.
#' @param shown Character vector of the statistics in the table.
#' @noRd
result_notes <- function(x, shown) {
  level <- x[["level", exact = TRUE]]
  c(
    if (is.numeric(level)) {
      paste0("Nominal level: ", toString(percent(unique(level))), ".")
    },
    if (isTRUE(any(x[["lower"]] == x[["upper"]]))) {
      "An interval has no width because no held-out loss varied. That shows too
       few errors to measure, not certainty."
    },
    if (inherits(x, "cv_error")) {
      "cv_interval() says how far such a figure can be trusted."
    },
    precision_note(x, shown),
    correlation_notes(x),
    if (!is.null(result_detail(x, "capped"))) {
      "The cap on replicates came before the precision asked for; set reps for
       more."
    }
  )
}

#' @inheritParams result_notes
#' @noRd
precision_note <- function(x, shown) {
  errors <- unlist(lapply(shown, standard_errors, x = x))
  reps <- x[["reps", exact = TRUE]]
  if (all(is.na(errors)) || !is.numeric(reps)) {
    return(NULL)
  }
  # A statistic that has lost its standard errors may be an estimate.
  stated <- all(paste0("se_", setdiff(shown, "baseline")) %in% names(x))
  if (!any(errors > 0 & reps > 0, na.rm = TRUE)) {
    return(if (stated) "All values shown are exact.")
  }
  counts <- format_count(unique(range(reps[reps > 0], na.rm = TRUE)))
  paste0(
    "Brackets hold the standard error of the last digit, from ",
    paste(counts, collapse = " to "), " replicates.",
    if (stated && any(errors == 0, na.rm = TRUE)) " Other values are exact."
  )
}

#' @param x A result.
#' @noRd
correlation_notes <- function(x) {
  fixed <- !is.null(result_detail(x, "fixed"))
  columns <- c("cor_ce_ge", "cor_he_ge", if (!fixed) "cor_theory")
  has_gap <- function(columns) {
    rowSums(is.na(plain_frame(x)[intersect(columns, names(x))])) > 0
  }
  statistics <- result_layout(x)$statistics
  partial <- has_gap(statistics[!startsWith(statistics, "cor_")])
  c(
    if (any(partial)) "A statistic is NA in rows that were made without it.",
    if (any(has_gap(columns) & !partial)) {
      "A correlation is NA where the estimate or the true error is constant (or
       too nearly constant to measure)."
    },
    if (fixed) {
      "These moments are conditional on one fixed sample, to which cor_theory
       does not apply."
    }
  )
}
