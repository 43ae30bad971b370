#' @description
#' How far can a cross-validation, holdout or bootstrap estimate be trusted?
#' [cv_audit()] answers that for your own model and data in one call. The other
#' functions give you its parts, and run simulation studies of your own design.
#'
#' Start with `vignette("cvmoments")`. The [glossary] defines the terms.
#'
#' @section Assess a model on your data:
#' | To | Use |
#' |---|---|
#' | Get an estimate, an interval and advice at once | [cv_audit()] |
#' | Estimate any metric with any estimator | [cv_estimate()] |
#' | Get just the cross-validation error | [cv_error()] |
#' | Put an interval on the performance | [cv_interval()] |
#' | Compare two learners | [cv_compare()] |
#'
#' @section Study estimators by simulation:
#' | To | Use |
#' |---|---|
#' | See how far each estimator misses | [estimator_moments()] |
#' | Study the number of folds | [cv_moments()] |
#' | Study the size of a test set | [holdout_moments()] |
#' | Choose from any of those three | [recommend()], [differences()] |
#' | See how often an interval covers | [cv_coverage()] |
#' | See what more rows would buy | [learning_curve()] |
#' | Find how many rows a study needs | [sample_size()] |
#'
#' @section Populations, where samples come from:
#' | To | Use |
#' |---|---|
#' | Imitate your data | [pop_like()], [pop_plasmode()] |
#' | Sample from a large data set | [pop_data()] |
#' | Draw normal predictors | [pop_gaussian()], [pop_glm()] |
#' | Draw from your own function | [pop_generator()] |
#' | Draw from a table of probabilities | [pop_table()], [pop_benchmark()] |
#' | Look at some rows | [sample_rows()] |
#' | Measure the signal | [bayes_error()], [class_dependence()] |
#'
#' @section Learners, what is fitted:
#' | To | Use |
#' |---|---|
#' | Fit a regression | [learner_logistic()], [learner_linear()] |
#' | Fit a linear discriminant | [learner_lda()] |
#' | Fit a pruned tree or a forest | [learner_cart()], [learner_forest()] |
#' | Fit neighbours or naive Bayes | [learner_knn()], [learner_naive_bayes()] |
#' | Predict by majority vote | [learner_majority()], [learner_histogram()] |
#' | Fit an unpruned tree | [learner_id3()], [learner_random_tree()] |
#' | Fit an info-fuzzy network | [learner_ifn()] |
#' | Tune or screen within each fit | [learner_tuned()], [learner_screened()] |
#' | Refit a model that you have | [learner_model()] |
#' | Use parsnip or mlr3 | [learner_parsnip()], [learner_mlr3()] |
#' | Use any other model | [learner_custom()] |
#'
#' @section Metrics and estimators:
#' | To | Use |
#' |---|---|
#' | Choose what is measured | [metrics], [metric_cost()], [metric_custom()] |
#' | Hold rows out | [est_cv()], [est_holdout()], [est_splits()] |
#' | Bootstrap | [est_bootstrap()] |
#' | See how much a model flatters itself | [est_apparent()], [est_tuning()] |
#' | Write your own estimator | [est_custom()] |
#'
#' @section Results:
#' | To | Use |
#' |---|---|
#' | Subset, bind and reshape | [results], [tidy()][results] |
#' | Plot | [autoplot()][result_plots] |
#' | See each simulated sample's values | [replicates()] |
#' | Recover an interrupted run | [partial_result()] |
#'
#' @section Two classic models, and benchmark data:
#' | To | Use |
#' |---|---|
#' | Fit an ID3 tree or an info-fuzzy network | [id3()], [ifn()] |
#' | Predict from one | [predict()][predict.cvmoments_model] |
#' | Describe one | [summary()][describe_model] |
#' | Draw one | [autoplot()][autoplot.cvmoments_model] |
#' | Load eight data sets for studying holdouts | [benchmark_data()] |
#'
#' @section The limit on work:
#' One call may fit at most 10^10 models, which is hours of work for the very
#' quickest. A larger job is refused before it starts. The count takes in every
#' learner, setting, split and simulated sample, and the fits with which
#' [learner_tuned()] scores its candidates. With `reps = NULL`, it takes the
#' fewest samples that the call could draw. Exact moments need no fits.
#'
#' @section Background:
#' The [glossary] defines the terms. [input_data] says how data are read,
#' [exact_methods] what is computed without simulation, and [parallel_work] how
#' threads, futures and seeds work.
#' @keywords internal
#' @useDynLib cvmoments, .registration = TRUE
#' @importFrom rlang %||% .data caller_arg caller_env current_env
"_PACKAGE"

#' @importFrom generics tidy
#' @export
generics::tidy

#' @importFrom ggplot2 autoplot
#' @export
ggplot2::autoplot
