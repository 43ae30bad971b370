# The paragraph for a methods section. Each function returns some sentences, or
# NULL.

methods_paragraph <- function(audit, audited) {
  headline <- audit_headline(audit)
  squish(paste(collapse = " ", c(
    sprintf(
      "We validated the model (%s) internally on %s.", audit$about$learner,
      describe_rows(audit$about)
    ),
    left_out_words(audited$left_out),
    missing_value_words(audited),
    estimate_words(audit, audited, headline),
    shared_term_words(audited),
    interval_words(audit, audited, headline),
    coverage_words(audit$coverage),
    sprintf(
      "The software was the R package cvmoments %s, with seed %d.",
      getNamespaceVersion("cvmoments"), audited$seed
    )
  )))
}

# The rows that are not used, by reason. A model that is audited on its own
# frame knows of dropped rows that the frame lacks.
count_left_out <- function(inputs, model) {
  dropped <- setdiff(seq_len(nrow(inputs$data)), inputs$sample$kept)
  if (!is_fitted_model(model)) {
    return(c("whose response was missing" = length(dropped)))
  }
  omitted <- stats::na.action(model)
  incomplete <- if (is.null(omitted)) {
    used <- intersect(all.vars(inputs$formula), names(inputs$data))
    sum(!vctrs::vec_detect_complete(inputs$data[used])[dropped])
  } else {
    length(if (is.list(omitted)) omitted$omit else omitted)
  }
  c(
    "with missing values" = incomplete,
    "that the model's own fit excluded" = max(0, length(dropped) - incomplete)
  )
}

count_of <- function(count, noun) {
  paste0(format_count(count), " ", noun, ifelse(count == 1, "", "s"))
}

left_out_words <- function(counts) {
  counts <- counts[counts > 0]
  if (length(counts) > 0) {
    reasons <- paste(count_of(counts, "further row"), names(counts))
    sprintf("We left out %s.", and_list(reasons))
  }
}

missing_value_words <- function(audited) {
  x <- audited$real$x
  # An interaction's columns only repeat the gaps of its variables.
  inputs <- input_columns(audited, kept_columns(audited))
  inputs <- if (all(names(inputs) %in% names(x))) x[names(inputs)] else inputs
  gaps <- vapply(inputs, function(column) sum(is.na(column)), numeric(1))
  if (sum(gaps) == 0 || !anyNA(x)) {
    return(NULL)
  }
  is_label <- vapply(inputs, function(column) {
    is.factor(column) || column_type(column) %in% nominal_types
  }, NA)
  counts <- c(number = sum(gaps[!is_label]), label = sum(gaps[is_label]))
  fills <- unique(fills_missing(audited$learner))
  fates <- if (identical(fills, TRUE)) {
    paste(
      count_of(counts, names(counts)),
      ifelse(counts == 1, "was", "were"),
      c("filled in with the training rows' mean", "taken as a separate level")
    )[counts > 0]
  } else {
    paste(
      count_of(sum(counts), "value"),
      if (sum(counts) == 1) "was" else "were",
      "left to the model's own rule",
      if (any(fills)) "(for a linear model, the training rows' mean)"
    )
  }
  sprintf(
    "Predictors were missing in %s: %s.",
    count_of(sum(!vctrs::vec_detect_complete(inputs)), "row"), and_list(fates)
  )
}

# A flag for each learner that makes predictions.
fills_missing <- function(learner) {
  if (is_wrapper(learner)) {
    return(unlist(lapply(learner$inner, fills_missing)))
  }
  learner_kind(learner$kind)$fills_missing
}

estimate_words <- function(audit, audited, headline) {
  labels <- unique(headline$estimator)
  estimators <- audited$estimators[labels]
  plans <- plan_estimators(estimators, audited$sample, audited$call)
  unlist(Map(function(estimator, plan) {
    rows <- take_rows(headline, headline$estimator == estimator$label)
    observed <- audit$observed[rows_in(
      audit$observed, rows, c("metric", "estimator")
    ), ]
    c(
      sprintf(
        "We used %s%s. This gave %s.", estimator_words(estimator, plan),
        refitting_words(estimator, plan, audited),
        and_list(headline_words(rows))
      ),
      pooling_words(observed, plan, rows),
      lost_split_words(observed, rows)
    )
  }, estimators, plans))
}

