#' How often an interval really covers
#'
#' Draws samples from a population, makes the intervals of [cv_interval()] on
#' each, and counts how often they hold the true performance of the model fitted
#' to that sample. If the population has groups, `n` counts them and the
#' intervals keep them whole.
#'
#' The true performance differs from sample to sample, so an interval has two
#' possible targets: that of its own sample's model, and the mean of that over
#' all samples. Both coverages are reported. The mean comes from a closed form
#' where one is cheap, and otherwise from `4 * reps` further samples. Its own
#' uncertainty is part of `se_coverage_mean`.
#'
#' A sample that gives no interval, such as one with a single class for the AUC,
#' is left out, and the print-out says how many were.
#'
#' @inheritParams cv_interval
#' @inheritParams estimator_moments
#' @param learner A learner, or a list of them; see [learners]. All learners are
#'   tried on the same samples.
#' @param interval Character vector of the intervals in [cv_interval()], where
#'   `"auto"` is its default for each metric. `NULL` is that default and all the
#'   others that suit the metric, except `"bootstrap"`. For the error rate, that
#'   takes over 700 fits for each sample.
#' @param reps Whole number of samples at each size. `NULL` is 1,000, or 200 if
#'   the learner is written in R.
#' @return A data frame of class `cv_coverage` (see [results]), with the keys
#'   `population`, `learner`, `n` and `interval`; `coverage` of the fitted
#'   model's true performance, `coverage_mean` of its mean over samples, and the
#'   mean `width`; their standard errors; `level` and `reps`; and `metric`.
#' @examples
#' coverage <- cv_coverage(
#'   pop_table(Titanic), learner_naive_bayes(),
#'   n = 60, reps = 200, seed = 1
#' )
#' coverage
#' plot(coverage)
#' @export
cv_coverage <- function(population, learner, n, interval = NULL, level = 0.95,
                        ..., metric = NULL, stratify = NULL, folds = NULL,
                        repeats = NULL, splits = NULL, halvings = NULL,
                        times = NULL, test_fraction = NULL, reps = NULL,
                        seed = NULL, threads = NULL) {
  check_no_dots(...)
  cases <- study_cases(population, learner, n, fewest = 2, metric = metric)
  units <- lapply(cases, function(case) sample_units(case_sample(case), TRUE))
  fewest <- units[[which.min(vapply(units, `[[`, numeric(1), "count"))]]
  settings <- rlang::env_get_list(nms = interval_setting_names())
  request <- interval_request(interval, level, settings, stratify, fewest)
  plans <- plan_intervals(request, cases, units, current_env())
  reps <- check_reps(reps)
  fits <- unlist(Map(function(case, methods) {
    samples <- choose_reps(reps, case$learner, default_reps)
    samples * (1 + count_interval_fits(methods))
  }, cases, plans))
  check_fit_count(cases, fits, current_env())
  run <- new_run(seed, threads, length(cases))
  sizes <- finite_sizes(cases)
  warn_large_samples(sizes)
  run_case <- function(i, run) {
    case_coverage(cases[[i]], plans[[i]], reps, run)
  }
  run_cases(run, length(cases), run_case, function(parts) {
    result_of_parts("cv_coverage", parts, cases, list(finite = sizes))
  })
}

#' @export
verb_record.cv_coverage <- function(x) {
  new_verb(
    "Coverage of intervals for the true performance",
    keys = c("population", "learner", "n", "interval"),
    statistics = c("coverage", "coverage_mean", "width"),
    notes = coverage_notes
  )
}

coverage_notes <- function(x) {
  centres <- row_detail(x, "centres")
  lacking <- max(0, centres$no_interval, na.rm = TRUE)
  c(
    event_note(x),
    lost_splits_note(x, centres$undefined),
    if (lacking > 0) {
      paste(
        "Up to", percent(signif(lacking, 2)), "of the samples had no interval or
         no true value, and were left out."
      )
    }
  )
}

