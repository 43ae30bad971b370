# Leave-one-out is a usual candidate up to this many rows or groups.
most_left_out <- 200

# An estimator that fails on more of the samples than this is not recommended.
most_undefined <- 0.05

# Returns the `estimators` that suit any of the case's metrics, and for each
# metric and estimator whether it `suits`.
usual_candidates <- function(case, sample) {
  units <- sample_units(sample, by_group = TRUE)$count
  by_metric <- lapply(case$metrics, candidates_for, units, case$population)
  labels <- lapply(by_metric, vapply, `[[`, character(1), "label")
  estimators <- unlist(by_metric, recursive = FALSE)
  estimators <- estimators[!duplicated(unlist(labels))]
  estimators <- estimators[order(vapply(estimators, candidate_rank, 1))]
  all_labels <- vapply(estimators, `[[`, character(1), "label")
  suits <- lapply(labels, function(own) all_labels %in% own)
  list(estimators = estimators, suits = unlist(suits))
}

# The apparent value comes first, then splits by their number of fits, then
# leave-one-out and the bootstraps.
candidate_rank <- function(estimator) {
  settings <- estimator$settings
  switch(estimator$kind,
    apparent = 0,
    holdout = 1,
    cv = min(settings$folds * settings$repeats, 1000),
    if (settings$type == "optimism") 1002 else 1001
  )
}

candidates_for <- function(metric, units, population) {
  of_set <- !metric$is_mean
  calibrates <- metric$better == "nearer"
  stratify <- of_set && !is.null(population$classes)
  folds <- function(folds, repeats = 1, pool = NULL) {
    fewest_rows <- if (of_set) 2 else 1
    if (folds * fewest_rows <= units) {
      list(est_cv(folds, repeats, stratify, pool))
    }
  }
  c(
    list(est_apparent(), est_holdout(stratify = stratify)),
    folds(5), folds(10), folds(10, 10),
    if (of_set && !metric$pools) folds(10, 10, pool = TRUE),
    if (!of_set && units <= most_left_out) list(est_cv(Inf)),
    if (!calibrates) list(est_bootstrap(".632+")),
    list(est_bootstrap("optimism"))
  )
}

# What fewest_fits_rule() chooses from.
estimator_choices <- function(table) {
  eligible <- eligible_estimators(table)
  rows <- table[eligible, ]
  list(
    eligible = eligible, name = as.character(rows$estimator), fits = rows$fits,
    value = rows$rmse, error = rows$se_rmse,
    correlations = error_correlations(rows, "rmse"),
    noun = "estimator", work = "fits",
    remarks = function(i) {
      c(
        describe_fits(rows$fits[[i]]), repeats_advice(rows, i),
        passed_over(table, eligible, rows$rmse[[i]])
      )
    }
  )
}

# The apparent value cannot show overfitting, so its success in one population
# would be no guide to real data. It is chosen only for want of anything else.
eligible_estimators <- function(table, call = caller_env(4)) {
  needed <- c("rmse", "se_rmse", "undefined", "fits", "apparent")
  known <- if (all(needed %in% names(table))) {
    is.finite(table$rmse + table$se_rmse)
  }
  if (!any(known)) {
    raise_error(
      "{.arg x} must have values of {.var {needed}} for some estimator of each
       metric.",
      "argument", call
    )
  }
  reliable <- known & table$undefined <= most_undefined
  tested <- table$apparent %in% FALSE
  which(Find(any, list(reliable & tested, known & tested, known)))
}

describe_fits <- function(fits) {
  if (!is.na(fits)) {
    sprintf("It takes %s fit%s.", format_count(fits), if (fits > 1) "s" else "")
  }
}

repeats_advice <- function(rows, row) {
  repeats <- rows[["repeats"]]
  # Leave-one-out has no luck to take out.
  split_once <- isTRUE(repeats[row] == 1) && rows$fits[[row]] < rows$n[[row]]
  if (split_once && !any(repeats > 1, na.rm = TRUE)) {
    "No repeated splits were tried. Repeats, as in est_cv(10, repeats = 10),
     take out the luck of one split and may miss by less."
  }
}

passed_over <- function(table, eligible, rmse) {
  better <- setdiff(which(table$rmse < rmse), eligible)
  why <- ifelse(
    table$undefined[better] > most_undefined,
    sprintf(
      "gives no estimate on %s of samples",
      percent(signif(table$undefined[better], 2))
    ),
    "would not reveal overfitting"
  )
  sprintf("%s misses by less here, but %s.", table$estimator[better], why)
}
