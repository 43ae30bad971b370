expect_too_many <- function(object, count) {
  testthat::expect_error(
    object, paste0("fit about ", count),
    class = "cvmoments_error_limit"
  )
}

# One fit is 2 x 10^7 scores, and then the winner's own.
slowly_tuned <- learner_tuned(lapply(c(1, 3), learner_knn), est_cv(10, 1e6))

test_that("the fits of tuning count towards the limit", {
  expect_too_many(
    cv_error(Species ~ ., iris, slowly_tuned, repeats = 100), "20,000,000,000"
  )
  nested <- learner_screened(learner_tuned(list(slowly_tuned), est_cv(99)), 2)
  expect_too_many(cv_estimate(Species ~ ., iris, nested), "20,000,000,000")
  expect_too_many(
    cv_interval(Species ~ ., iris, slowly_tuned, "bootstrap"), ""
  )
  expect_too_many(
    cv_compare(Species ~ ., iris, learner_lda(), slowly_tuned, splits = 1000),
    "20,000,000,000"
  )
  expect_too_many(cv_audit(Species ~ ., iris, slowly_tuned), "")
})

test_that("a search for a sample size is held to the limit", {
  population <- pop_glm(c(0, 1))
  expect_too_many(sample_size(population, slowly_tuned, target = 0.3), "")
  expect_too_many(
    sample_size(
      population, learner_lda(),
      margin = 0.1, estimator = est_cv(10, 1e6), reps = 1e5
    ),
    "1,000,000,000,000"
  )
})

test_that("simulations are held to the limit, over all their settings", {
  population <- pop_glm(c(0, 1))
  lda <- learner_lda()
  expect_too_many(
    estimator_moments(population, lda, 50, est_cv(10, 1e6), reps = 1e5),
    "1,000,000,000,000"
  )
  expect_too_many(
    cv_moments(population, lda, c(50, 1e4), Inf, reps = 1e7), "100,000,000,000"
  )
  expect_too_many(
    learning_curve(population, lda, 21:40, reps = 1e9), "20,000,000,000"
  )
  expect_too_many(holdout_moments(population, slowly_tuned, 50), "")
  expect_too_many(cv_coverage(population, lda, 50, reps = 1e9), "")
})

test_that("exact moments count as no fits", {
  moments <- cv_moments(
    pop_benchmark(2, 2), learner_majority(), 40, c(20, 40),
    statistics = "mean_ce", method = "exact", reps = 1e9
  )
  expect_identical(moments$reps, c(0L, 0L))
})
