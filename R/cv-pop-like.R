#' A population like your data
#'
#' Makes up many rows that resemble yours, and sets their difficulty so that
#' `learner` does as well on them as cross-validation says it does on yours. You
#' can then ask any question that needs the truth, such as which estimator to
#' use, at your own sample size. [cv_audit()] does all that in one call.
#'
#' @section How the rows are made:
#' Each column is replaced by its normal scores. A made-up row starts from a
#' real one and keeps its class. It is then *blurred*: mixed with a normal draw
#' that has the mean of that class and the covariance within classes. Last, the
#' scores go back to real values by rank, so every column keeps its type, its
#' distribution and its share of missing values. Terms such as interactions and
#' splines are computed afresh. A numeric response follows its regression on the
#' scores, and keeps the real row's residual.
#'
#' With no blur the rows are copies, which are too easy. With a blur of 1 they
#' owe nothing to any one real row. Beyond that their link with the response
#' fades, and at 2 it is gone. The blur is chosen to match the real performance.
#'
#' With `group`, each made-up group has the size and the classes of a real one.
#' Its rows share part of their noise, and a column that is constant within real
#' groups stays so. A sample's `n` then counts groups.
#'
#' Samples are drawn from the made-up rows as by [pop_data()], so a model is
#' never tested on a row that it was trained on. In [pop_plasmode()] it is,
#' which flatters learners that memorise.
#'
#' @section The check:
#' The learner is cross-validated, with 10 folds, on the real rows and on 20
#' samples of the same size from the population. The print-out shows both. If
#' they differ by more than twice the standard deviation over samples, there is
#' a warning of class `cvmoments_warning_mismatch`.
#'
#' @section Limits:
#' * The population is matched to one learner at one sample size. Its structure
#'   is simple, which favours linear models, so do not use it to choose between
#'   learners: use [cv_compare()] on the real rows. Trust it less the further
#'   `n` is from your own.
#' * It matches an estimate, and shares that estimate's luck.
#' * It has no value more extreme than yours, and no class that yours lack.
#'
#' @inheritParams cv_estimate
#' @param learner One learner; see [learners].
#' @param metric One or several metrics to match; see [metrics]. `NULL` is the
#'   error rate, AUC and Brier score for classes, or the first alone if the
#'   learner gives no probabilities, and the squared error for numbers.
#' @param size Whole number of rows to make up, or of groups. `NULL` is 30 times
#'   as many as the data have, and more for small data. Keep it above ten times
#'   any `n` that you will study.
#' @return A list of class `cvmoments_population`; see [populations]. Its
#'   element `check` is a data frame with, for each `metric`, the `real` value,
#'   the mean in the `population`, that mean's standard error `se_population`,
#'   the `sd` over samples, and whether they have `matched`.
#' @examples
#' population <- pop_like(Species ~ ., iris, learner_lda(), seed = 1)
#' population
#' cv_moments(population, learner_lda(), n = 150, reps = 100, seed = 1)
#' @export
pop_like <- function(formula, data, learner, ..., metric = NULL, group = NULL,
                     weight_type = NULL, size = NULL, seed = NULL,
                     threads = NULL) {
  check_no_dots(...)
  call <- current_env()
  inputs <- read_inputs(formula, data, learner, group, weight_type, call)
  study <- real_study(inputs, metric, seed, threads)
  population <- matched_population(study, size)
  population$title <- if (!missing(data)) object_title(substitute(data))
  if (!all(population$check$matched)) {
    raise_warning(
      c(
        "The population does not match the real rows.",
        x = "{describe_mismatch(population$check)}",
        i = "Take what it says about that metric as a rough guide only."
      ),
      "mismatch"
    )
  }
  population
}

