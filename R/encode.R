# Encode a formula and data for C and for learners written in R. Returns a list:
# `x` (data frame of predictors), `y` (factor or double vector), its `classes`
# and `readings`, `order_in_doubt` (see `read_response()`), `response` (string),
# `variables` (other columns that a model may read), `rows` (indices of the rows
# kept), `dataset` (for C) and `blueprint` (for `encode_new_data()`). With
# `allow_constant`, one class present is enough in a factor that declares more.
encode_data <- function(formula, data, call = caller_env(),
                        allow_constant = FALSE, group = NULL) {
  check_formula(formula, call)
  group <- if (!is.null(group)) check_string(group, call = call)
  source <- new_source(data, "data", environment(formula), call)
  if (source$rows == 0) {
    raise_error("{.arg data} must have at least one row.", "data", call)
  }
  outcome <- as_variable(formula[[2]])
  source <- read_columns(source, outcome, call)
  response <- read_response(formula[[2]], source, allow_constant, call)
  rows <- response$rows
  model <- read_formula(formula, source, group, call)
  weights <- listed_weights(model$variables, source)
  if (length(weights) > 0) {
    formula <- without_columns(formula, weights)
    model <- read_formula(formula, source, group, call)
  }
  group_codes <- if (!is.null(group)) {
    check_group_unused(group, formula, c(model$variables, weights), call)
    read_group(group, rows, source, call)
  }
  source <- read_columns(source, model$variables, call)
  predictors <- encode_predictors(formula, model, response, source, call)
  label_counts <- c(response$text, predictors$label_counts)
  check_labels(label_counts[lengths(label_counts) > 0], source, call)

  classes <- levels(response$y)
  dataset <- predictors$dataset
  dataset$group <- group_codes
  dataset$case_weights <- if (length(weights) > 0) weights
  read <- c(model$variables, weights)
  list(
    x = predictors$x,
    variables = underlying_columns(read, predictors$x, rows, source),
    y = response$y,
    classes = classes,
    readings = response$readings,
    order_in_doubt = response$order_in_doubt,
    response = response$name,
    rows = rows,
    dataset = set_response(dataset, response$y),
    blueprint = c(predictors$blueprint, list(
      classes = classes, response = response$name,
      tidy = tidy_inputs(c(outcome, model$variables), source)
    ))
  )
}

# Squares and products of numbers up to this size do not overflow.
max_magnitude <- 1e100

# Refuse values whose squares or differences would overflow.
check_magnitudes <- function(dataset, learner_label, call = caller_env()) {
  is_huge <- function(x) any(abs(x$value %||% 0) > max_magnitude)
  huge <- names(Filter(is_huge, dataset$attributes))
  if (length(huge) > 0) {
    raise_error(
      c(
        "{learner_label} cannot use the infinite or huge values in
         {cli::qty(huge)}column{?s} {.var {huge}}.",
        i = "Keep values within 1e100 in size, or replace them by {.code NA}."
      ),
      "data", call
    )
  }
  invisible(dataset)
}

new_dataset <- function(points, classes, attributes) {
  list(points = points, classes = length(classes), attributes = attributes)
}
