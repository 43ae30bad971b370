#' Learners written in R
#'
#' These make any classifier a learner, for every verb and population. It sees
#' the same samples and folds as the other learners in a call, and any random
#' numbers that it draws from R follow the call's `seed`.
#'
#' Predictors arrive as an ordinary data frame, with your own column names and
#' types; a table's attributes are factors. A training set may lack some classes
#' or levels. A failure is an error of class `cvmoments_error_learner`, which
#' names the learner and the replicate and keeps the original message. Warnings
#' are counted and reported once.
#'
#' R code runs on one thread, so `reps` defaults to 200 for these learners. To
#' use more cores or machines, set a [future::plan()]; see [parallel_work].
#'
#' @param fit Function of `x`, a data frame of predictors, and `y`, a factor of
#'   classes. It returns a model.
#' @param predict Function of that model and a data frame `x`. It returns one
#'   class label for each row, as a factor or as values that [as.character()]
#'   turns into labels.
#' @param name String that labels the learner in results.
#' @param spec A parsnip model specification for classification.
#' @param learner An mlr3 classification learner. It is copied, never trained.
#' @return A list of class `cvmoments_learner`.
#' @examples
#' logistic <- learner_custom(
#'   fit = function(x, y) glm(y ~ ., binomial, cbind(x, y = y)),
#'   predict = function(model, x) as.integer(predict(model, x) > 0),
#'   name = "logistic"
#' )
#' cv_error(case ~ spontaneous + induced, infert, logistic, seed = 1)
#' @export
learner_custom <- function(fit, predict, name = "custom") {
  settings <- list(fit = fit, predict = predict, name = name)
  new_learner("custom", name, check_settings(settings, current_env()))
}

#' @rdname learner_custom
#' @export
learner_parsnip <- function(spec) {
  if (!inherits(spec, "model_spec") ||
    !isTRUE(spec$mode %in% c("classification", "unknown"))) {
    refuse_argument(
      spec, "a parsnip specification for classification", "spec", current_env()
    )
  }
  rlang::check_installed("parsnip")
  spec <- parsnip::set_mode(spec, "classification")
  settings <- c(spec$args, spec$eng_args)
  settings <- vapply(settings, rlang::as_label, character(1))
  settings <- settings[settings != "NULL"]
  arguments <- c(spec$engine, sprintf("%s = %s", names(settings), settings))
  learner_custom(
    package_closure(function(x, y) fit_parsnip(spec, x, y), spec = spec),
    predict_parsnip,
    sprintf("%s(%s)", class(spec)[[1]], toString(arguments))
  )
}

#' @rdname learner_custom
#' @export
learner_mlr3 <- function(learner) {
  if (!inherits(learner, "Learner") ||
    !identical(learner$task_type, "classif")) {
    refuse_argument(
      learner, "an mlr3 classification learner", "learner", current_env()
    )
  }
  rlang::check_installed("mlr3")
  settings <- vapply(learner$param_set$values, rlang::as_label, character(1))
  arguments <- toString(sprintf("%s = %s", names(settings), settings))
  learner_custom(
    package_closure(
      function(x, y) fit_mlr3(learner, x, y),
      learner = learner$clone(deep = TRUE)
    ),
    predict_mlr3,
    sprintf("%s(%s)", learner$id, arguments)
  )
}

#' Give a function only the variables it needs, so that it saves small
#'
#' @param fn Function.
#' @param ... Named values.
#' @noRd
package_closure <- function(fn, ...) {
  environment(fn) <- list2env(list(...), parent = topenv())
  fn
}

#' The predictors and the class in one frame, under names that cannot clash
#'
#' @param x Data frame of predictors.
#' @param y Factor, or `NULL`.
#' @noRd
modelling_frame <- function(x, y = NULL) {
  names(x) <- make.names(c(".class", names(x)), unique = TRUE)[-1]
  x$.class <- y
  x
}

#' @param spec A parsnip specification.
#' @inheritParams modelling_frame
#' @noRd
fit_parsnip <- function(spec, x, y) {
  parsnip::fit(spec, .class ~ ., data = modelling_frame(x, y))
}

#' @param model A parsnip fit.
#' @inheritParams modelling_frame
#' @noRd
predict_parsnip <- function(model, x) {
  parsnip::predict.model_fit(model, modelling_frame(x), "class")$.pred_class
}

#' @param learner An mlr3 learner.
#' @inheritParams modelling_frame
#' @noRd
fit_mlr3 <- function(learner, x, y) {
  task <- mlr3::as_task_classif(
    modelling_frame(x, y),
    target = ".class", id = "sample"
  )
  learner$clone(deep = TRUE)$train(task)
}

#' @param model A trained mlr3 learner.
#' @inheritParams modelling_frame
#' @noRd
predict_mlr3 <- function(model, x) {
  model$predict_newdata(modelling_frame(x))$response
}
