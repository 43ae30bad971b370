# src/ffi/read.h enforces the same two limits.
max_cells <- 1e7
max_rows <- 1e7

# Replicates that `keep = TRUE` may hold, over all the rows of a result.
max_kept <- 5e7

# The format of saved objects. Raise it only together with migrations in
# R/upgrade.R and a fixture in tests/testthat/fixtures.
format_version <- 2L

# Repeats or resamples of one estimator.
max_rounds <- 1e6

# Splits of one sample by one estimator, which C numbers with an `int`.
max_splits <- 1e9

# Models that one call may fit; see check_fit_count().
max_fits <- 1e10
