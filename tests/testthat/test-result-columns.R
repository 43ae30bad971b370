with_errors <- function(...) c(..., paste0("se_", c(...)), "reps")

expect_columns <- function(table, ...) {
  testthat::expect_identical(setdiff(c(...), names(table)), character())
}

test_that("results keep the columns that they were released with", {
  results <- example_results()
  case <- c("population", "learner", "n")
  expect_columns(results$cv_moments, case, "folds", with_errors(
    "mean_ce", "var_he", "cov_he", "var_ce", "second_moment", "cov_fold_ge",
    "mean_ge", "var_ge", "cov_ce_ge", "cor_ce_ge", "bias", "mse"
  ))
  expect_columns(
    replicates(results$cv_moments),
    case, "folds", "replicate", "estimate", "true_error"
  )
  expect_columns(
    results$holdout_moments, case, "test_fraction", "n_test",
    with_errors(
      "mean_he", "var_he", "mean_ge", "var_ge", "cor_he_ge", "cor_theory", "mse"
    )
  )
  expect_columns(
    results$learning_curve, case, "baseline", with_errors("mean_ge")
  )
  expect_columns(
    results$cv_coverage, case, "interval", "level",
    with_errors("coverage", "coverage_mean", "width")
  )

  fold <- c("learner", "folds", "repetition", "fold")
  expect_columns(results$cv_error, "learner", "folds", "error")
  expect_columns(tidy(results$cv_error, "folds"), fold, "n_test", "error")
  expect_columns(
    tidy(results$cv_error, "predictions"), fold, "row", "truth", "prediction"
  )

  interval <- c("learner", "interval", "lower", "upper", "level")
  expect_columns(results$cv_interval, interval, "estimate", "se_estimate")
  expect_columns(
    results$cv_compare, interval, "reference", "difference", "se_difference"
  )
})
