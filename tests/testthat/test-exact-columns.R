test_that("holdout columns follow from a true error that takes two values", {
  truth <- c(0.1, 0.4)
  joint <- expand.grid(wrong = 0:5, truth = truth)
  chance <- stats::dbinom(joint$wrong, 5, joint$truth) / 2
  holdout <- joint$wrong / 5
  moments <- stats::cov.wt(
    cbind(holdout, joint$truth), chance,
    cor = TRUE, method = "ML"
  )
  expect_equal(
    holdout_from_truth(0.25, 0.15^2, 5),
    list(
      mean_he = 0.25, var_he = moments$cov[[1, 1]], mean_ge = 0.25,
      var_ge = moments$cov[[2, 2]], cor_he_ge = moments$cor[[1, 2]],
      cor_theory = moments$cor[[1, 2]],
      mse = sum(chance * (holdout - joint$truth)^2)
    )
  )
})

test_that("holdout columns are vectorised, with NA for a constant", {
  columns <- holdout_from_truth(c(0.5, 0.5, 0), c(0.01, 0, 0), 1)
  expect_equal(columns$var_he, c(0.25, 0.25, 0))
  expect_equal(columns$cor_he_ge, c(0.2, NA, NA))
})

test_that("pairs of unequal folds are weighted by their numbers", {
  # Eleven rows make one fold of 2 and three of 3.
  pairs <- fold_pair_component(11L, 4L, c(1L, 1L))
  expect_equal(lapply(pairs$basics, `[[`, "rows"), list(9:8, c(8, 8)))
  expect_equal(pairs$weights, c(3, 3) / 6)
})
