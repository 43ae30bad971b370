#' Audit a model's validation in one call
#'
#' Says how good a model is on new rows, which estimator to use, how far that
#' estimator and the interval can be trusted, and what to beware of. It ends
#' with a paragraph for a methods section.
#'
#' @section What it does:
#' 1. [cv_interval()] gives each metric an estimate and a 95% interval. The
#'    *baseline* is the estimate for a model with no predictors.
#' 2. [pop_like()] makes a population like your data, where the truth is known.
#' 3. [estimator_moments()] finds how far each estimator misses the truth there,
#'    and [recommend()] takes the cheapest within 2% of the best. It passes over
#'    the apparent value, a single holdout and any estimator that splits groups.
#' 4. [cv_coverage()] counts how often the intervals hold the truth there.
#'    It uses their default numbers of splits; step 1 uses more, to be steadier.
#'
#' The real rows can show one thing directly: how much worse or better an
#' estimator says the model is than repeated 10-fold cross-validation does. That
#' is mostly the cost of its smaller training sets. Where the real rows clearly
#' disagree with the population about it, they correct the estimator's `bias`,
#' `mean_estimate` and `rmse`.
#'
#' The typical misses are predictions from one sample, and share its luck. They
#' cannot allow for outliers or classes that your rows lack. See
#' `vignette("validation")` for how they compare with the real ones.
#'
#' @section Cautions:
#' The audit speaks up when it finds:
#'
#' * a class with under 30 rows, or under 20 groups;
#' * an interval that reaches the baseline;
#' * rows that repeat or nearly repeat, or an unused or many-valued column whose
#'   rows are alike, as the visits of one patient are;
#' * separation in a logistic model, or other warnings from the learner;
#' * a population that does not match, or an interval that covers too seldom.
#'
#' Silence is no proof. In particular, it cannot see a choice of predictors that
#' you made on these same rows, nor that new rows will come from elsewhere.
#'
#' @section Time:
#' With the defaults for classes it fits the model about 90,000 times, or 20,000
#' for a learner written in R. If that looks like taking over half a minute,
#' a message of class `cvmoments_message_slow` says so at the start. The time is
#' nearly in proportion to `reps`.
#'
#' @inheritParams pop_like
#' @param estimator An estimator or a list of them (see [estimators]). `NULL` is
#'   the apparent value, a holdout of one third, 5, 10 and 5 x 10 folds, and the
#'   .632+ and optimism bootstraps with 50 resamples. For classes the splits are
#'   stratified.
#' @param metric One or several metrics; see [metrics]. `NULL` is the error
#'   rate, AUC and Brier score for classes, or the first alone if the learner
#'   gives no probabilities, and the squared error for numbers.
#' @param reps Whole number of simulated samples, at least 10. Coverage uses
#'   half of them. `NULL` is 200, or 40 for a learner written in R.
#' @param coverage Flag: whether to simulate the intervals' coverage, which
#'   takes over half of the time.
#' @return A list of class `cv_audit`:
#'
#'   * `estimate`, as from [cv_interval()], with a column `baseline`;
#'   * `estimators`, as from [estimator_moments()];
#'   * `recommendation`, as from [recommend()];
#'   * `observed`, each estimator on the real rows, as from [cv_estimate()];
#'   * `coverage`, as from [cv_coverage()], or `NULL`;
#'   * `population`, as from [pop_like()];
#'   * `cautions` and `methods`, which are text.
#'
#'   `tidy()` gives one row for each metric, or with `what = "estimators"` one
#'   for each metric and estimator. `autoplot()` and `plot()` show the typical
#'   misses, under each metric's estimate and interval.
#' @examples
#' fit <- glm(case ~ spontaneous + induced, binomial, infert)
#' audit <- cv_audit(fit, metric = "auc", reps = 40, seed = 1)
#' audit
#' tidy(audit)
#' plot(audit)
#' @export
cv_audit <- function(formula, data, learner, estimator = NULL, ...,
                     metric = NULL, group = NULL, weight_type = NULL,
                     reps = NULL, coverage = TRUE, seed = NULL,
                     threads = NULL) {
  check_no_dots(...)
  call <- current_env()
  inputs <- read_inputs(formula, data, learner, group, weight_type, call)
  study <- real_study(inputs, metric, seed, threads)
  estimators <- audit_estimators(estimator, study)
  usual_reps <- if (is_written_in_r(study$learner)) 40 else 200
  reps <- check_whole(reps %||% usual_reps, 10, 1e9, arg = "reps")
  coverage_reps <- if (check_flag(coverage)) ceiling(reps / 2) else 0
  # This refuses data that are too large before any work is done on them.
  made_size(study, NULL)
  fits <- count_audit_fits(study, estimators, reps, coverage_reps)
  check_fit_count(list(study$case), fits, call)
  trial <- trial_run(study)
  announce_time(trial$seconds, study, estimators, reps, coverage_reps)

  real <- real_estimates(study, estimators)
  population <- matched_population(study)
  moments <- predicted_moments(population, study, estimators, real, reps)
  audit <- list(
    estimate = audit_intervals(study, real$reference, reps),
    estimators = moments,
    recommendation = recommend_fairly(moments, estimators),
    observed = real$observed,
    coverage = if (coverage) audit_coverage(population, study, coverage_reps),
    population = population,
    about = describe_study(study, estimators)
  )
  audit$cautions <- audit_cautions(audit, study, trial$warnings)
  audit$methods <- methods_paragraph(audit)
  structure(audit, class = "cv_audit")
}

