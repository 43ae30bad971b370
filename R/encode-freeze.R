# Keep what is needed to evaluate terms on new rows, and no more. Returns a
# list: `terms`; `inputs`, the columns that calls read, each as an empty factor
# or `NULL`; `pooled`, the terms whose value in a row depends on other rows; and
# `env`.
freeze_terms <- function(terms, values, source) {
  is_call <- vapply(terms, is.call, logical(1))
  calls <- lapply(terms[is_call], fix_parameters, source)
  terms[is_call] <- calls
  rowwise <- as.logical(Map(is_rowwise, calls, values[is_call], list(source)))
  inputs <- as.character(unique(unlist(lapply(calls, term_inputs, source))))
  list(
    terms = terms,
    inputs = lapply(
      select_columns(inputs, source), function(x) if (is.factor(x)) x[0]
    ),
    prototypes = number_prototypes(columns_read(terms), inputs, source),
    pooled = names(calls)[!rowwise],
    env = copy_bindings(calls[rowwise], inputs, source$env)
  )
}

# The columns whose class or unit new data must be given, without their rows.
# A call can strip a time difference of its unit, so those are among them.
number_prototypes <- function(names, inputs, source) {
  times <- Filter(is_difftime, select_columns(inputs, source))
  numbers <- Filter(is_classed_number, select_columns(names, source))
  lapply(c(numbers, times), `[`, 0)
}

is_difftime <- function(x) {
  inherits(x, "difftime")
}

# Write the training centre, scale or knots into a call, as model.frame() does
# for its `predvars`.
fix_parameters <- function(expr, source) {
  stats::makepredictcall(evaluate_quietly(expr, source), expr)
}

# Whether a few rows get the same values alone as among all the rows.
is_rowwise <- function(expr, value, source) {
  first <- if (is.matrix(value)) value[, 1] else value
  known <- which(!is.na(first))
  plain <- function(x) {
    if (is_classed_number(x)) as.double(x) else as.vector(x)
  }
  ranked <- known[order(xtfrm(first[known]), method = "radix")]
  # A rank, lag or running sum changes when the smallest, the largest or the
  # last row is evaluated alone.
  probes <- unique(c(ranked[c(1, length(ranked))], known[length(known)]))
  agrees <- function(row) {
    alone <- tryCatch(evaluate_quietly(expr, source, row), error = identity)
    among <- if (is.matrix(value)) value[row, ] else value[row]
    isTRUE(all.equal(plain(alone), plain(among)))
  }
  all(vapply(probes, agrees, logical(1)))
}

# Evaluate a call again, without repeating its warnings.
evaluate_quietly <- function(expr, source, row = NULL) {
  columns <- select_columns(term_inputs(expr, source), source)
  if (!is.null(row)) {
    columns <- lapply(columns, function(x) {
      if (length(dim(x)) == 2) x[row, , drop = FALSE] else x[row]
    })
  }
  suppressWarnings(eval(expr, columns, source$env))
}
