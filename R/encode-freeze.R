#' Keep what is needed to evaluate terms on new rows, and no more
#'
#' @param terms Named list of terms.
#' @param values Named list of their values on all the training rows.
#' @param source List from `new_source()`.
#' @return A list: `terms`; `inputs`, the columns that calls read, each as an
#'   empty factor or `NULL`; `pooled`, the terms whose value in a row depends on
#'   other rows; and `env`.
#' @noRd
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
    pooled = names(calls)[!rowwise],
    env = copy_bindings(calls[rowwise], inputs, source$env)
  )
}

#' Write the training centre and scale into a call such as `scale(x)`
#'
#' @param expr Call that is known to evaluate.
#' @inheritParams freeze_terms
#' @noRd
fix_parameters <- function(expr, source) {
  stats::makepredictcall(evaluate_quietly(expr, source), expr)
}

#' Whether a few rows get the same values alone as among all the rows
#'
#' @inheritParams fix_parameters
#' @param value Vector: the call's value on all the rows.
#' @noRd
is_rowwise <- function(expr, value, source) {
  known <- which(!is.na(value))
  plain <- function(x) if (is.factor(x)) as.character(x) else as.vector(x)
  ranked <- known[order(xtfrm(value[known]), method = "radix")]
  # Ranks, lags and sums show in the extreme rows or in the last.
  probes <- unique(c(ranked[c(1, length(ranked))], known[length(known)]))
  agrees <- function(row) {
    alone <- tryCatch(evaluate_quietly(expr, source, row), error = identity)
    isTRUE(all.equal(plain(alone), plain(value[row])))
  }
  all(vapply(probes, agrees, logical(1)))
}

#' Evaluate a call again, without repeating its warnings
#'
#' @inheritParams fix_parameters
#' @param row Whole number: the one row to use, or `NULL` for all.
#' @noRd
evaluate_quietly <- function(expr, source, row = NULL) {
  columns <- select_columns(term_inputs(expr, source), source)
  if (!is.null(row)) {
    columns <- lapply(columns, function(x) {
      if (length(dim(x)) == 2) x[row, , drop = FALSE] else x[row]
    })
  }
  suppressWarnings(eval(expr, columns, source$env))
}

#' Copy the objects that code refers to out of the frames around it
#'
#' Holding those frames would save whatever else is in them, such as the data.
#'
#' @param exprs List of expressions.
#' @param bound Character vector of variables that are supplied otherwise.
#' @param env Environment in which the code was written.
#' @param pending List of the functions being copied, so that cycles end.
#' @noRd
copy_bindings <- function(exprs, bound, env, pending = list()) {
  if (length(exprs) == 0) {
    return(baseenv())
  }
  top <- topenv(env)
  copy <- new.env(parent = top)
  code <- as.expression(exprs)
  variables <- all.vars(code)
  for (name in setdiff(all.names(code), intersect(variables, bound))) {
    mode <- if (name %in% variables) "any" else "function"
    value <- tryCatch(get0(name, env, mode), error = function(error) NULL)
    if (!is.function(value)) {
      if (!is.null(value)) copy[[name]] <- value
    } else if (!identical(value, get0(name, top, "function"))) {
      copy[[name]] <- copy_function(value, pending)
    }
  }
  copy
}

#' @param fn Function.
#' @inheritParams copy_bindings
#' @noRd
copy_function <- function(fn, pending) {
  env <- environment(fn)
  if (is.null(env) || identical(env, topenv(env))) {
    return(fn)
  }
  for (entry in pending) {
    if (identical(entry$original, fn)) {
      return(entry$copy)
    }
  }
  copy <- utils::removeSource(fn)
  environment(copy) <- new.env(parent = topenv(env))
  pending <- c(pending, list(list(original = fn, copy = copy)))
  code <- c(list(body(copy)), as.list(formals(copy)))
  bindings <- copy_bindings(code, names(formals(copy)), env, pending)
  parent.env(environment(copy)) <- bindings
  copy
}

#' Make new rows look to the terms as the training rows did
#'
#' @param blueprint List from `encode_data()`.
#' @param source List from `new_source()`.
#' @param call Environment or call to blame.
#' @return `source`, with only the columns that were read in training.
#' @noRd
align_source <- function(blueprint, source, call) {
  pooled <- blueprint$pooled
  if (length(pooled) > 0) {
    raise_error(
      c(
        "{.code {pooled}} in the model's formula depend{?s/} on other rows, and
         cannot be computed for {.arg newdata}.",
        i = "Compute {cli::qty(pooled)}{?it as a column/them as columns} before
             fitting."
      ),
      "data", call
    )
  }
  inputs <- blueprint$inputs
  named <- unlist(Filter(is.character, blueprint$terms), use.names = FALSE)
  # Any other column could mask a constant that a call refers to.
  used <- source$keys %in% check_present(c(named, names(inputs)), source, call)
  source$columns <- source$columns[used]
  source$keys <- source$keys[used]
  for (name in names(Filter(is.factor, inputs))) {
    j <- match(as_utf8(name), source$keys)
    x <- as_column(source$columns[[j]], name, source, call)
    source$columns[[j]] <- restore_levels(x, inputs[[name]])
  }
  source
}

#' Give a column the codes it had in training, which a call may depend on
#'
#' @param x Vector.
#' @param template Factor with the training levels.
#' @noRd
restore_levels <- function(x, template) {
  known <- column_labels(template, "factor")
  unseen <- x[is.na(match_labels(x, known))]
  labels <- distinct_labels(c(known, as.character(unseen)))
  structure(match_labels(x, labels), levels = labels, class = class(template))
}
