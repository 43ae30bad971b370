test_that("C refuses a kind of response that a part has not declared", {
  numbers <- engine_population(pop_data(mpg ~ wt, mtcars))
  simulate <- function(population, learner, metric) {
    job <- list(
      population = population, learner = list(kind = learner),
      metrics = list(list(
        kind = metric, reads = "means", better = "lower", pools = FALSE,
        needs_every_class = FALSE
      )),
      n = 10, fresh_rows = integer(3), seed = 1, stream = 1,
      design = list(
        kind = "holdout", test_rows = 2L, fixed_sample = FALSE,
        with_estimate = TRUE, with_truth = FALSE
      )
    )
    .Call(ffi_simulate, list(job = job, first = 0, count = 1, threads = 1))
  }
  expect_gt(simulate(numbers, "sample_mean", "squared_error")["drawn", , ], 0)
  expect_error(simulate(numbers, "lda", "squared_error"), "`response`")
  expect_error(simulate(numbers, "sample_mean", "brier"), "`kind`")
  numbers$data$response_kind <- "ranks"
  expect_error(
    simulate(numbers, "sample_mean", "squared_error"), "`response_kind`"
  )
})
