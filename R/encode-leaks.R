# A predictor may be part of the response, as in `I(after - before) ~ before`.
# That gives the response away if the predictors read every column in it, or if
# a `pooled` term mixes one of them with other columns, as `ave(after, g)` does.
check_response_unread <- function(response, variables, pooled, source, call) {
  parts <- select_columns(term_inputs(response, source), source)
  is_call <- vapply(variables, is.call, logical(1))
  suspects <- variables[is_call | names(variables) %in% names(parts)]
  if (length(suspects) == 0) {
    return(invisible())
  }
  read <- lapply(suspects, function(variable) {
    if (!is.call(variable)) {
      return(variable)
    }
    reads <- function(name) reads_values(parts[[name]], name, variable, source)
    Filter(reads, names(parts))
  })
  gives_away <- function(variable, name, read) {
    mixes <- name %in% pooled && length(read) > 0 &&
      !all(term_inputs(variable, source) %in% read)
    mixes || is.call(variable) && is.call(response) &&
      reads_values(evaluate_quietly(response, source), NULL, variable, source)
  }
  leaks <- if (all(names(parts) %in% unlist(read))) {
    lengths(read) > 0
  } else {
    unlist(Map(gives_away, suspects, names(suspects), read))
  }
  if (any(leaks)) {
    raise_error(
      c(
        "{.code {names(suspects)[leaks]}} in {.arg formula} read{?s/} the
         response, so held-out rows would give their answers away.",
        i = "Take it out, or compute it from the training rows alone inside
             {.fn learner_custom}."
      ),
      "argument", call
    )
  }
}

# Whether a call's result changes when `values` are made missing, both as the
# `column` of the data and in every variable that the call can reach. Names
# cannot settle this: `f(g)` may read `data$y`, and `spline(x)$y` does not.
reads_values <- function(values, column, expr, source) {
  columns <- select_columns(term_inputs(expr, source), source)
  found <- any(names(columns) %in% column)
  hide <- function(x) {
    if (!is.environment(x) || is_package_env(x) || is.object(x)) {
      return(hide_plain(x))
    }
    contents <- rapply(as.list(x, TRUE), hide_plain, how = "replace")
    list2env(contents, parent = parent.env(x))
  }
  hide_plain <- function(x) {
    copies <- find_copies(x, values)
    if (any(copies)) {
      found <<- TRUE
      x[rep(copies, each = length(values))] <- NA
    }
    x
  }
  hidden <- copy_bindings(list(expr), names(columns), source$env, hide)
  if (!found) {
    return(FALSE)
  }
  result <- function(columns, env) {
    # A random term draws the same numbers both times.
    withr::local_seed(1)
    value <- try(suppressWarnings(eval(expr, columns, env)), silent = TRUE)
    as.vector(value)
  }
  plain <- copy_bindings(list(expr), names(columns), source$env, identity)
  before <- result(columns, plain)
  missing <- values[rep(NA_integer_, length(values))]
  columns[names(columns) %in% column] <- list(missing)
  !identical(before, result(columns, hidden))
}

# Says which columns of a vector or matrix hold `values`. Classes may be coded
# in any way, as by `y == "yes"`, if there are too few for that to be chance.
find_copies <- function(x, values) {
  rows <- length(values)
  if (!is.atomic(x) || NROW(x) != rows || length(dim(x)) > 2) {
    return(FALSE)
  }
  values <- as.vector(values)
  classes <- match(values, unique(values))
  is_copy <- function(x) {
    identical(match(x, unique(x)), classes) &&
      (max(classes) <= rows / 5 || all(x == values, na.rm = TRUE))
  }
  apply(matrix(as.vector(x), rows), 2, is_copy)
}