estimator_words <- function(estimator, plan) {
  settings <- estimator$settings
  stratified <- if (isTRUE(settings$stratify)) "stratified"
  repeats <- if (isTRUE(settings$repeats > 1)) {
    sprintf("%d repeats of", settings$repeats)
  }
  paste(collapse = " ", switch(estimator$kind,
    cv = c(
      repeats, stratified,
      if (settings$folds == Inf) "leave-one-out",
      if (settings$folds < Inf) sprintf("%.0f-fold", settings$folds),
      "cross-validation"
    ),
    holdout = c(
      repeats, "a", stratified, "random holdout of",
      percent(signif(settings$test_fraction, 2))
    ),
    bootstrap = sprintf(
      "the %s bootstrap (%s)", chartr("_", "-", settings$type),
      count_of(settings$times, "resample")
    ),
    apparent = "the apparent value, from the training rows themselves",
    splits = c(count_of(plan$fits, "split"), "of our own"),
    tuning = c("the", if (settings$correct) "corrected", "score from tuning"),
    sprintf("an estimator of our own (%s)", estimator$label)
  ))
}

refitting_words <- function(estimator, plan, audited) {
  if (is.null(plan$splitter)) {
    return("")
  }
  sprintf(
    ", %s the model in every training set%s",
    if (is_wrapper(audited$learner)) "choosing and refitting" else "refitting",
    if (is.null(audited$group)) {
      ""
    } else if (isFALSE(estimator$settings[["by_group"]])) {
      " but ignoring the groups"
    } else {
      " and keeping each group whole"
    }
  )
}

pooling_words <- function(observed, plan, headline) {
  if (is.null(plan$pool) || plan$fits == 1) {
    return(NULL)
  }
  pooled <- headline$metric %in% result_detail(observed, "pooled")$metric
  if (all(pooled)) {
    "Held-out predictions were pooled."
  } else if (any(pooled)) {
    sprintf(
      "Test sets were pooled for the %s, and otherwise averaged.",
      and_list(headline$title[pooled])
    )
  } else {
    "Results were averaged over the test sets."
  }
}

lost_split_words <- function(observed, headline) {
  lost <- result_detail(observed, "undefined")
  if (!is.null(lost)) {
    titles <- headline$title[match(lost$metric, headline$metric)]
    shares <- paste(percent(signif(lost$share, 2)), "for the", titles)
    sprintf(
      "Splits that could not define a metric were left out: %s.",
      and_list(shares)
    )
  }
}

# A fitted model or a workflow computes its terms afresh in each fit.
shared_term_words <- function(audited) {
  blueprint <- audited$real$blueprint
  bases <- names(blueprint$terms)[blueprint$expansion$widths > 1]
  terms <- union(blueprint$pooled, bases)
  if (length(terms) > 0 && !reads_own_columns(audited$learner)) {
    sprintf("We computed %s once, from all the rows.", and_list(terms))
  }
}

interval_words <- function(audit, audited, headline) {
  known <- !is.na(headline$lower)
  if (!any(known)) {
    return("No interval was computed.")
  }
  reasons <- unique(stats::na.omit(unmatched_reasons(audit$estimate)[known]))
  kinds <- headline$interval
  sources <- rep(NA_character_, length(kinds))
  sources[kinds == "matched"] <- sprintf(
    "how far the estimate fell from the truth in %s data sets simulated to
     resemble ours", format_count(audited$reps)
  )
  for (method in fallback_methods(audited)) {
    sources[kinds == method$kind] <- resampling_words(method)
  }
  counted <- vapply(audited$case$metrics, counting, "", audited$case$population)
  limits <- c(
    if (any(kinds[known] != "matched")) "hold the estimate",
    if (any(counted != "nothing")) "reach the binomial limits of the counts"
  )
  titles <- split(headline$title[known], in_order(sources[known]))
  whose <- if (length(titles) > 1 || !all(known)) {
    paste(" for the", vapply(titles, and_list, ""))
  }
  c(
    sprintf("Intervals%s came from %s.", whose %||% "", names(titles)),
    if (length(reasons) > 0) {
      sprintf("We chose resampling because %s.", and_list(reasons))
    },
    if (length(limits) > 0) {
      sprintf("Where needed, intervals were widened to %s.", and_list(limits))
    }
  )
}

resampling_words <- function(method) {
  splits <- sprintf(
    "%.0f random splits that tested on %s", method$splits,
    percent(signif(method$test_units / method$units, 2))
  )
  switch(method$kind,
    nested = sprintf(
      "%.0f repeats of nested %.0f-fold cross-validation (Bates, Hastie and
       Tibshirani, 2024)", method$rounds, method$folds
    ),
    corrected_t = paste0(
      splits, ", by the corrected t method (Nadeau and Bengio, 2003)"
    ),
    conservative_z = sprintf(
      "%s and %.0f halvings, by the conservative z method (Nadeau and Bengio,
       2003)", splits, method$rounds - 1
    )
  )
}

coverage_words <- function(coverage) {
  covers <- unique(round(100 * range(coverage$coverage %||% NA)))
  if (!anyNA(covers)) {
    sprintf(
      "Repeated on each of %s further simulated data sets, the whole method gave
       intervals that held the truth %s%% of the time.",
      format_count(coverage$reps[[1]]), paste(covers, collapse = " to ")
    )
  }
}
