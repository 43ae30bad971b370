# A basis is the matrix that a call such as poly() or splines::ns() returns.
# Each of its columns is a numeric predictor.

is_basis <- function(x) {
  is.matrix(x) && is.numeric(x) && ncol(x) > 1 &&
    !inherits(x, c("Surv", "coxph.penalty"))
}

as_basis <- function(x, name, source, call) {
  check_length(nrow(x), name, source, call)
  labels <- colnames(x) %||% seq_len(ncol(x))
  matrix(as.double(x), nrow(x), ncol(x), dimnames = list(NULL, labels))
}

basis_widths <- function(values) {
  vapply(values, NCOL, integer(1), USE.NAMES = FALSE)
}

split_bases <- function(values) {
  if (all(basis_widths(values) == 1)) {
    return(values)
  }
  split_basis <- function(x, name) {
    if (!is.matrix(x)) {
      return(rlang::set_names(list(x), name))
    }
    columns <- lapply(seq_len(ncol(x)), function(j) as.vector(x[, j]))
    rlang::set_names(columns, paste0(name, colnames(x)))
  }
  unlist(unname(Map(split_basis, values, names(values))), recursive = FALSE)
}

complete_inputs <- function(expr, source) {
  columns <- select_columns(term_inputs(expr, source), source)
  vctrs::vec_detect_complete(new_frame(columns, source$rows))
}

# poly() refuses missing values unless it is given its coefficients, so those
# are found from the complete rows.
fit_polynomial <- function(expr, source, call) {
  if (!rlang::is_call(expr, "poly") || all(complete_inputs(expr, source))) {
    return(expr)
  }
  rows <- which(complete_inputs(expr, source))
  inputs <- names(source$columns) %in% term_inputs(expr, source)
  complete <- lapply(source$columns[inputs], vctrs::vec_slice, rows)
  source$columns[inputs] <- complete
  stats::makepredictcall(evaluate_call(expr, source, call), expr)
}

# Splines fail when no value is known, as in one new row that lacks it. The
# basis is then missing, as it would be among other rows.
evaluate_new_terms <- function(terms, widths, source, call) {
  if (is.null(widths)) {
    return(evaluate_terms(terms, source, call))
  }
  is_unknown <- function(expr) {
    !any(complete_inputs(expr, source)) &&
      inherits(try(evaluate_quietly(expr, source), silent = TRUE), "try-error")
  }
  unknown <- widths > 1
  unknown[unknown] <- vapply(terms[unknown], is_unknown, logical(1))
  values <- terms
  values[!unknown] <- evaluate_terms(terms[!unknown], source, call)
  values[unknown] <- lapply(widths[unknown], function(width) {
    matrix(NA_real_, source$rows, width, dimnames = list(NULL, seq_len(width)))
  })
  if (!identical(basis_widths(values), widths)) {
    raise_error(
      "The model's formula gives other columns for {.arg newdata} than it did in
       training.",
      "data", call
    )
  }
  values
}
