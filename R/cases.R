# A case is one population, learner and sample size, with the metrics as they
# apply there. It is a list of `population`, `learner`, `n`, `metrics` and the
# random `stream`.

# Every combination. Each population has its own stream, which its learners
# share. `fewest` is the smallest `n` that the verb can use.
study_cases <- function(population, learner, n, fewest, call = caller_env(),
                        metric = NULL) {
  populations <- labelled_list(population, check_population, "population", call)
  learners <- labelled_list(learner, check_learner, "learner", call)
  metrics <- check_metrics(metric, call)
  check_given(n, "n", call)
  sizes <- unique(check_whole(n, fewest, max_rows, several = TRUE, call = call))
  lapply(populations, check_leaves_rows, max(sizes), call)
  grid <- expand.grid(
    learner = seq_along(learners), stream = seq_along(populations)
  )
  at_each_size <- function(learner, stream) {
    case <- new_case(populations[[stream]], learners[[learner]], metrics, call)
    lapply(sizes, function(n) c(case, list(n = n, stream = stream)))
  }
  unlist(Map(at_each_size, grid$learner, grid$stream), recursive = FALSE)
}

# One case for each learner, on all the rows of a data set.
data_cases <- function(encoded, learner, call = caller_env(), metric = NULL) {
  population <- new_row_population("data", encoded)
  learners <- labelled_list(learner, check_learner, "learner", call)
  metrics <- check_metrics(metric, call)
  whole <- list(n = nrow(encoded$x), stream = 1L, whole_data = TRUE)
  lapply(unname(learners), function(learner) {
    c(new_case(population, learner, metrics, call), whole)
  })
}

new_case <- function(population, learner, metrics, call) {
  reading <- choose_reading(population, learner, metrics, call)
  if (!is.null(population[["y"]])) {
    population <- read_response_as(population, reading, call)
  }
  check_suits(learner, population, call)
  case <- list(population = ready_to_draw(population, call), learner = learner)
  case <- with_user_code(case, population_kind(population)$code(population))
  metrics <- unname(metrics) %||% list(default_metric(reading))
  case$metrics <- lapply(metrics, bind_metric, case, call)
  case$learner <- bind_learner(learner, metrics[[1]], population, call)
  with_user_code(case, lapply(case$metrics, `[[`, "measure"))
}

# Whether the response is read as "classes" or as "numbers". The metrics decide
# if they can, and otherwise the learner does.
choose_reading <- function(population, learner, metrics, call) {
  possible <- response_readings(population)
  preferred <- learner_readings(learner)
  if (!any(preferred %in% possible)) {
    refuse_response(learner, possible[[1]], population$response, call)
  }
  for (metric in lapply(metrics, metric_record)) {
    if (!any(possible %in% metric$responses)) {
      refuse_metric(metric, possible[[1]], population$response, call)
    }
    possible <- intersect(possible, metric$responses)
  }
  c(intersect(preferred, possible), possible)[[1]]
}

refuse_metric <- function(metric, reading, response, call) {
  suits <- function(record) reading %in% record$responses
  suitable <- names(Filter(suits, named_metric_kinds()))
  raise_error(
    c(
      "The {.arg metric} {.val {metric$label}} measures {metric$responses}, but
       {.var {response}} is read as {reading}.",
      i = "For {reading}, use {.or {.val {suitable}}}."
    ),
    "argument", call
  )
}

metric_labels <- function(case) {
  vapply(case$metrics, `[[`, character(1), "label")
}

kinds_of_metrics <- function(case) {
  vapply(case$metrics, `[[`, character(1), "kind")
}

check_leaves_rows <- function(population, n, call) {
  size <- population_size(population)
  if (n >= size) {
    raise_error(
      c(
        "{.arg n} = {n} leaves none of the {size} {size_unit(population)} of
         {.val {population$label}} for the true error.",
        i = if (has_groups(population)) {
          "Use a smaller {.arg n}, which counts groups here."
        } else {
          "Use a smaller {.arg n}. {.fn pop_like} and {.fn pop_plasmode} allow
           any."
        }
      ),
      "argument", call
    )
  }
}

size_unit <- function(population) {
  if (has_groups(population)) "groups" else "rows"
}

case_keys <- function(case, ...) {
  data.frame(
    population = case$population$label, learner = case$learner$label,
    n = case$n, ...
  )
}

# The sizes of the cases' finite populations, keyed like a result.
finite_sizes <- function(cases) {
  finite <- Filter(function(x) !draws_independently(x$population), cases)
  bind_frames(lapply(finite, function(case) {
    case_keys(case, rows = population_size(case$population))
  }))
}

warn_large_samples <- function(sizes) {
  if (any(sizes$n > sizes$rows / 10)) {
    worst <- sizes[which.max(sizes$n / sizes$rows), ]
    raise_warning(
      c(
        "A sample of {worst$n} takes more than a tenth of the {worst$rows} in
         {.val {worst$population}}.",
        i = "The results describe that finite set, and can mislead about new
             data. {.fn pop_like} and {.fn pop_plasmode} work at any size."
      ),
      "large_sample"
    )
    invisible(worst)
  }
}
