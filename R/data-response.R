# More distinct numbers than this are a measurement rather than classes.
max_numeric_classes <- 20

# Returns the response's `name`, the `rows` that have one, its values `y` in
# the first of its possible `readings`, `text` for check_labels(), and the flag
# `order_in_doubt` if people could expect its classes in another order.
read_response <- function(expr, source, allow_constant, call) {
  name <- term_name(expr)
  value <- evaluate_terms(as_variable(expr), source, call)
  x <- as_plain_values(value, source, call)[[1]]
  x <- as_column(x, name, source, call) # which refuses a basis
  response <- switch(column_type(x),
    numeric = numeric_response(as.double(x), name, call),
    date = ,
    datetime = ,
    difftime = refuse_time_response(name, call),
    labelled_response(x, name, allow_constant, call)
  )
  inform_dropped(source$rows - length(response$rows), name)
  c(list(name = name), response)
}

labelled_response <- function(x, name, allow_constant, call) {
  labels <- column_labels(x, column_type(x))
  classes <- labels[!is_blank(labels)]
  if (is.character(x)) {
    classes <- classes[order(fold_case(tidy_labels(classes)), method = "radix")]
  }
  code <- match_labels(x, classes)
  rows <- which(!is.na(code))
  counts <- tabulate(code, length(classes))
  needed <- if (allow_constant && is.factor(x) && length(classes) > 1) 1 else 2
  check_varies(classes[counts > 0], needed, name, call)
  text <- if (column_type(x) %in% c("factor", "character")) {
    label_counts <- new_label_counts(classes, counts, declared = is.factor(x))
    rlang::set_names(list(label_counts), name)
  }
  y <- new_factor(code[rows], classes)
  list(
    rows = rows, y = y, readings = "classes", text = text,
    order_in_doubt = if (is.character(x) && !sorts_alike(classes)) TRUE
  )
}

# factor() sorts text by the locale, so "no" may come before "Yes" or after it.
sorts_alike <- function(classes) {
  identical(classes, sort(classes)) &&
    identical(classes, sort(classes, method = "radix"))
}

# Refuses `arg`, which has no names, if its meaning rests on such an order.
check_class_order <- function(population, arg, remedy, call) {
  if (isTRUE(population[["order_in_doubt"]])) {
    raise_error(
      c(
        "{.arg {arg}} does not name its classes, and the order of
         {.val {population$classes}} in the text column
         {.var {population$response}} depends on the locale.",
        i = "{remedy}, or make the response a {.fn factor} with its levels in
             the order that you mean."
      ),
      "argument", call
    )
  }
}

numeric_response <- function(x, name, call) {
  rows <- which(!is.na(x))
  # Adding zero turns -0 into 0.
  y <- x[rows] + 0
  values <- unique(y)
  check_finite_response(y, name, call)
  check_varies(values, 2, name, call)
  most <- min(max_numeric_classes, max(5, length(y) / 2))
  if (length(values) > most || any(values != round(values))) {
    return(list(rows = rows, y = y, readings = "numbers"))
  }
  list(rows = rows, y = as_classes(y), readings = c("classes", "numbers"))
}

# The labels spell each whole number in full, so as_numbers() loses nothing.
as_classes <- function(y) {
  values <- sort(unique(y))
  new_factor(match(y, values), sprintf("%.0f", values))
}

as_numbers <- function(y) {
  as.double(levels(y))[y]
}

# How the response of a population, or of encoded data, can be read: as
# "classes", as "numbers" or as either, with the default first.
response_readings <- function(population) {
  population[["readings"]] %||% "classes"
}

# Read as numbers, `y` is a double vector and `classes` is NULL.
read_response_as <- function(population, reading, call = caller_env()) {
  if (!reading %in% response_readings(population)) {
    refuse_reading(population$response, reading, call)
  }
  y <- population[["y"]]
  if (is.double(y) == (reading == "numbers")) {
    return(population)
  }
  y <- if (reading == "numbers") as_numbers(y) else as_classes(y)
  population[c("y", "classes")] <- list(y, levels(y))
  population$dataset <- set_response(population$dataset, y)
  population
}

# The fields that `ffi_response()` in src/ffi/data.c reads. C knows a numeric
# response by codes into its distinct values.
set_response <- function(dataset, y) {
  values <- if (is.double(y)) sort(unique(y))
  dataset$response_kind <- if (is.double(y)) "numbers" else "classes"
  dataset$classes <- length(values %||% levels(y))
  dataset$response <- values
  dataset
}

# Each row's class, or the rank of its number, counted from 0.
response_codes <- function(population) {
  y <- population$y
  codes <- if (is.double(y)) match(y, population$dataset$response) else y
  as.integer(codes) - 1L
}

# The responses that codes counted from 1 stand for.
decode_response <- function(population, codes) {
  if (is.null(population$classes)) {
    population$dataset$response[codes]
  } else {
    new_factor(codes, population$classes)
  }
}

refuse_reading <- function(name, reading, call) {
  message <- switch(reading,
    classes = c(
      "The response {.var {name}} must hold classes, but it looks continuous.",
      i = "Use {.fn factor} if each value is a class, or {.fn cut} to make
           classes."
    ),
    numbers = c(
      "The response {.var {name}} must hold numbers, but it holds classes.",
      i = "Use a learner and a metric for classes, or give data in which the
           response is a numeric column."
    )
  )
  raise_error(message, "data", call)
}

refuse_time_response <- function(name, call) {
  raise_error(
    c(
      "The response {.var {name}} must hold classes or numbers, not dates or
       times.",
      i = "Use {.fn as.numeric} to make numbers, or {.fn cut} to make classes."
    ),
    "data", call
  )
}

check_finite_response <- function(y, name, call) {
  unusable <- sum(abs(y) > max_magnitude)
  if (unusable > 0) {
    raise_error(
      c(
        "The response {.var {name}} is infinite or huge in {unusable} row{?s}.",
        i = "Keep values within {max_magnitude} in size, or replace them by
             {.code NA}."
      ),
      "data", call
    )
  }
}

check_varies <- function(present, needed, name, call) {
  if (length(present) >= needed) {
    return(invisible())
  }
  raise_error(
    c(
      "The response {.var {name}} must have at least two classes or values in
       {.arg data}.",
      x = if (length(present) == 0) {
        "It is missing or blank in every row."
      } else {
        "Its only value is {.val {as.character(present)}}."
      }
    ),
    "data", call
  )
}

inform_dropped <- function(dropped, name) {
  if (dropped > 0) {
    cli::cli_inform(
      "Dropped {dropped} row{?s} where {.var {name}} is missing or blank.",
      class = c("cvmoments_message_dropped", "cvmoments_message")
    )
  }
}
