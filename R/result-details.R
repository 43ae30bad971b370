# A detail is a data frame in a result's attribute "details", such as the kept
# replicates. Its key columns say which rows of the result it belongs to.

# The part of a detail that belongs to `rows`, which are rows of `x`, or NULL if
# there is none. Where two rows have the same keys, nothing says which of them a
# run's detail belongs to, so neither gets it.
result_detail <- function(x, name, rows = x) {
  detail <- attr(x, "details")[[name]]
  keys <- intersect(result_keys(x), names(detail))
  if (length(keys) == 0) {
    return(detail)
  }
  owners <- plain_frame(rows)[result_keys(x)]
  others <- plain_frame(x)[names(owners)]
  if (name %in% run_details(x)) {
    owners <- take_rows(owners, !vctrs::vec_duplicate_detect(owners))
    others <- take_rows(others, !vctrs::vec_duplicate_detect(others))
  }
  owners <- take_rows(owners, rows_in(owners, others, names(owners)))
  belongs <- rows_in(detail, owners, keys)
  if (all(belongs)) detail else if (any(belongs)) take_rows(detail, belongs)
}

own_details <- function(x, rows = x) {
  kinds <- rlang::set_names(rlang::names2(attr(x, "details")))
  Filter(Negate(is.null), lapply(kinds, result_detail, x = x, rows = rows))
}

# Which rows of `x` occur in `table`, going by the keys that both have.
rows_in <- function(x, table, keys) {
  !is.na(match_rows(x, table, keys))
}

match_rows <- function(x, table, keys) {
  keys <- intersect(keys, intersect(names(x), names(table)))
  if (length(keys) == 0) {
    return(rep(if (nrow(table) > 0) 1L else NA_integer_, nrow(x)))
  }
  x <- plain_frame(x)[keys]
  table <- plain_frame(table)[keys]
  # A user may have turned a key into a factor or into text, as for a plot.
  retyped <- vapply(x, is.numeric, NA) != vapply(table, is.numeric, NA)
  x[retyped] <- lapply(x[retyped], as.character)
  table[retyped] <- lapply(table[retyped], as.character)
  vctrs::vec_match(x, table)
}

# A detail's row for each of `rows`, which is all NA where it has none. NULL if
# the result has no such detail.
row_detail <- function(x, name, rows = x) {
  detail <- attr(x, "details")[[name]]
  if (!is.null(detail)) {
    vctrs::vec_slice(detail, match_rows(rows, detail, result_keys(x)))
  }
}

# The range and unit of each row's metric. Any but the error rate that has left
# no detail named "scale" is taken to have no bounds.
row_scales <- function(x, rows = x) {
  stated <- row_detail(x, "scale", rows)
  of_errors <- is_error_rate(x, rows)
  unbounded <- list(lowest = -Inf, highest = Inf, unit = 1)
  lapply(rlang::set_names(names(unbounded)), function(name) {
    usual <- ifelse(of_errors, error_scale[[name]], unbounded[[name]])
    values <- stated[[name]] %||% usual
    ifelse(is.na(values), usual, values)
  })
}

# The details that come from one run of one row.
run_details <- function(x) {
  c("replicates", "pairing", verb_record(x)$kept)
}

# One of `run_details()`, with a warning if it does not cover every row.
kept_detail <- function(x, name, remedy = NULL, call = caller_env()) {
  hints <- c(
    i = remedy,
    i = "Binding keeps them only in {.fn rbind} of results with distinct keys."
  )
  detail <- result_detail(x, name) %||%
    raise_error(c("{.arg x} has no {name}.", hints), "argument", call)
  lacking <- sum(!rows_in(x, detail, result_keys(x)))
  if (lacking > 0) {
    raise_warning(
      c("{.arg x} has no {name} for {lacking} of its rows.", hints),
      "incomplete"
    )
  }
  detail
}
