#' @rdname learner_custom
#' @export
learner_parsnip <- function(spec) {
  call <- current_env()
  check_given(spec, "spec", call)
  if (!inherits(spec, "model_spec") ||
    !isTRUE(spec$mode %in% c("classification", "unknown"))) {
    refuse_argument(
      spec, "a parsnip specification for classification", "spec", call
    )
  }
  rlang::check_installed("parsnip")
  spec <- parsnip::set_mode(spec, "classification")
  spec$args[] <- lapply(spec$args, settle_argument, call)
  if (length(spec$eng_args) > 0) {
    spec$eng_args[] <- lapply(spec$eng_args, settle_argument, call)
  }
  encodings <- parsnip::get_encoding(class(spec)[[1]])
  indicators <- encodings$predictor_indicators[encodings$engine == spec$engine]
  model <- list(
    spec = spec, packages = parsnip::required_pkgs(spec),
    uses_indicators = "traditional" %in% indicators
  )
  settings <- lapply(c(spec$args, spec$eng_args), rlang::get_expr)
  label <- adapter_label(class(spec)[[1]], settings, spec$engine)
  adapter_learner(model, fit_parsnip, predict_parsnip, label)
}

#' @rdname learner_custom
#' @export
learner_mlr3 <- function(learner) {
  check_given(learner, "learner", current_env())
  if (!inherits(learner, "Learner") ||
    !identical(learner$task_type, "classif")) {
    refuse_argument(
      learner, "an mlr3 classification learner", "learner", current_env()
    )
  }
  rlang::check_installed("mlr3")
  model <- learner$clone(deep = TRUE)
  model$reset()
  label <- adapter_label(model$id, model$param_set$values)
  adapter_learner(model, fit_mlr3, predict_mlr3, label)
}

#' Replace a parsnip argument by its value
#'
#' parsnip evaluates it at each fit, when its variables may have changed or, on
#' another machine, be missing.
#'
#' @param argument A quosure, or any value.
#' @param call Environment or call to blame.
#' @noRd
settle_argument <- function(argument, call) {
  # Descriptors such as .cols() have a value only during a fit.
  value <- tryCatch(rlang::eval_tidy(argument), error = function(e) argument)
  if (rlang::is_call(value, "tune")) {
    raise_error(
      "{.arg spec} must have a value in place of each {.fn tune}.",
      "argument", call
    )
  }
  if (is.language(value)) argument else rlang::new_quosure(value, emptyenv())
}

#' @param name String: the kind of model.
#' @param settings Named list of values.
#' @param engine String, or `NULL`.
#' @noRd
adapter_label <- function(name, settings, engine = NULL) {
  values <- vapply(Filter(Negate(is.null), settings), function(value) {
    rlang::as_label(if (is.integer(value)) as.double(value) else value)
  }, character(1))
  arguments <- c(engine, sprintf("%s = %s", names(values), values))
  if (length(arguments) == 0) {
    return(name)
  }
  sprintf("%s(%s)", name, toString(arguments))
}

#' A learner that runs another framework's model
#'
#' @param model Any object: the unfitted model.
#' @param fit Function of that model, a frame of predictors and a factor.
#' @param predict Function of the fit and a frame of predictors.
#' @param label String.
#' @noRd
adapter_learner <- function(model, fit, predict, label) {
  learner <- learner_custom(
    package_closure(
      function(x, y) fit(model, with_plain_names(x), droplevels(y)),
      fit = fit, model = model
    ),
    package_closure(
      function(fitted, x) predict(fitted, with_plain_names(x)),
      predict = predict
    ),
    label
  )
  learner$adapted <- TRUE
  learner
}

#' Rename predictors so that formulas can use them, and none is `.class`
#'
#' @param x Data frame.
#' @noRd
with_plain_names <- function(x) {
  names(x) <- make.names(c(".class", names(x)), unique = TRUE)[-1]
  x
}

#' @param model List from `learner_parsnip()`.
#' @param x Data frame of predictors.
#' @param y Factor.
#' @noRd
fit_parsnip <- function(model, x, y) {
  # An extension package registers its engines when it loads.
  lapply(model$packages, loadNamespace)
  present <- if (model$uses_indicators) {
    lapply(Filter(is.factor, x), function(column) levels(droplevels(column)))
  }
  data <- with_levels(x, present)
  data$.class <- y
  list(fit = parsnip::fit(model$spec, .class ~ ., data), present = present)
}

#' @param fitted List from `fit_parsnip()`.
#' @inheritParams fit_parsnip
#' @noRd
predict_parsnip <- function(fitted, x) {
  stats::predict(fitted$fit, with_levels(x, fitted$present), type = "class")
}

#' Hold factors to their training levels, as an all-zero indicator would
#'
#' @param x Data frame.
#' @param present Named list of the levels that occur in training, or `NULL`.
#' @noRd
with_levels <- function(x, present) {
  for (name in names(present)) {
    known <- present[[name]]
    column <- x[[name]]
    x[[name]] <- if (length(known) > 1) {
      column[!is.na(column) & !column %in% known] <- known[[1]]
      factor(column, known)
    }
  }
  x
}

#' @param model An mlr3 learner.
#' @inheritParams fit_parsnip
#' @noRd
fit_mlr3 <- function(model, x, y) {
  data <- with_supported_types(x, model$feature_types)
  data$.class <- y
  task <- mlr3::TaskClassif$new("sample", data, target = ".class")
  model$clone(deep = TRUE)$train(task)
}

#' @param fitted A trained mlr3 learner.
#' @inheritParams fit_parsnip
#' @noRd
predict_mlr3 <- function(fitted, x) {
  data <- with_supported_types(x, fitted$feature_types)
  # A column for the class keeps the rows of a frame without predictors.
  data$.class <- factor(NA, fitted$state$train_task$class_names)
  fitted$predict_newdata(data)$response
}

#' @param x Data frame.
#' @param supported Character vector of mlr3's feature types.
#' @noRd
with_supported_types <- function(x, supported) {
  x[] <- lapply(x, function(column) {
    type <- class(column)[[1]]
    plain <- type %in% c("logical", "integer", "numeric", "ordered")
    if (type == "factor" || (plain && type %in% supported)) {
      column
    } else {
      as.double(column)
    }
  })
  x
}
