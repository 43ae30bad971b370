library(testthat)
library(cvmoments)

# CRAN allows a whole check ten minutes, so it is spared the slowest topics.
# `make test` runs them all.
slow_topics <- c(
  "cv-coverage", "cv-interval", "data-every-verb", "exact-run",
  "interval-metrics", "learner-screened", "learner-tuned",
  "package-stored-results", "pop-like", "pop-normal", "pop-truth",
  "result-plot", "sim-run", "study-differences", "study-estimator-moments",
  "study-sample-size"
)

if (identical(Sys.getenv("NOT_CRAN"), "true")) {
  test_check("cvmoments")
} else {
  pattern <- paste0("^(", paste(slow_topics, collapse = "|"), ")$")
  test_check("cvmoments", filter = pattern, invert = TRUE)
}