case_coverage <- function(case, methods, reps, run) {
  reps <- choose_reps(reps, case$learner, default_reps)
  means <- mean_truths(case, min(4 * reps, 1e9), share_of_run(run, 0.1))
  engine_spec <- list(
    kind = "coverage", methods = methods,
    mean_truth = means$mean_ge, mean_truth_error = means$se_mean_ge
  )
  as_part <- function(sums, done) {
    if (done >= min(reps, 2)) {
      coverage_part(sums, case, methods, means)
    }
  }
  # Noise in a true value would pass for a miss.
  job <- new_job(case, engine_spec, run, fresh_rows(case, multiple = 50))
  sums <- run_job(
    job, share_of_run(run, 0.9), NULL, add_to_sums, fixed_schedule(reps),
    as_part
  )
  as_part(sums, reps)
}

# The mean true value of each metric, from samples that the coverage study does
# not use. The error rate is run separately, because it has closed forms.
mean_truths <- function(case, reps, run) {
  case$stream <- .Machine$integer.max - case$stream
  run$checkpoint <- ignore
  labels <- metric_labels(case)
  request <- curve_request("auto", reps)
  is_error <- metric_facts(case$metrics, "is_zero_one")
  sets <- split(case$metrics, is_error * seq_along(labels))
  means <- bind_frames(lapply(sets, function(metrics) {
    case$metrics <- metrics
    study <- curve_study(case)
    plan <- plan_case(case, study, request, run$call)
    share <- share_of_run(run, 1 / length(sets))
    case_moments(case, study, plan, request, share)$table
  }))
  take_rows(means, match(labels, means$metric))
}

coverage_part <- function(sums, case, methods, means) {
  settings <- bind_frames(lapply(methods, function(method) {
    targets <- bind_frames(lapply(method$targets, list2DF))
    data.frame(kind = method$kind, row = targets$row, metric = targets$metric)
  }))
  ordered <- order(settings$row)
  metrics <- settings$metric[ordered] + 1
  rows <- Map(function(setting, metric) {
    scale <- case$metrics[[metric]]$scale
    coverage_row(setting, sums, means$se_mean_ge[[metric]], case$n, scale)
  }, ordered, metrics)
  keys <- case_keys(
    case,
    interval = settings$kind[ordered], metric = metric_labels(case)[metrics]
  )
  table <- moment_table(keys, rows, record_of_verb("cv_coverage")$statistics)
  list(
    table = cbind(
      table[names(table) != "reps"],
      level = methods[[1]]$level, reps = table$reps
    ),
    centres = cbind(keys, bind_frames(lapply(ordered, centre_accuracy, sums))),
    scale = metric_scales(case, keys)
  )
}

coverage_row <- function(setting, sums, mean_error, n, scale) {
  fields <- c(
    coverage = "covers", coverage_mean = "covers_mean", width = "width"
  )
  simulation <- list(
    formulas = function(moments, ...) {
      lapply(fields, where_defined(moments)$mean)
    },
    steps = function(setting) statistic_steps(names(fields), 1 / n, 0),
    sources = function(setting) list(estimate_source("width", NULL, scale)),
    scale = scale
  )
  row <- summarise_setting(sums, simulation, setting, numeric(), names(fields))
  moments <- where_defined(setting_moments(sums, setting))
  from_mean <- moments$mean("mean_effect")[[1]]
  # If intervals are narrow beside the error of the simulated mean, that error
  # decides whether nearly all of them cover it or nearly none.
  if (isTRUE(row$value[["width"]] < 4 * mean_error)) {
    from_mean <- max(abs(from_mean), row$value[["coverage_mean"]] / 2)
  }
  row$error <- sqrt(row$error^2 + c(0, from_mean, 0)^2)
  row
}

# How far an interval's own centre misses the truth, and what was left out.
centre_accuracy <- function(setting, sums) {
  moments <- setting_moments(sums, setting)
  data.frame(
    bias = where_defined(moments)$mean("miss")[[1]],
    rmse = sqrt(where_defined(moments)$mean("squared_miss")[[1]]),
    no_interval = round(1 - moments$mean("defined")[[1]], 12),
    undefined = round(moments$mean("undefined_splits")[[1]], 12)
  )
}

# Where every replicate is defined, even two of them give a standard error.
where_defined <- function(moments) {
  if (moments$mean("defined")[[1]] == 1) moments else defined_moments(moments)
}
