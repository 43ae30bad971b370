read_fixture <- function(name) {
  readRDS(testthat::test_path("fixtures", paste0(name, ".rds")))
}

# A table may gain columns and classes, but keeps the values that it had.
expect_keeps <- function(table, recorded, label) {
  columns <- function(x) lapply(unclass(x)[names(recorded)], identity)
  testthat::expect_equal(columns(table), columns(recorded), label = label)
}
