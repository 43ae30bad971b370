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
