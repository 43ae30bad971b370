# How far each estimator will miss on the real data: simulated in the matched
# population, and corrected by what the real rows show.

# Returns a list of estimators, named by their labels.
audit_estimators <- function(estimator, study) {
  estimator <- estimator %||% audit_candidates(study)
  estimators <- check_estimators(estimator, study$call)
  real <- study$sample
  plan_estimators(estimators, real, study$call)
  estimators <- lapply(estimators, for_kept_rows, real)
  made <- case_sample(list(
    n = study$units$count, population = list(group = study$group)
  ))
  plans <- plan_estimators(estimators, made, study$call)
  check_plans_suit(plans, study$case, study$call)
  estimators
}

# They are few, and share their fits where they can, to keep an audit quick.
audit_candidates <- function(study) {
  stratify <- !is.null(study$real$classes)
  folds <- matching_folds(study)
  candidates <- list(
    est_apparent(),
    est_holdout(stratify = stratify),
    if (folds > 5) est_cv(5, 1, stratify),
    est_cv(folds, 1, stratify),
    est_cv(folds, 5, stratify),
    if (!any(measures_calibration(study))) est_bootstrap(".632+", 50),
    est_bootstrap("optimism", 50),
    if (!is.null(study$group)) est_cv(folds, 1, stratify, by_group = FALSE)
  )
  lapply(Filter(length, candidates), function(estimator) {
    estimator$label <- sub("stratified ", "", estimator$label)
    estimator
  })
}

measures_calibration <- function(study) {
  vapply(study$case$metrics, `[[`, "", "better") == "nearer"
}

# The estimators on the real rows: as they are (`observed`), with enough repeats
# to take out the luck of the splits (`steady`), and the `reference` against
# which those are measured.
real_estimates <- function(study, estimators) {
  steady <- lapply(estimators, with_more_repeats)
  names(steady) <- paste("steady", seq_along(steady))
  reference <- matching_estimator(study, repeats = 10)
  all <- estimate_real(study, c(estimators, steady, reference))
  list(
    observed = all[all$estimator %in% names(estimators), ],
    steady = take_rows(all, all$estimator %in% names(steady)),
    reference = take_rows(all, all$estimator == names(reference))
  )
}

with_more_repeats <- function(estimator) {
  settings <- estimator$settings
  if (!is.null(settings[["repeats"]])) {
    enough <- ceiling(100 / (settings[["folds"]] %||% 1))
    estimator$settings$repeats <- as.integer(max(settings$repeats, enough))
  }
  estimator
}

predicted_moments <- function(population, study, estimators, real, reps) {
  matched <- matching_estimator(study)
  all <- without_notes(estimator_moments(
    population, study$learner, study$units$count,
    c(estimators, matched),
    metric = study$metric, reps = reps, seed = study$seed,
    threads = study$threads
  ))
  moments <- all[all$estimator %in% names(estimators), ]
  of_metric <- match(moments$metric, names(study$metric))
  made <- take_rows(all, which(all$estimator == names(matched))[of_metric])
  reference <- take_rows(real$reference, of_metric)
  surprise <- (real$steady$estimate - reference$estimate) -
    (moments$mean_estimate - made$mean_estimate)
  from_splits <- rowSums(
    cbind(real$steady$se_resampling, reference$se_resampling)^2,
    na.rm = TRUE
  )
  from_rows <- (contrast_noise * made$sd_estimate)^2
  shift_bias(moments, surprise, from_splits + from_rows)
}

# Two estimators' difference on one sample, averaged over splits, varies from
# sample to sample by about this share of either one's standard deviation.
contrast_noise <- 0.4

# The population usually predicts that difference better than one sample shows
# it. So a `surprise` within two standard errors is ignored, and a larger one
# moves the bias by a share that grows with it.
shift_bias <- function(moments, surprise, variance) {
  weight <- pmax(0, 1 - 4 * variance / surprise^2)
  moved <- which(weight > 0 & moments$rmse > 0)
  shift <- (weight * surprise)[moved]
  noise <- (weight^2 * variance)[moved]
  old <- take_rows(moments, moved)
  bias <- old$bias + shift
  rmse <- sqrt(pmax(0, old$rmse^2 - old$bias^2) + bias^2)
  moments$mean_estimate[moved] <- old$mean_estimate + shift
  moments$se_mean_estimate[moved] <- sqrt(old$se_mean_estimate^2 + noise)
  moments$bias[moved] <- bias
  moments$se_bias[moved] <- sqrt(old$se_bias^2 + noise)
  moments$rmse[moved] <- rmse
  moments$se_rmse[moved] <- sqrt(old$se_rmse^2 + noise * (bias / rmse)^2)
  moments
}

# Two kinds of estimator are chosen only for want of another: one that splits
# groups, and a single holdout, which ties with the best only where the
# simulation tells none apart. A metric that no sample defined gets no advice.
recommend_fairly <- function(moments, estimators) {
  poor <- vapply(estimators, function(x) {
    isFALSE(x$settings[["by_group"]]) ||
      (x$kind == "holdout" && x$settings$repeats == 1)
  }, NA)[moments$estimator]
  usable <- is.finite(moments$rmse + moments$se_rmse) &
    (!poor | all(poor | moments$apparent))
  if (!any(usable)) {
    return(moments[0, ])
  }
  without_notes(recommend(moments[usable, ], audit_tolerance))
}

# With one data set to estimate from, fits are cheap and accuracy matters more.
audit_tolerance <- 0.02

# The call that makes an estimator, as text, or its label if it holds code.
estimator_code <- function(estimator) {
  name <- estimator_kinds[[estimator$kind]]$constructor
  if (is.null(name)) {
    return(estimator$label)
  }
  defaults <- lapply(formals(name), eval)
  settings <- estimator$settings[names(defaults)]
  is_default <- function(x, default) isTRUE(all.equal(x, default))
  shown <- seq_along(settings) == 1 |
    !as.logical(Map(is_default, settings, defaults))
  values <- lapply(settings[shown], function(x) {
    if (is.numeric(x)) signif(as.double(x), 3) else x
  })
  names(values)[seq_along(values) == 1] <- ""
  paste(deparse(as.call(c(as.name(name), values))), collapse = "")
}
