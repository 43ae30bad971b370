# Shared by the adapters, which are the learners that run other packages'
# models. Their settings hold no functions of this package, so a saved adapter
# runs the code of whichever version loads it.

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

# Checks a setting that the constructor turned into a list with these fields.
record_setting <- function(fields) {
  function(x, arg, call) {
    if (!is.list(x) || !all(fields %in% names(x))) {
      raise_altered_part("cvmoments_learner", call)
    }
    x
  }
}

# Renames predictors so that formulas can use them, and none is `.class`.
with_plain_names <- function(x) {
  names(x) <- make.names(c(".class", names(x)), unique = TRUE)[-1]
  x
}

with_response <- function(x, y, name = ".class") {
  x[[name]] <- if (is.factor(y)) droplevels(y) else y
  x
}

# Gives text columns their levels once, so that all samples agree on them.
text_as_factors <- function(population, arrange = identity) {
  for (name in names(Filter(is.character, population[["x"]]))) {
    text <- population$x[[name]]
    labels <- arrange(column_labels(text, "character"))
    population$x[[name]] <- new_factor(match_labels(text, labels), labels)
  }
  population
}
