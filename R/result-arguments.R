# Some arguments change what a result's rows mean, yet have no column: `repeats`
# is one. A result keeps their values in the one-row detail "arguments". When
# results with different values are bound, the values become key columns.

# A data frame of the arguments behind each row, with NA where they are unknown.
row_arguments <- function(x) {
  defaults <- verb_record(verb_of(x))$arguments
  stated <- stated_arguments(x)
  found <- match_rows(x, stated, verb_record(verb_of(x))$keys)
  columns <- lapply(rlang::set_names(rlang::names2(defaults)), function(name) {
    if (identical(mode(x[[name, exact = TRUE]]), mode(defaults[[name]]))) {
      return(x[[name]])
    }
    replace(stated[[name]][found], is.na(found), defaults[[name]])
  })
  new_frame(columns, nrow(x))
}

stated_arguments <- function(x) {
  attr(x, "details")$arguments %||% release_1_arguments(x)
}

default_arguments <- function(x) {
  new_frame(verb_record(verb_of(x))$arguments, 1L)
}

unknown_arguments <- function(x) {
  vctrs::vec_init(default_arguments(x))
}

has_default_arguments <- function(x) {
  defaults <- default_arguments(x)
  all(rows_in(stated_arguments(x), defaults, names(defaults)))
}

# The result with `keys` as columns of its table and of its details. A key that
# is not one of the verb's arguments is unknown.
with_keys <- function(x, keys) {
  arguments <- row_arguments(x)
  table <- plain_frame(x)
  for (key in setdiff(keys, names(table))) {
    table[[key]] <- arguments[[key]] %||% rep(NA, nrow(table))
  }
  details <- lapply(own_details(x), function(detail) {
    absent <- setdiff(keys, names(detail))
    owner <- match_rows(detail, x, result_keys(x))
    detail[absent] <- vctrs::vec_slice(table[absent], owner)
    detail
  })
  details$arguments <- attr(x, "details")$arguments
  if (any(names(arguments) %in% keys)) {
    details$arguments <- unknown_arguments(x)
    details[c("dealing", "fixed")] <- NULL
  }
  new_result(verb_of(x), table, details)
}

# How each row's folds were made, or "" for once and without stratifying.
dealing_words <- function(x) {
  arguments <- row_arguments(x)
  vapply(seq_len(nrow(x)), function(row) {
    repeats <- arguments$repeats[row]
    toString(c(
      if (isTRUE(arguments$stratify[row])) "stratified",
      if (isTRUE(repeats > 1)) paste(repeats, "repeats")
    ))
  }, character(1))
}
