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
#' @param learner A learner, or a list of them, which are then tested on the
#'   same splits; see [learners].
#' @param estimator An estimator, or a list of them; see [estimators].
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
#'   * `estimate_by_row`, only if groups differ in size. It averages the
#'     held-out losses over rows, where `estimate` averages over folds.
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
#' head(tidy(estimates, "predictions"))
#'
#' cv_estimate(mpg ~ wt + hp, mtcars, learner_linear(), seed = 1)
#' @export
cv_estimate <- function(formula, data, learner, estimator = est_cv(), ...,
                        metric = NULL, group = NULL, seed = NULL,
                        threads = NULL) {
  check_no_dots(...)
  call <- current_env()
  encoded <- encode_data(formula, data, group = group)
  cases <- data_cases(encoded, learner, metric = metric)
  sample <- data_sample(encoded, data)
  plans <- plan_estimators(check_estimators(estimator, call), sample, call)
  for (case in cases) {
    check_plans_suit(plans, case, call)
  }
  check_held_out_count(plans, sample, call)
  warn_pooled_singles(plans, cases[[1]]$metrics)
  warn_small_strata(plans, cases[[1]]$population)

  run <- new_run(seed, threads, length(cases))
  run_case <- function(i, run) case_estimates(cases[[i]], plans, sample, run)
  run_cases(run, length(cases), run_case, function(parts) {
    bound <- bind_parts(parts)
    warn_undefined_estimates(bound$table, plans)
    new_result("cv_estimate", bound$table, bound[names(bound) != "table"])
  })
}

#' @evalNamespace vctrs_methods("cv_estimate")
cv_estimate_verb <- function() {
  new_verb(
    "Estimated performance on new rows",
    keys = c("learner", "metric", "estimator"),
    statistics = c("estimate", "baseline", "se_resampling", "estimate_by_row"),
    heading = "learner", kept = "predictions", unpack = unpack_predictions,
    format = format_estimates, notes = estimate_notes
  )
}
