# What the print-outs of intervals say beyond their numbers.

# An end is worth a note if its noise is above this share of the width.
noticeable_noise <- 0.1

few_events <- 20
few_errors <- 5

# An interval's centre and ends share the decimals that its error warrants, and
# so do all the rows of one metric.
interval_format <- function(centre) {
  function(x, name) {
    coarsest <- 0.01 * row_scales(x)$unit
    errors <- standard_errors(x, centre)
    errors <- pmin(replace(errors, errors == 0, NA), coarsest, na.rm = TRUE)
    error <- stats::ave(errors, metric_titles(x), FUN = min)
    decimals <- mapply(known_decimals, 0, error) + (error >= coarsest)
    sprintf("%.*f", pmax(0, decimals), x[[name]])
  }
}

# Each row's resampling detail, or NAs. Matching the ends as well as the keys
# tells apart two runs that were bound together.
row_resampling <- function(x) {
  detail <- result_detail(x, "resampling")
  if (!is.null(detail)) {
    by <- c(result_keys(x), "lower", "upper")
    take_rows(detail, match_rows(x, detail, by))
  }
}

interval_notes <- function(x) {
  resampling <- row_resampling(x)
  c(
    event_note(x),
    lost_splits_note(x, resampling$undefined),
    no_width_note(x), few_events_note(resampling$events),
    few_errors_note(x, resampling$rows), noise_notes(x, resampling)
  )
}

# How a note refers to each row, as in "auc by corrected_t (CART)".
interval_labels <- function(x) {
  names <- as.character(x$interval)
  if (!all(is_error_rate(x))) {
    names <- paste(x$metric, "by", names)
  }
  if (length(unique(x$learner)) > 1) {
    names <- paste0(names, " (", x$learner, ")")
  }
  names
}

lost_splits_note <- function(x, shares) {
  lost <- which(shares > 0)
  if (length(lost) > 0) {
    labels <- interval_labels(x)
    lost <- lost[order(-shares[lost])]
    lost <- lost[!duplicated(labels[lost])]
    where <- paste(percent(signif(shares[lost], 2)), "for", labels[lost])
    paste(
      splits_left_out(where),
      "The results describe only the other splits. Where test sets are too
       small, a larger test_fraction loses fewer."
    )
  }
}

no_width_note <- function(x) {
  if (isTRUE(any(x[["lower"]] == x[["upper"]]))) {
    "An interval has no width because no held-out result varied. That shows too
     little variation to measure, not certainty."
  }
}

few_events_note <- function(events) {
  if (isTRUE(any(events < few_events))) {
    cli::pluralize(
      "Only {min(events, na.rm = TRUE)} row{?s} {?is/are} outside the commonest
       class. With so few events an interval can be much too narrow, and more
       resampling does not help."
    )
  }
}

few_errors_note <- function(x, rows) {
  errors <- round(x[["estimate"]] * rows)
  few <- errors[which(errors < few_errors & is_error_rate(x))]
  if (length(few) > 0) {
    cli::pluralize(
      "An estimate rests on about {min(few)} error{?s}, too few for resampling
       to measure. Its interval is at least the exact binomial one."
    )
  }
}

noise_notes <- function(x, resampling) {
  noise <- pmax(resampling$noise_lower, resampling$noise_upper)
  share <- noise / (resampling$upper - resampling$lower)
  noisy <- which(share > noticeable_noise)
  c(
    if (length(noisy) > 0) {
      amounts <- paste(signif(noise, 1), "for", interval_labels(x))[noisy]
      sprintf(
        "From seed to seed the ends vary by about %s. For steadier ones, use
         %s.",
        name_some(amounts, 4), toString(unique(resampling$remedy[noisy]))
      )
    },
    if (any(x$interval == "wald")) {
      "The wald interval comes from one set of folds, so it cannot show how far
       another seed would move it."
    }
  )
}
