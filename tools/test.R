# Runs the tests on the installed package. Given package names, it runs only the
# files that mention them, and fails if a test skips for want of one of them.
# Each test's outcome goes to a file in $BUILD/tests.

packages <- commandArgs(trailingOnly = TRUE)
pattern <- paste(sprintf("(\\b|_)%s\\b", packages), collapse = "|")

files <- Sys.glob("tests/testthat/test-*.R")
files <- Filter(function(file) any(grepl(pattern, readLines(file))), files)
topics <- gsub("^test-|[.]R$", "", basename(files))
if (length(packages) > 0 && length(files) == 0) {
  message("No test uses ", toString(packages))
  quit()
}

Sys.setenv(NOT_CRAN = "true")
results <- testthat::test_dir(
  "tests/testthat",
  filter = paste0("^(", paste(topics, collapse = "|"), ")$"),
  package = "cvmoments", load_package = "installed",
  reporter = "check", stop_on_failure = FALSE
)

outcome_of <- function(test) {
  matching <- function(kinds) {
    classes <- paste0("expectation_", kinds)
    Filter(function(result) inherits(result, classes), test$results)
  }
  skips <- vapply(matching("skip"), conditionMessage, character(1))
  wanting <- length(packages) > 0 && any(grepl(pattern, skips))
  if (length(matching(c("failure", "error", "warning"))) > 0 || wanting) {
    "failed"
  } else if (length(skips) > 0) {
    "skipped"
  } else {
    "passed"
  }
}

outcomes <- vapply(results, outcome_of, character(1))
titles <- vapply(results, function(x) paste0(x$file, ": ", x$test), "")
lines <- paste(outcomes, gsub("\\s+", " ", titles))

record <- file.path(Sys.getenv("BUILD", "build"), "tests")
dir.create(record, showWarnings = FALSE, recursive = TRUE)
name <- if (length(packages) > 0) paste(packages, collapse = "-") else "all"
writeLines(lines, file.path(record, paste0(name, ".txt")))

writeLines(lines[outcomes == "failed"])
counts <- table(factor(outcomes, c("passed", "failed", "skipped")))
writeLines(toString(paste(counts, names(counts))))
quit(status = counts[["failed"]] > 0 || counts[["passed"]] == 0)
