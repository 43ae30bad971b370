# The sentences in which cv_compare() says which learner is better.

# 1 if an interval is above 0, -1 if it is below, and otherwise 0.
interval_sign <- function(lower, upper) {
  (lower > 0) - (upper < 0)
}

# Two seeds' ends differ with twice the variance of one. This is TRUE where
# another seed has about a 5% chance, or more, of another sign.
sign_could_change <- function(lower, upper, noise_lower, noise_upper) {
  reach <- stats::qnorm(0.95) * sqrt(2)
  abs(lower) < reach * noise_lower | abs(upper) < reach * noise_upper
}

comparison_verdicts <- function(x) {
  if (!all(c("lower", "upper") %in% names(x))) {
    return(character())
  }
  resampling <- row_resampling(x)
  measures <- data.frame(
    title = metric_titles(x), better = resampling$better %||% NA,
    is_error_rate = is_error_rate(x)
  )
  side <- resampling$side %||% rep(NA, nrow(x))
  verdicts <- vapply(seq_len(nrow(x)), function(i) {
    verdict(plain_frame(x)[i, ], measures[i, ], side[[i]])
  }, character(1))
  sprintf("By %s, %s.%s", x$interval, verdicts, seed_doubts(resampling))
}

verdict <- function(row, measure, side) {
  sign <- interval_sign(row$lower, row$upper)
  if (is.na(sign) || sign == 0) {
    return("these data do not show which is better")
  }
  names <- c(as.character(row$learner), as.character(row$reference))
  higher <- names[[if (sign > 0) 1 else 2]]
  lower <- names[[if (sign > 0) 2 else 1]]
  has <- function(who, which) paste(who, "has the", which, measure$title)
  if (is.na(measure$better)) {
    has(higher, "higher")
  } else if (measure$is_error_rate) {
    paste(lower, "makes fewer errors")
  } else if (measure$better != "nearer") {
    winner <- if (measure$better == "higher") higher else lower
    paste0(has(winner, measure$better), ", which is better")
  } else if (isTRUE(side != 0)) {
    paste(has(if (side > 0) lower else higher, "better"), "(nearer its ideal)")
  } else {
    paste0(
      has(higher, "higher"),
      ", but these data do not show which is nearer its ideal"
    )
  }
}

seed_doubts <- function(resampling) {
  if (is.null(resampling)) {
    return("")
  }
  differ <- interval_sign(resampling$lower, resampling$upper) != 0
  doubtful <- (differ & resampling$side_could_change) | sign_could_change(
    resampling$lower, resampling$upper,
    resampling$noise_lower, resampling$noise_upper
  )
  ifelse(
    doubtful %in% TRUE,
    sprintf(
      " Another seed could change this verdict; for a steadier one, use %s.",
      resampling$remedy
    ),
    ""
  )
}