# The one real interval can afford more splits than the default, which keeps the
# luck of the seed out of the headline.
audit_intervals <- function(study, reference, reps) {
  settings <- list(
    repeats = min(max(25, reps %/% 2), 100),
    splits = min(max(100, 5 * reps), 1000)
  )
  find <- function() {
    case_intervals(
      list(study$case), study$sample,
      settings = settings, seed = study$seed, threads = study$threads
    )
  }
  intervals <- without_notes(find())
  # Calibration has an ideal value, and no baseline to beat.
  baseline <- replace(reference$baseline, measures_calibration(study), NA)
  intervals$baseline <- baseline[match(intervals$metric, reference$metric)]
  intervals
}

audit_coverage <- function(population, study, reps) {
  without_notes(cv_coverage(
    population, study$learner, study$units$count, "auto",
    metric = study$metric, reps = reps, seed = study$seed,
    threads = study$threads
  ))
}

# One cross-validation, which shows the `seconds` that a fit takes and the
# `warnings` that the learner gives.
trial_run <- function(study) {
  warnings <- list()
  started <- proc.time()[["elapsed"]]
  withCallingHandlers(
    estimate_study(study, est_cv(matching_folds(study)), study$metric),
    cvmoments_warning = function(warning) {
      warnings[[length(warnings) + 1]] <<- warning
      tryInvokeRestart("muffleWarning")
    }
  )
  list(warnings = warnings, seconds = seconds_a_fit(study, started))
}

# A quick trial is mostly set-up, so it is timed again with more fits.
seconds_a_fit <- function(study, started) {
  seconds <- proc.time()[["elapsed"]] - started
  if (seconds >= 2) {
    return(seconds / matching_folds(study))
  }
  seconds <- time_holdouts(study, 60)
  if (seconds >= 0.2) seconds / 60 else time_holdouts(study, 600) / 600
}

time_holdouts <- function(study, fits) {
  run <- quiet_run(new_run(study$seed, study$threads, 1))
  holdouts <- list(est_holdout(1 / matching_folds(study), fits))
  sample <- study$sample
  plans <- plan_estimators(holdouts, sample, study$call)
  job <- splits_job(study$case, plans, all_predictions(study$case), run)
  system.time(run_splits(job, run, NULL), gcFirst = FALSE)[["elapsed"]]
}

# Roughly how many fits an audit takes. A true performance counts as three.
count_audit_fits <- function(study, estimators, reps, coverage_reps) {
  sample <- study$sample
  plans <- plan_estimators(estimators, sample, study$call)
  a_sample <- count_plan_fits(plans, sample$rows)
  request <- interval_request("auto", 0.95, list(), NULL, study$units)
  methods <- interval_methods(request, study$case, study$units, study$call)
  an_interval <- count_interval_fits(methods)
  matching_fits <- matching$samples * (10 + 3 * matching$steps)
  matching_fits + (reps + 3) * (a_sample + 3) +
    (coverage_reps + max(1, min(reps / 40, 5))) * (an_interval + 15)
}

slow_seconds <- 30

announce_time <- function(seconds_a_fit, study, estimators, reps,
                          coverage_reps) {
  fits <- function(...) count_audit_fits(study, estimators, ...)
  time <- function(...) describe_time(seconds_a_fit * fits(...))
  if (seconds_a_fit * fits(reps, coverage_reps) < slow_seconds) {
    return(invisible())
  }
  fewer <- max(10, reps %/% 4)
  advice <- c(
    if (coverage_reps > 0) {
      paste("With `coverage = FALSE` it would take", time(reps, 0))
    },
    if (fewer < reps) {
      sprintf(
        "With `reps = %d`, which is noisier, it would take %s", fewer,
        time(fewer, min(coverage_reps, fewer / 2))
      )
    },
    "`cv_interval()` alone gives the estimate and its interval far sooner"
  )
  cli::cli_inform(
    c(
      sprintf(
        "This audit needs about %s fits, and should take roughly %s.",
        format_count(signif(fits(reps, coverage_reps), 2)),
        time(reps, coverage_reps)
      ),
      rlang::set_names(paste0(advice, "."), "i")
    ),
    class = c("cvmoments_message_slow", "cvmoments_message")
  )
}

describe_time <- function(seconds) {
  units <- c(seconds = 1, minutes = 60, hours = 3600)
  unit <- units[max(1, which(seconds >= 2 * units))]
  paste(max(2, signif(round(seconds / unit), 2)), names(unit))
}
