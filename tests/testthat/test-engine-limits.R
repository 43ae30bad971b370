test_that("keeping too many replicates is refused before any are made", {
  expect_error(
    cv_moments(pop_table(Titanic), learner_id3(), 50, reps = 1e8, keep = TRUE),
    "`keep`",
    class = "cvmoments_error_limit"
  )
})

test_that("under a cap on memory, limits give errors and R carries on", {
  skip_unless_full()
  skip_on_os(c("windows", "mac", "solaris"))
  code <- quote({
    library(cvmoments)
    kind_of <- function(expr) {
      tryCatch(class(expr), error = function(error) class(error)[[1]])
    }
    small <- pop_benchmark(3, 2)
    knn <- learner_knn()
    writeLines(c(
      kind_of(pop_benchmark(40, 3)),
      kind_of(sample_rows(small, 1e7 + 1)),
      kind_of(cv_moments(small, knn, 1e10)),
      kind_of(cv_moments(small, learner_naive_bayes(), 1e6, method = "exact")),
      # Within the limits, but beyond the cap.
      kind_of(cv_moments(small, learner_id3(), 1e7, 2, threads = 1)),
      kind_of(cv_error(Species ~ ., iris, knn, threads = 1)$error)
    ))
  })
  script <- withr::local_tempfile(lines = deparse(code))
  rscript <- file.path(R.home("bin"), "Rscript")
  command <- paste("ulimit -v 1000000; exec", shQuote(rscript), shQuote(script))
  withr::local_envvar(
    R_LIBS = paste(.libPaths(), collapse = ":"), OPENBLAS_NUM_THREADS = "1"
  )
  errors <- c("limit", "argument", "argument", "out_of_reach", "limit")
  expect_identical(
    system(command, intern = TRUE, timeout = 60),
    c(paste0("cvmoments_error_", errors), "numeric")
  )
})