# One learner on one data set, with its arguments checked. `real` is the encoded
# data, `metric` the metrics as verbs take them, and `case` binds the two.
real_study <- function(inputs, metric, seed, threads, call = caller_env()) {
  real <- inputs$encoded
  learner <- inputs$learner
  learners <- labelled_list(learner, check_learner, "learner", call)
  if (length(learners) > 1) {
    refuse_argument(learner, "one learner", "learner", call)
  }
  learner <- learners[[1]]
  metric <- metric %||% usual_metrics(real, learner, call)
  case <- data_cases(real, learner, call, metric)[[1]]
  # Each step has its own metrics, and all must tune by the same one.
  learner <- with_tuning_metric(learner, check_metrics(metric, call), call)
  reading <- if (is.null(case$population$classes)) "numbers" else "classes"
  units <- sample_units(inputs$sample, by_group = TRUE)
  if (units$count < fewest_units) {
    raise_error(
      "{.arg data} must have at least {fewest_units} {units$name}, not
       {units$count}.",
      "data", call
    )
  }
  list(
    formula = inputs$formula, data = inputs$data, group = inputs$group,
    sample = inputs$sample, learner = learner,
    real = read_response_as(real, reading, call), case = case, units = units,
    metric = check_metrics(metric, call), seed = choose_seed(seed, call),
    threads = choose_threads(threads, call), call = call
  )
}

fewest_units <- 10

usual_metrics <- function(real, learner, call) {
  if (choose_reading(list(real), list(learner), NULL, call) == "numbers") {
    "squared_error"
  } else if ("probabilities" %in% learner_predicts(learner)) {
    c("error", "auc", "brier")
  } else {
    "error"
  }
}

# cv_estimate() on the real rows, which have already drawn their own warnings.
estimate_real <- function(study, estimator, metric = study$metric) {
  without_notes(estimate_study(study, estimator, metric))
}

estimate_study <- function(study, estimator, metric) {
  cases <- data_cases(study$real, study$learner, study$call, metric)
  estimate_cases(cases, study$sample, estimator, study$seed, study$threads)
}

without_notes <- function(expr) {
  suppressMessages(
    suppressWarnings(expr, classes = "cvmoments_warning"),
    classes = "cvmoments_message"
  )
}

describe_mismatch <- function(check) {
  check <- take_rows(check, !check$matched)
  paste(collapse = " ", sprintf(
    "Cross-validated %s is %.3g on the real rows, but %.3g in the population.",
    check$metric, check$real, check$population
  ))
}

# Sets the blur of R/cv-pop-like-rows.R so that a learner's performance matches
# that on the real rows, and then checks it on other samples.

matching <- list(repeats = 4, steps = 7, samples = 20, close_enough = 0.01)

matched_population <- function(study, size = NULL) {
  size <- made_size(study, size)
  make_rows <- row_maker(
    study$formula, study$data, study$real, study$group, size, study$seed,
    study$call
  )
  real <- estimate_real(
    study, matching_estimator(study, matching$repeats), matched_metrics(study)
  )
  make_population <- function(blur) {
    population <- new_row_population(
      "like", make_rows(blur),
      blur = blur, units = study$units, learner = study$learner$label,
      check = data.frame()
    )
    population$group <- study$group
    population$group_names <- if (!is.null(study$group)) seq_len(size)
    population
  }
  population <- find_blur(make_population, function(population) {
    performance_gap(population, real, study)
  })
  population$label <- sprintf(
    "like(%s, %s)", study$real$response,
    paste(dim(study$real$x), collapse = "x")
  )
  population$check <- check_match(population, real, study)
  population
}

# With 30 times the sample, the set's being finite adds under 2% to a root mse.
made_size <- function(study, size) {
  units <- study$units$count
  rows_each <- length(study$real$y) / units
  columns <- max(1, ncol(study$real$x))
  most <- min(max_rows, max_made_values / columns) %/% rows_each
  if (!is.null(size)) {
    return(check_whole(size, 2 * units, most, call = study$call))
  }
  if (most < 10 * units) {
    raise_error(
      c(
        "A population like {.arg data} would hold more than
         {format_count(max_rows)} rows or {format_count(max_made_values)}
         values.",
        i = "With so many rows, pass them to {.fn pop_data} and study smaller
             samples, or go straight to {.fn cv_interval}."
      ),
      "limit", study$call
    )
  }
  ample <- max(30 * units, min(4000, 1e6 / columns) / rows_each)
  as.integer(min(ample, max(most / 5, 10 * units)))
}

