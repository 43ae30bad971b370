# Every kind of learner: its constructor, and the function beside that which
# returns its record. Everything else that R knows about a learner is read from
# that record. The list is made on demand, so files may load in any order.
learner_kinds <- function() {
  list(
    majority = list(constructor = learner_majority, record = majority_kind),
    histogram = list(constructor = learner_histogram, record = histogram_kind),
    naive_bayes = list(
      constructor = learner_naive_bayes, record = naive_bayes_kind
    ),
    knn = list(constructor = learner_knn, record = knn_kind),
    random_tree = list(
      constructor = learner_random_tree, record = random_tree_kind
    ),
    id3 = list(constructor = learner_id3, record = id3_kind),
    ifn = list(constructor = learner_ifn, record = ifn_kind),
    logistic = list(constructor = learner_logistic, record = logistic_kind),
    linear = list(constructor = learner_linear, record = linear_kind),
    lda = list(constructor = learner_lda, record = lda_kind),
    cart = list(constructor = learner_cart, record = cart_kind),
    forest = list(constructor = learner_forest, record = forest_kind),
    tuned = list(constructor = learner_tuned, record = tuned_kind),
    screened = list(constructor = learner_screened, record = screened_kind),
    custom = list(constructor = learner_custom, record = custom_kind),
    model = list(constructor = learner_model, record = model_kind),
    parsnip = list(constructor = learner_parsnip, record = parsnip_kind),
    mlr3 = list(constructor = learner_mlr3, record = mlr3_kind),
    sample_mean = list(record = sample_mean_kind)
  )
}

#' The record of a kind of learner
#'
#' @param checks Named list, in the order of the constructor's arguments, of
#'   functions of a value, the argument's name and a call. Each returns the
#'   checked value.
#' @param predicts Any of "classes", "probabilities" and "numbers", or a
#'   function of the settings that returns them.
#' @param finite_only Flag: whether infinite and huge predictors are refused.
#' @param fits_intercept Flag: whether a formula without one is refused.
#' @param always_shown Names of settings that the label shows even at their
#'   defaults.
#' @noRd
new_kind <- function(checks, predicts = c("classes", "probabilities"),
                     finite_only = FALSE, fits_intercept = FALSE,
                     always_shown = character()) {
  as.list(environment())
}

#' The record of a kind of learner that holds others, in its list `inner`
#'
#' @param most_inner The most learners that it may hold.
#' @param describe Function of the learner that returns lines to print.
#' @param bind,connect The functions that `bind_learner()` and
#'   `connect_learner()` call for this kind.
#' @noRd
new_wrapper_kind <- function(checks, most_inner, describe,
                             bind = function(learner, ...) learner,
                             connect = connect_inner) {
  c(new_kind(checks), list(
    most_inner = most_inner, describe = describe, bind = bind, connect = connect
  ))
}

is_wrapper <- function(learner) {
  !is.null(learner_kind(learner$kind)$most_inner)
}

learner_kind <- function(kind) {
  learner_kinds()[[kind]]$record()
}

default_settings <- function(kind) {
  arguments <- formals(learner_kinds()[[kind]]$constructor)
  lapply(Filter(Negate(is.symbol), arguments), eval, topenv())
}

learner_predicts <- function(learner) {
  if (is_wrapper(learner)) {
    return(wrapper_predicts(learner))
  }
  predicts <- learner_kind(learner$kind)$predicts
  if (is.function(predicts)) predicts(learner$settings) else predicts
}

# What all the learners inside predict, and its own metric can score.
wrapper_predicts <- function(learner) {
  predicts <- Reduce(intersect, lapply(learner$inner, learner_predicts))
  metric <- learner$settings[["metric"]]
  if (is.null(metric)) {
    return(predicts)
  }
  predicts[as_readings(predicts) %in% metric_record(metric)$responses]
}

as_readings <- function(predicts) {
  sub("probabilities", "classes", predicts)
}

whole_setting <- function(min, max = max_rows, ...) {
  function(x, arg, call) check_whole(x, min, max, ..., arg = arg, call = call)
}

number_setting <- function(min, max = Inf, ...) {
  function(x, arg, call) check_number(x, min, max, ..., arg = arg, call = call)
}

choice_setting <- function(choices) {
  function(x, arg, call) check_choice(x, choices, FALSE, arg, call)
}

optional_setting <- function(check) {
  function(x, arg, call) if (!is.null(x)) check(x, arg, call)
}

check_settings <- function(kind, settings, call) {
  checks <- learner_kind(kind)$checks
  Map(
    function(check, arg) check(settings[[arg]], arg, call),
    checks, names(checks)
  )
}
