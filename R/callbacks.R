#' The record of a kind of learner that runs R code
#'
#' @param checks,predicts As for `new_kind()`.
#' @param methods Function of the settings, the population and the call to
#'   blame. It returns a list of `fit(x, y)` and of one or both of
#'   `classes(model, x)` and `means(model, x)`, which gives probabilities or
#'   numbers. If that list has a `population`, `x` comes from there.
#' @noRd
new_r_kind <- function(checks, predicts, methods) {
  c(new_kind(checks, predicts), list(methods = methods))
}

# The functions through which src/ffi/custom.c fits and queries a learner.
learner_callbacks <- function(learner, job, log, call) {
  methods <- learner_kind(learner$kind)$methods(
    learner$settings, job$population, call
  )
  state <- list2env(list(
    learner = learner$label, design = job$specification$design, log = log,
    call = call, adapted = learner$kind != "custom", methods = methods,
    population = methods$population %||% job$population
  ))
  list(
    fit = function(points, labels, seed, replicate, columns) {
      # A user's own rows come in their own order, as they would in a loop.
      order <- if (job$whole_data) order(points) else seq_along(points)
      state$replicate <- replicate
      state$columns <- columns
      set_portable_seed(seed)
      fit_in_r(state, points[order], labels[order])
    },
    predict = if (!is.null(state$methods$classes)) {
      function(points) classes_in_r(state, points)
    },
    predict_mean = if (!is.null(state$methods$means)) {
      function(points) means_in_r(state, points)
    }
  )
}

# Sets `state$model` to the model, wrapped in a list because a model may itself
# be NULL. It stays NULL if the rows have a single class and the learner cannot
# be fitted to them; that class is then predicted.
fit_in_r <- function(state, points, labels) {
  classes <- state$population$classes
  x <- visible_predictors(state, points)
  y <- decode_response(state$population, labels)
  one_class <- !is.null(classes) && all(labels == labels[[1]])
  state$sole_class <- if (one_class) labels[[1]]
  state$means <- new.env(parent = emptyenv())
  state$model <- NULL
  if (!one_class) {
    state$model <- list(guarded(state$methods$fit(x, y), "fit", state))
  } else if (!state$adapted) {
    state$model <- fit_to_one_class(state$methods$fit(x, y), state)
  }
  NULL
}

# Inside screening, a learner sees only the columns that were kept.
visible_predictors <- function(state, points) {
  x <- population_predictors(state$population, points)
  if (is.null(state$columns)) x else x[state$columns]
}

predict_in_r <- function(state, method, points) {
  x <- visible_predictors(state, points)
  guarded(state$methods[[method]](state$model[[1]], x), "predict", state)
}

classes_in_r <- function(state, points) {
  if (is.null(state$model)) {
    return(rep(state$sole_class, length(points)))
  }
  predicted <- predict_in_r(state, "classes", points)
  class_codes(predicted, state$population$classes, length(points), state)
}

# C may ask twice about the same points, once to name their classes, so the
# answers are kept until the next fit.
means_in_r <- function(state, points) {
  key <- rlang::hash(points)
  state$means[[key]] <- state$means[[key]] %||% fresh_means(state, points)
  state$means[[key]]
}

# Probabilities are transposed, because C reads them point by point.
fresh_means <- function(state, points) {
  classes <- state$population$classes
  rows <- length(points)
  if (is.null(state$model)) {
    return(t(certain_of(state$sole_class, classes, rows)))
  }
  predicted <- predict_in_r(state, "means", points)
  if (is.null(classes)) {
    predicted_numbers(predicted, rows, state)
  } else {
    t(class_probabilities(predicted, classes, rows, state))
  }
}
