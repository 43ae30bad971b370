# Every migration of a saved object is here. Versions 0.1.0 and 0.2.0 both wrote
# format 1. The checks that let an object in call `up_to_date()`, so no other
# file meets an old format.
#
# A method gets the object as it was saved, and returns it as it would be made
# today. Objects inside it, such as a wrapper's learners, have versions of their
# own and are upgraded when they are checked.

#' @export
from_format_1.default <- function(x) {
  x
}

# Learners ---------------------------------------------------------------------

#' @export
from_format_1.cvmoments_learner <- function(x) {
  if (isTRUE(x[["adapted"]])) upgrade_adapter(x) else x
}

# Version 0.1.0 saved an adapter as a custom learner whose functions enclose the
# model. Only that model is used, and the functions are never called.
upgrade_adapter <- function(learner) {
  model <- environment(learner$settings$fit)$model
  if (inherits(model, "Learner")) {
    new_learner("mlr3", learner$label, list(learner = model))
  } else {
    model$predicts <- "classes"
    new_learner("parsnip", learner$label, list(spec = model))
  }
}

# Estimators -------------------------------------------------------------------

# Repeated holdouts had no `pool`, and were always averaged.
#' @export
from_format_1.cvmoments_estimator <- function(x) {
  if (identical(x$kind, "holdout")) {
    x$settings$pool <- FALSE
  }
  x
}

# Results ----------------------------------------------------------------------

# Release 1 listed only the rows whose arguments were not the defaults, and kept
# none for cv_error().
release_1_arguments <- function(x) {
  details <- attr(x, "details")
  if (!is.null(details$dealing)) {
    how <- details$dealing$how
    repeats <- as.integer(gsub("[^0-9]", "", how))
    return(cbind(
      details$dealing,
      repeats = replace(repeats, is.na(repeats), 1L),
      stratify = startsWith(how, "stratified")
    ))
  }
  if (!is.null(details$fixed)) {
    return(cbind(details$fixed, sampling = "fixed"))
  }
  if (inherits(x, "cv_error")) unknown_arguments(x) else default_arguments(x)
}
