#' @description
#' How far can a cross-validation or holdout estimate be trusted? A population,
#' a learner and a way to resample give a table of moments that says so. Start
#' with `vignette("cvmoments")`.
#'
#' @section Functions by task:
#' | To | Use |
#' |---|---|
#' | Say where samples come from | [pop_table()], [pop_benchmark()] |
#' | Study your own data | [pop_plasmode()], [pop_data()] |
#' | Look into a population | [sample_rows()], [bayes_error()] |
#' | Measure its signal | [class_dependence()] |
#' | Choose a built-in learner | [learners] |
#' | Bring your own model | [learner_custom()] |
#' | Bring a parsnip or mlr3 model | [learner_parsnip()], [learner_mlr3()] |
#' | Choose a number of folds | [cv_moments()], then [recommend()] |
#' | Choose a split | [holdout_moments()], then [recommend()] |
#' | See what more rows would buy | [learning_curve()] |
#' | Cross-validate one data set | [cv_error()] |
#' | Put an interval on the error | [cv_interval()] |
#' | See whether the interval covers | [cv_coverage()] |
#' | Compare two learners | [cv_compare()] |
#' | Fit a tree or a network | [id3()], [ifn()] |
#' | Load the second paper's data | [benchmark_data()] |
#' | Tidy, subset and plot | [results], [result_plots], [replicates()] |
#'
#' [input_data] says how data are read, [exact_methods] what is exact, and
#' [parallel_work] how threads, futures and seeds work.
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