max_made_values <- 1e8

# The error rate cannot see a signal that is too weak to change the commonest
# class, so the Brier score is matched too where there are probabilities.
matched_metrics <- function(study) {
  extra <- if (is.null(study$real$classes)) {
    "squared_error"
  } else if ("probabilities" %in% learner_predicts(study$learner)) {
    "brier"
  }
  extra <- rlang::set_names(setdiff(as.character(extra), names(study$metric)))
  c(study$metric, lapply(extra, new_metric))
}

matching_folds <- function(study) {
  min(10, study$units$count %/% 2)
}

matching_estimator <- function(study, repeats = 1) {
  folds <- matching_folds(study)
  stratify <- !is.null(study$real$classes)
  list("matched folds" = est_cv(folds, repeats, stratify))
}

# Bisects for the blur with no gap. The gap is noisy and may never reach 0, so
# the best population seen is kept.
find_blur <- function(make_population, gap_of) {
  ends <- c(0, 2)
  best <- NULL
  for (step in seq_len(matching$steps)) {
    population <- make_population(mean(ends))
    gap <- gap_of(population)
    if (is.null(best) || abs(gap) < best$gap) {
      best <- list(population = population, gap = abs(gap))
    }
    if (abs(gap) < matching$close_enough) {
      break
    }
    ends[[1 + (gap > 0)]] <- mean(ends)
  }
  best$population
}

# How much worse the learner does in the population than on the real rows, from
# -1 to 1. Cross-validation estimates the true performance of a model fitted to
# the training folds, which takes one fit a sample to find.
performance_gap <- function(population, real, study) {
  metrics <- matched_metrics(study)
  trained <- round(study$units$count * (1 - 1 / matching_folds(study)))
  truth <- without_notes(estimator_moments(
    population, study$learner, trained, est_apparent(),
    metric = metrics, reps = matching$samples, seed = study$seed,
    threads = study$threads
  ))
  gaps <- mapply(
    relative_gap, lapply(metrics, metric_record), truth$mean_truth,
    real$estimate,
    MoreArgs = list(study = study)
  )
  if (all(is.na(gaps))) 0 else mean(gaps, na.rm = TRUE)
}

# Each value is measured from the best possible. No errors on the real rows do
# not mean none in the population, so the aim is at least half an error.
relative_gap <- function(metric, made, real, study) {
  if (metric$better == "nearer") {
    return(NA_real_)
  }
  higher <- metric$better == "higher"
  best <- metric$range[[1 + higher]]
  best <- if (is.finite(best)) best else 0
  if (metric$counts_mistakes) {
    real <- max(real, one_row(study) / 2)
  }
  gap <- (made - real) / (abs(made - best) + abs(real - best) + one_row(study))
  if (higher) -gap else gap
}

one_row <- function(study) {
  if (is.null(study$real$classes)) 0 else 1 / length(study$real$y)
}

check_match <- function(population, real, study) {
  made <- without_notes(estimator_moments(
    population, study$learner, study$units$count, matching_estimator(study),
    metric = matched_metrics(study), reps = matching$samples,
    seed = bitwXor(study$seed, 1L), threads = study$threads
  ))
  close <- abs(made$mean_estimate - real$estimate) <=
    pmax(2 * made$sd_estimate, one_row(study))
  data.frame(
    metric = real$metric, real = real$estimate, population = made$mean_estimate,
    se_population = made$se_mean_estimate, sd = made$sd_estimate,
    matched = close %in% TRUE
  )
}
