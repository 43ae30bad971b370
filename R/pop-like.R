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
