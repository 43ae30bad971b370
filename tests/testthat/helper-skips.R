skip_unless_full <- function() {
  testthat::skip_if_not(
    identical(Sys.getenv("CVMOMENTS_FULL_TESTS"), "true"),
    "CVMOMENTS_FULL_TESTS is not true"
  )
}

# The longest simulations, which check a method more than the code around it.
skip_unless_release <- function() {
  testthat::skip_if_not(
    identical(Sys.getenv("CVMOMENTS_RELEASE_TESTS"), "true"),
    "CVMOMENTS_RELEASE_TESTS is not true"
  )
}

shared_data <- function(file) {
  path <- file.path(Sys.getenv("CVMOMENTS_DATA"), file)
  testthat::skip_if_not(file.exists(path), paste("CVMOMENTS_DATA lacks", file))
  path
}
