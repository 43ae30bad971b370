#' The functions through which C fits and queries a learner written in R
#'
#' @param learner A learner written in R.
#' @param job List from `new_job()`.
#' @param log Environment that collects the learner's `warnings`.
#' @param call Environment or call to blame.
#' @noRd
learner_callbacks <- function(learner, job, log, call) {
  population <- job$population
  model <- NULL
  replicate <- NA_integer_
  fail <- function(problem, ...) {
    raise_error(
      "Learner {.val {learner$label}} {problem} in replicate {replicate}.",
      "learner", call, ...
    )
  }
  guarded <- function(expr, step) {
    withCallingHandlers(
      expr,
      error = function(error) fail(paste("failed to", step), parent = error),
      warning = function(warning) {
        log$warnings <- c(log$warnings, conditionMessage(warning))
        names(log$warnings)[[length(log$warnings)]] <- learner$label
        tryInvokeRestart("muffleWarning")
      }
    )
  }
  list(
    fit = function(points, labels, seed, number) {
      replicate <<- number
      # A user's own rows come in their own order, as they would in a loop.
      order <- if (job$whole_data) order(points) else seq_along(points)
      x <- population_predictors(population, points[order])
      y <- new_factor(labels[order], population$classes)
      set_portable_seed(seed)
      model <<- guarded(learner$settings$fit(x, y), "fit")
      NULL
    },
    predict = function(points) {
      x <- population_predictors(population, points)
      predicted <- guarded(learner$settings$predict(model, x), "predict")
      class_codes(predicted, population$classes, length(points), fail)
    }
  )
}

#' Check a learner's predictions, and turn them into positions among the classes
#'
#' @param predicted Any object.
#' @param classes Character vector.
#' @param rows Whole number of predictions wanted.
#' @param fail Function that raises an error about a problem.
#' @noRd
class_codes <- function(predicted, classes, rows, fail) {
  if (is.data.frame(predicted) && ncol(predicted) == 1) {
    predicted <- predicted[[1]]
  }
  advice <- c(i = paste0(
    "`predict` must return one label a row, from: ", name_some(classes), "."
  ))
  if (!is.atomic(predicted) || length(predicted) != rows) {
    shape <- sprintf("<%s> of length %d", class(predicted)[1], length(predicted))
    fail(sprintf("returned a %s for %d rows", shape, rows), footer = advice)
  }
  codes <- match_labels(predicted, classes)
  if (anyNA(codes)) {
    unknown <- as.character(predicted[is.na(codes)][[1]])
    fail(
      paste("returned the unknown label", describe_value(unknown)),
      footer = advice
    )
  }
  codes
}

#' Report a learner's warnings once, however many fits raised them
#'
#' @param warnings List from `count_warnings()`, or `NULL`.
#' @noRd
warn_of_learner <- function(warnings) {
  if (!is.null(warnings)) {
    raise_warning(
      c(
        "Learner {.val {warnings$learner}} gave {warnings$count} warning{?s}.",
        i = "The first: {warnings$first}"
      ),
      "learner"
    )
  }
}

#' @param so_far List that this function returned, or `NULL`.
#' @param messages Character vector named by learner, or `NULL`.
#' @noRd
count_warnings <- function(so_far, messages) {
  if (length(messages) == 0) {
    return(so_far)
  }
  so_far <- so_far %||%
    list(learner = names(messages)[[1]], first = messages[[1]], count = 0)
  so_far$count <- so_far$count + length(messages)
  so_far
}
