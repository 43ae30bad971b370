#' Estimate a model's performance from one data set
#'
#' Applies one or several estimators to your data, and gives their estimates of
#' how well the model fitted to all the rows predicts new ones. All the learners
#' are tested on the same splits, and all the metrics are computed from the same
#' fits.
#'
#' `se_resampling` shows only how much the estimate depends on the random
#' splits. It does not show how far the estimate is from the truth, which is
#' usually much further: for that, use [cv_interval()].
#'
#' @inheritParams cv_error
#' @inheritParams learner_model
#' @param formula Two-sided formula, read as [input_data] describes. Or a fitted
#'   model, and then no `learner`; see [fitted_models].
#' @param data Data frame. A fitted model needs it only if its own rows cannot
#'   be found.
#' @param learner A learner or a fitted model, or a list of them, which are then
#'   tested on the same splits; see [learners].
#' @param estimator An estimator, or a list of them; see [estimators]. `NULL` is
#'   10-fold cross-validation, stratified if the response is classes.
#' @param metric Character vector of names, a metric object, or a list of
#'   either; see [metrics]. `NULL` is the error rate, or the squared error for a
#'   numeric response.
#' @return A data frame of class `cv_estimate` (see [results]), with the keys
#'   `learner`, `metric` and `estimator`, and:
#'
#'   * `estimate`;
#'   * `se_resampling`, how far another seed would typically move the estimate.
#'     It is `NA` unless there are repeats or resamples to show that;
#'   * `baseline`, the same estimate for a model with no predictors, which
#'     predicts the class shares or the mean of its training rows;
#'   * `estimate_by_row`, only if groups differ in size: the mean of all the
#'     held-out losses. It differs from `estimate` only with `pool = FALSE`.
#'
#'   `tidy(x, "folds")` gives each split's `repetition`, `fold`, `n_test` and
#'   `estimate`, which is the metric on its test rows alone. A pooled or
#'   bootstrap estimate is not the mean of these. They are `NA` where the rows
#'   cannot define the metric, and for a [metric_custom()] that the estimator
#'   never applies to one test set.
#'
#'   `tidy(x, "predictions")` gives every held-out prediction: its `repetition`
#'   and `fold`, the `row` of `data`, the `truth`, the `prediction` and, where
#'   the learner gives probabilities, `prob_<class>`. An estimator may make at
#'   most 5 x 10^7 of them.
#' @seealso [estimator_moments()] to choose an estimator.
#' @examples
#' estimates <- cv_estimate(
#'   case ~ spontaneous + induced, infert, learner_logistic(),
#'   list(est_cv(10, repeats = 10), est_bootstrap("optimism")),
#'   metric = c("auc", "brier"), seed = 1
#' )
#' estimates
#' head(tidy(estimates, "folds"))
#' head(tidy(estimates, "predictions"))
#'
#' cv_estimate(mpg ~ wt + hp, mtcars, learner_linear(), seed = 1)
#' @export
cv_estimate <- function(formula, data, learner, estimator = NULL, ...,
                        metric = NULL, group = NULL, weight_type = NULL,
                        seed = NULL, threads = NULL) {
  check_no_dots(...)
  call <- current_env()
  inputs <- read_inputs(formula, data, learner, group, weight_type, call)
  cases <- data_cases(inputs$encoded, inputs$learner, metric = metric)
  estimate_cases(cases, inputs$sample, estimator, seed, threads)
}

estimate_cases <- function(cases, sample, estimator, seed, threads,
                           call = caller_env()) {
  usual <- est_cv(stratify = !is.null(cases[[1]]$population$classes))
  estimators <- check_estimators(estimator %||% usual, call)
  plans <- plan_estimators(estimators, sample, call)
  for (case in cases) {
    check_plans_suit(plans, case, call)
  }
  check_held_out_count(plans, sample, call)
  warn_pooled_singles(plans, cases[[1]]$metrics)
  if (!is.null(estimator)) {
    warn_small_strata(plans, cases[[1]]$population)
  }

  view <- function(case, found, run) estimates_part(case, found, sample, run)
  finish <- function(parts) {
    bound <- bind_parts(parts)
    bound$metrics <- metric_detail(cases)
    warn_undefined_estimates(bound$table, plans)
    bound$metrics <- metric_detail(cases)
    new_result("cv_estimate", bound$table, bound[names(bound) != "table"])
  }
  data_estimates(
    cases, plans, sample, all_predictions, view, finish, seed, threads, call
  )
}

#' @export
verb_record.cv_estimate <- function(x) {
  new_verb(
    "Estimated performance on new rows",
    keys = c("learner", "metric", "estimator"),
    statistics = c("estimate", "baseline", "se_resampling", "estimate_by_row"),
    heading = "learner", kept = c("folds", "predictions"),
    unpack = function(detail, x, call) {
      unpack <- if (is.null(detail$splits)) unpack_predictions else unpack_folds
      unpack(detail, x, call)
    },
    format = format_estimates, notes = estimate_notes
  )
}

estimates_part <- function(case, found, sample, run) {
  plans <- lapply(found, `[[`, "plan")
  labels <- vapply(plans, `[[`, character(1), "label")
  learner <- list(learner = case$learner$label)
  of_metric <- rep(seq_along(case$metrics), each = length(plans))
  keys <- data.frame(
    learner,
    metric = metric_labels(case)[of_metric], estimator = labels
  )
  table <- cbind(
    keys,
    estimate = found_field(found, "estimate"),
    se_resampling = found_field(found, "se_resampling"),
    baseline = as.vector(baseline_estimates(case, plans, run))
  )
  if (has_unequal_groups(sample)) {
    averages_losses <- metric_facts(case$metrics, "is_mean")[of_metric] &
      !vapply(plans, function(plan) is.null(plan$pool), NA)
    table$estimate_by_row <-
      ifelse(averages_losses, found_field(found, "over_rows"), NA_real_)
  }
  splits <- Map(function(found, metric) {
    if (!is.null(found$splits)) split_columns(found, metric)
  }, found, of_metric)
  list(
    table = table,
    folds = new_frame(c(keys, list(splits = splits)), nrow(keys)),
    predictions = keyed_frame(learner, list(
      estimator = labels, packed = lapply(found, `[[`, "predictions"),
      metrics = rep(list(metric_labels(case)), length(plans))
    )),
    undefined = undefined_detail(
      keys, found_field(found, "undefined"), may_average_folds(plans)
    ),
    pooled = take_rows(keys, which(found_field(found, "pooled") == 1)),
    cautions = caution_detail(case, found, keys),
    scale = metric_scales(case, keys),
    event = event_detail(case, list2DF(learner))
  )
}

# The detail has a row for each of the result's, which keeps subsetting quick.
unpack_folds <- function(detail, x, call) {
  rows <- which(lengths(detail$splits) > 0)
  if (length(rows) == 0) {
    raise_error(
      "{.arg x} has no folds, because its estimators hold no rows out.",
      "argument", call
    )
  }
  keys <- detail[names(detail) != "splits"]
  bind_held_out(lapply(rows, function(row) {
    keyed_frame(keys[row, ], detail$splits[[row]])
  }))
}
