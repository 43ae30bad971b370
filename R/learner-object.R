built_in_learner <- function(kind, settings, call = caller_env()) {
  settings <- check_settings(kind, settings, call)
  defaults <- check_settings(kind, default_settings(kind), call)
  shown <- names(settings) %in% learner_kind(kind)$always_shown |
    !as.logical(Map(identical, settings, defaults))
  arguments <- describe_settings(settings[shown])
  label <- if (any(shown)) sprintf("%s(%s)", kind, arguments) else kind
  new_learner(kind, label, settings)
}

describe_settings <- function(settings) {
  toString(paste(names(settings), "=", settings))
}

new_learner <- function(kind, label, settings) {
  new_part("cvmoments_learner", kind, label, settings)
}

# A learner that was saved before its constructor gained an argument takes that
# argument's default.
check_learner <- function(x, arg = caller_arg(x), call = caller_env()) {
  x <- check_part(
    as_learner(x, call), "cvmoments_learner", names(learner_kinds()),
    "a learner, such as learner_knn() makes, or a fitted model", arg, call
  )
  known <- names(learner_kind(x$kind)$checks)
  if (!all(rlang::names2(x$settings) %in% known)) {
    raise_altered_part("cvmoments_learner", call)
  }
  settings <- c(x$settings, default_settings(x$kind))
  x$settings <- check_settings(x$kind, settings, call)
  x$inner <- check_inner_learners(x, arg, call)
  x
}

check_inner_learners <- function(x, arg, call) {
  inner <- x[["inner"]]
  most <- learner_kind(x$kind)$most_inner %||% 0
  is_learner <- function(x) inherits(x, "cvmoments_learner")
  if (length(inner) > most || length(inner) < min(most, 1) ||
    !all(vapply(inner, is_learner, logical(1)))) {
    raise_altered_part("cvmoments_learner", call)
  }
  if (most > 0) lapply(inner, check_learner, arg, call)
}

# Gives a wrapper what it could not know when it was made, such as how its
# metric applies to the population.
bind_learner <- function(learner, population, call) {
  if (!is_wrapper(learner)) {
    return(learner)
  }
  learner$inner <- lapply(learner$inner, bind_learner, population, call)
  learner_kind(learner$kind)$bind(learner, population, call)
}

# The learner as src/ffi/learner.c reads it.
connect_learner <- function(learner, job, log, call) {
  if (is_wrapper(learner)) {
    learner_kind(learner$kind)$connect(learner, job, log, call)
  } else if (runs_r_code(learner)) {
    list(
      kind = "custom", callbacks = learner_callbacks(learner, job, log, call)
    )
  } else {
    learner
  }
}

connect_inner <- function(learner, job, log, call) {
  learner$inner <- lapply(learner$inner, connect_learner, job, log, call)
  learner
}

runs_r_code <- function(learner) {
  !is.null(learner_kind(learner$kind)$methods)
}

# Those of a list of learners, and of the learners inside them, that run R code
# or are tuned by a metric that does.
learners_in_r <- function(learners) {
  in_r <- function(x) {
    runs_r_code(x) || identical(x$settings[["metric"]]$kind, "custom")
  }
  inside <- lapply(learners, function(x) learners_in_r(x[["inner"]]))
  c(Filter(in_r, learners), unlist(inside, recursive = FALSE))
}

is_written_in_r <- function(learner) {
  length(learners_in_r(list(learner))) > 0
}

learner_readings <- function(learner) {
  unique(as_readings(learner_predicts(learner)))
}

check_suits <- function(learner, population, call) {
  reading <- if (is.null(population$classes)) "numbers" else "classes"
  if (!reading %in% learner_readings(learner)) {
    refuse_response(learner, reading, population$response, call)
  }
  if (learner_kind(learner$kind)$finite_only) {
    check_magnitudes(population$dataset, learner$label, call)
  }
  if (learner_kind(learner$kind)$fits_intercept) {
    check_intercept(population$dataset, learner$label, call)
  }
  if (runs_r_code(learner)) {
    # Making its methods refuses an unsuitable model before any work starts.
    learner_kind(learner$kind)$methods(learner$settings, population, call)
  }
  lapply(learner[["inner"]], check_suits, population, call)
}

refuse_response <- function(learner, reading, response, call) {
  message <- switch(reading,
    numbers = c(
      "The learner {.val {learner$label}} predicts classes, but the response
       {.var {response}} looks continuous, or the metric reads it as numbers.",
      i = "For numbers, use {.fn learner_linear}, {.fn learner_knn},
           {.fn learner_cart}, {.fn learner_forest} or
           {.code learner_custom(type = \"numeric\")}.",
      i = "Use {.fn factor} if each value is a class, or {.fn cut} to make
           classes."
    ),
    classes = c(
      "The learner {.val {learner$label}} predicts numbers, but the response
       {.var {response}} holds classes, or the metric reads it as classes.",
      i = "For classes, use a learner such as {.fn learner_logistic}."
    )
  )
  raise_error(message, "data", call)
}

#' @export
print.cvmoments_learner <- function(x, ...) {
  x <- check_learner(x, "x")
  print_lines(c(
    paste("Learner", x$label),
    if (is_wrapper(x)) {
      learner_kind(x$kind)$describe(x)
    } else if (is_written_in_r(x)) {
      "Written in R."
    } else if (length(x$settings) == 0) {
      "Built in."
    } else {
      paste0("Built in, with ", describe_settings(x$settings), ".")
    }
  ))
  invisible(x)
}
