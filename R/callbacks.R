#' The functions through which C fits and queries a learner written in R
#'
#' @param learner A learner written in R.
#' @param job List from `new_job()`.
#' @param log Environment that collects the learner's `warnings`.
#' @param call Environment or call to blame.
#' @noRd
learner_callbacks <- function(learner, job, log, call) {
  adapted <- isTRUE(learner[["adapted"]])
  population <- if (adapted) text_as_factors(job$population) else job$population
  # What the guards need to know, and the last fit.
  state <- list2env(list(
    learner = learner$label, design = job$specification$design, log = log,
    call = call
  ))
  list(
    fit = function(points, labels, seed, replicate) {
      # A user's own rows come in their own order, as they would in a loop.
      order <- if (job$whole_data) order(points) else seq_along(points)
      x <- population_predictors(population, points[order])
      y <- new_factor(labels[order], population$classes)
      state$replicate <- replicate
      state$sole_class <- if (all(labels == labels[[1]])) labels[[1]]
      state$model <- NULL
      set_portable_seed(seed)
      if (is.null(state$sole_class)) {
        state$model <- list(guarded(learner$settings$fit(x, y), "fit", state))
      } else if (!adapted) {
        state$model <- fit_to_one_class(learner$settings$fit(x, y), state)
      }
      NULL
    },
    predict = function(points) {
      if (is.null(state$model)) {
        return(rep(state$sole_class, length(points)))
      }
      x <- population_predictors(population, points)
      model <- state$model[[1]]
      predicted <- guarded(learner$settings$predict(model, x), "predict", state)
      class_codes(predicted, population$classes, length(points), state)
    }
  )
}

#' Give text columns their levels once, so that all samples agree on them
#'
#' @param population A population.
#' @noRd
text_as_factors <- function(population) {
  for (name in names(Filter(is.character, population[["x"]]))) {
    text <- population$x[[name]]
    labels <- column_labels(text, "character")
    population$x[[name]] <- new_factor(match_labels(text, labels), labels)
  }
  population
}

#' Run a learner's code, counting its warnings and naming it in an error
#'
#' @param expr Expression.
#' @param step String: "fit" or "predict".
#' @param state Environment from `learner_callbacks()`.
#' @noRd
guarded <- function(expr, step, state) {
  rlang::try_fetch(
    expr,
    error = function(error) {
      raise_learner_error(paste("failed to", step), state, parent = error)
    },
    warning = function(warning) {
      log_problem("warning", warning, state)
      tryInvokeRestart("muffleWarning")
      rlang::zap()
    }
  )
}

#' A model in a list, or `NULL` if the learner refuses a single class
#'
#' @inheritParams guarded
#' @noRd
fit_to_one_class <- function(expr, state) {
  tryCatch(
    list(guarded(expr, "fit", state)),
    cvmoments_error_learner = function(error) {
      log_problem("one_class", error$parent, state)
      NULL
    }
  )
}

#' @param problem String: what the learner did.
#' @inheritParams guarded
#' @param ... Passed to `raise_error()`.
#' @noRd
raise_learner_error <- function(problem, state, ...) {
  raise_error(
    "Learner {.val {state$learner}} {problem} in
     {describe_replicate(state$replicate, state$design)}.",
    "learner", state$call,
    learner = state$learner, replicate = state$replicate, ...
  )
}

#' @param replicate Whole number, counted from 1.
#' @param design List: the design of a job.
#' @noRd
describe_replicate <- function(replicate, design) {
  meaning <- switch(design$kind,
    prediction = sprintf(
      " (fold %d of repeat %d)",
      (replicate - 1) %% design$folds + 1, (replicate - 1) %/% design$folds + 1
    ),
    interval = sprintf(" of the %s interval", design$method$kind)
  )
  paste0("replicate ", replicate, meaning)
}

#' Check a learner's predictions, and turn them into positions among the classes
#'
#' @param predicted Any object.
#' @param classes Character vector.
#' @param rows Whole number of predictions wanted.
#' @inheritParams guarded
#' @noRd
class_codes <- function(predicted, classes, rows, state) {
  refuse <- function(returned) {
    advice <- "`predict` must return one label a row, from: %s."
    raise_learner_error(
      paste("returned", returned), state,
      footer = c(i = sprintf(advice, name_some(classes)))
    )
  }
  if (is.data.frame(predicted) && ncol(predicted) == 1) {
    predicted <- predicted[[1]]
  }
  if (!is.atomic(predicted) || length(predicted) != rows) {
    refuse(sprintf(
      "a <%s> of length %.0f for %d row%s",
      class(predicted)[[1]], length(predicted), rows, if (rows > 1) "s" else ""
    ))
  }
  if (!is.factor(predicted)) {
    predicted <- as.vector(predicted)
  }
  codes <- match(predicted, classes)
  if (anyNA(codes)) {
    codes <- match_labels(predicted, classes)
  }
  if (anyNA(codes)) {
    unknown <- as.character(predicted[is.na(codes)][[1]])
    if (is.na(unknown)) {
      refuse("NA, as many models do for a missing predictor,")
    }
    refuse(paste("the unknown label", describe_value(unknown)))
  }
  codes
}

#' @param kind String: "warning" or "one_class".
#' @param condition A condition.
#' @inheritParams guarded
#' @noRd
log_problem <- function(kind, condition, state) {
  problem <- list(
    kind = kind, learner = state$learner, count = 1,
    first = conditionMessage(condition)
  )
  problems <- rlang::set_names(list(problem), paste(kind, state$learner))
  state$log$warnings <- add_problems(state$log$warnings, problems)
}

#' @param so_far,more Named lists of problems, as `log_problem()` makes, or
#'   `NULL`.
#' @noRd
add_problems <- function(so_far, more) {
  for (key in names(more)) {
    if (key %in% names(so_far)) {
      so_far[[key]]$count <- so_far[[key]]$count + more[[key]]$count
    } else {
      so_far <- c(so_far, more[key])
    }
  }
  so_far
}

#' Collect learners' problems, and report them once as a verb returns
#'
#' @param frame Environment of the verb.
#' @return A function that takes the `warnings` of `run_range()`.
#' @noRd
problem_collector <- function(frame) {
  problems <- NULL
  report <- function() lapply(problems, warn_of_problem)
  do.call(on.exit, list(as.call(list(report)), add = TRUE), envir = frame)
  function(more) problems <<- add_problems(problems, more)
}

#' @param problem List, as `log_problem()` makes.
#' @noRd
warn_of_problem <- function(problem) {
  summary <- switch(problem$kind,
    warning = "Learner {.val {problem$learner}} gave {problem$count}
               warning{?s}.",
    one_class = "Learner {.val {problem$learner}} failed on {problem$count}
                 training set{?s} with a single class, so that class was
                 predicted."
  )
  raise_warning(c(summary, i = "The first: {problem$first}"), "learner")
}
