# src/ffi.h enforces the same two limits.
max_cells <- 1e7
max_rows <- 1e7

#' @param rows Whole number of rows that a model is to be fitted to.
#' @param call Environment or call to blame.
#' @noRd
check_data_rows <- function(rows, call) {
  if (rows > max_rows) {
    raise_error(
      "{.arg data} must have at most {format_count(max_rows)} rows.",
      "limit", call
    )
  }
}

# Replicates that `keep = TRUE` may hold, over all the rows of a result.
max_kept <- 5e7

# Of saved populations, learners, models and results. Raise it only together
# with a migration and a fixture in tests/testthat/fixtures.
format_version <- 1L
