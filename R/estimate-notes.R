# What the results of cv_estimate() and estimator_moments() say beyond their
# numbers.

# `of_folds` says of each row whether it averages over folds, and is recycled.
undefined_detail <- function(keys, share, of_folds = FALSE) {
  rows <- which(share > 0)
  if (length(rows) > 0) {
    of_folds <- rep_len(of_folds, nrow(keys))
    take_rows(cbind(keys, share, of_folds), rows)
  }
}

may_average_folds <- function(plans) {
  vapply(plans, function(plan) {
    !isTRUE(plan$pool) && any(plan$round_sizes > 1)
  }, logical(1))
}

undefined_notes <- function(x) {
  detail <- result_detail(x, "undefined")
  if (is.null(detail)) {
    return(NULL)
  }
  worst <- detail[order(-detail$share), ]
  worst <- worst[!duplicated(worst[c("metric", "estimator")]), ]
  where <- sprintf(
    "%s for %s by %s", percent(signif(worst$share, 2)), worst$metric,
    worst$estimator
  )
  if (length(unique(x$learner)) > 1) {
    where <- paste(where, "with", worst$learner)
  }
  paste0(
    splits_left_out(where),
    if (any(worst$of_folds, na.rm = TRUE)) {
      " Fewer or stratified folds usually lose fewer."
    }
  )
}

splits_left_out <- function(where) {
  paste0(
    "Splits that could not define the metric were left out: ",
    name_some(where, 4), "."
  )
}

warn_undefined_estimates <- function(table, plans) {
  missing <- table[is.na(table$estimate), ]
  if (nrow(missing) == 0) {
    return(invisible())
  }
  plan <- Find(function(x) x$label == missing$estimator[[1]], plans)
  in_r <- !is.null(plan[["estimate"]])
  reason <- if (in_r) "its function gave none" else "no test set defined it"
  raise_warning(
    c(
      "{.val {missing$estimator[[1]]}} has no estimate of
       {.val {missing$metric[[1]]}} for {.val {missing$learner[[1]]}}, because
       {reason}.",
      i = if (!in_r) {
        "See {.topic [the metrics](cvmoments::metrics)} for what each needs."
      },
      i = if (!is.null(plan$pool)) {
        "Larger or stratified test sets may help."
      }
    ),
    "undefined"
  )
}

# Each metric has its own scale, so each value gets its own digits.
format_estimates <- function(x, name) {
  digits <- if (name == "se_resampling") 2 else 3
  values <- x[[name]]
  values[which(abs(values) < 1e-8 * row_scales(x)$unit)] <- 0
  text <- formatC(signif(values, digits), digits, format = "fg", flag = "#")
  trimws(sub("[.]$", "", text))
}

# Known ways for an estimate to mislead, beside the `keys` of the rows that they
# affect.
caution_detail <- function(case, found, keys) {
  cautions <- unlist(recursive = FALSE, lapply(
    seq_along(case$metrics), function(metric) {
      lapply(found, estimate_cautions, metric, case)
    }
  ))
  rows <- rep(seq_along(cautions), lengths(cautions))
  if (length(rows) > 0) cbind(take_rows(keys, rows), caution = unlist(cautions))
}

estimate_cautions <- function(found, number, case) {
  if (is.null(found$splits)) {
    return(NULL)
  }
  metric <- case$metrics[[number]]
  classes <- case$population$classes
  reads_probabilities <- !is.null(classes) && metric$reads != "classes"
  c(
    if (found$fields[["pooled", number]] == 1) {
      pooling_caution(metric, reads_probabilities)
    } else {
      small_test_caution(metric, found$plan, case)
    },
    untrained_caution(found, classes)
  )
}

# A user's own metric of probabilities may be an AUC.
pooling_caution <- function(metric, reads_probabilities) {
  is_own <- !is.null(metric$measure)
  if (metric$compares_rows || (is_own && reads_probabilities)) {
    "Pooling mixes the predictions of different models, which tends to make an
     AUC or a slope too low, most of all with unstratified folds."
  }
}

# A test set is small with fewer than 30 rows, or 30 of the rarest class. That
# does not harm a metric that only needs every class, nor the optimism
# bootstrap, which tests on all the rows.
small_test_caution <- function(metric, plan, case) {
  if (!metric$pools || metric$needs_every_class || plan$kind == "optimism") {
    return(NULL)
  }
  y <- case$population$y
  sizes <- if (is.factor(y)) tabulate(y) else case$n
  if (min(sizes[sizes > 0]) * plan$tested / mean(plan$round_sizes) < 30) {
    sprintf(
      "Test sets this small bias the %s. Folds or repeated holdouts with
       pool = NULL do better.", metric$title
    )
  }
}

untrained_caution <- function(found, classes) {
  if (any(found$untrained > 0)) {
    rarest <- which.max(found$untrained)
    sprintf(
      "In %d of the %d splits of %s, the training rows lack the class %s, which
       those models can then never predict.",
      found$untrained[[rarest]], ncol(found$splits), found$plan$label,
      classes[[rarest]]
    )
  }
}

pooled_note <- function(x) {
  metrics <- unique(result_detail(x, "pooled")$metric)
  if (length(metrics) > 0) {
    paste0(
      "Held-out predictions were pooled, not measured split by split, for ",
      name_some(metrics), "."
    )
  }
}

estimate_notes <- function(x) {
  c(
    event_note(x),
    pooled_note(x),
    undefined_notes(x),
    unique(result_detail(x, "cautions")$caution),
    "baseline is the same estimate with no predictors. se_resampling is how far
     another seed would move the estimate; cv_interval() says how far it may be
     from the truth."
  )
}
