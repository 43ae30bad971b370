folded <- function(seed, folds = c(2, 5, 10), ..., method = "simulate") {
  cv_moments(pop_table(Titanic), learner_id3(), 20, folds, ...,
    method = method, reps = 400, seed = seed
  )
}
x <- folded(1, keep = TRUE)

expect_honest_differences <- function(run, reference, seeds) {
  results <- lapply(seeds, function(seed) differences(run(seed), reference))
  spread <- apply(sapply(results, `[[`, "estimate"), 1, stats::sd)
  errors <- sqrt(rowMeans(sapply(results, `[[`, "std_error")^2))
  # The true error of the whole sample's model does not depend on the folds.
  varies <- spread > 1e-12
  testthat::expect_gt(sum(varies), 5)
  testthat::expect_lt(max(abs(spread / errors - 1)[varies]), 0.25)
}

test_that("a difference of means has the error of a paired t test", {
  found <- differences(x, 10)
  expect_identical(found[1:5], tidy(x)[1:5])
  expect_equal(found$estimate[found$statistic == "mse"], x$mse - x$mse[[3]])
  expect_true(all(found[found$folds == 10, c("estimate", "std_error")] == 0))
  kept <- split(replicates(x)$estimate, replicates(x)$folds)
  by_bin <- rowMeans(matrix(kept[["5"]] - kept[["10"]], 200))
  expect_equal(
    found$std_error[found$folds == 5 & found$statistic == "mean_ce"] /
      stats::t.test(by_bin)$stderr,
    1,
    tolerance = 0.01
  )
})

test_that("paired errors match the spread over seeds", {
  expect_honest_differences(function(seed) {
    folded(seed, statistics = c("mean_ce", "var_ce", "mse"))
  }, 10, 1:100)
})

test_that("paired errors are honest with a control, and for holdouts", {
  skip_unless_release()
  population <- as_plasmode(pop_benchmark(2, 2, "medium"))
  expect_honest_differences(function(seed) {
    cv_moments(population, learner_id3(), 16, c(2, 4, 8),
      statistics = c("mean_ce", "var_he", "var_ce", "bias", "mse"),
      reps = 400, seed = seed
    )
  }, 8, 1:150)
  expect_honest_differences(function(seed) {
    holdout_moments(pop_table(Titanic), learner_id3(), 30, 2:4 / 10,
      method = "simulate", reps = 400, seed = seed
    )
  }, 0.3, 1:150)
})

test_that("exact columns have exact differences", {
  exact <- cv_moments(pop_table(Titanic), learner_majority(), 9:10, c(2, Inf))
  found <- expect_silent(differences(exact, Inf))
  expect_true(all(found$std_error == 0))
  expect_equal(
    found$estimate[found$statistic == "var_ce"],
    exact$var_ce - exact$var_ce[c(2, 2, 4, 4)]
  )
})

test_that("subsetting and binding keep the pairing, or refuse", {
  whole <- differences(x, 10)
  expect_equal(differences(rbind(x[1, ], x[-1, ]), 10), whole)
  part <- differences(x[3:2, ], 10)
  expect_equal(part$std_error[13:24], whole$std_error[13:24])
  both <- differences(rbind(x, folded(2, repeats = 2)), 10)
  expect_equal(both$std_error[both$repeats == 1], whole$std_error)
  expect_argument_error(differences(rbind(x, folded(2, 4)), 10), "not paired")
  expect_argument_error(differences(rbind(x, folded(2)), 10), "not paired")
  altered <- x
  altered$mse[[1]] <- 1
  expect_argument_error(differences(altered, 10), "not paired")
  skip_if_not_installed("dplyr")
  mixed <- dplyr::bind_rows(x[-1, ], folded(2)[1, ])
  expect_argument_error(differences(mixed, 10), "not paired")
})

test_that("a result without pairing is treated as independent runs", {
  attr(x, "details") <- NULL
  expect_warning(
    found <- differences(x, 2),
    class = "cvmoments_warning_unpaired"
  )
  expect_equal(
    found$std_error[found$statistic == "mse"][-1],
    sqrt(x$se_mse[-1]^2 + x$se_mse[[1]]^2)
  )
})

test_that("pairing settles a choice that separate errors leave open", {
  run <- cv_moments(pop_table(Titanic), learner_id3(), 20, c(10, 20),
    statistics = "mse", method = "simulate", reps = 1000, seed = 1
  )
  reason <- function(x) printed(recommend(x, 0.03))
  expect_false(grepl("noise", reason(run)))
  attr(run, "details")$pairing <- NULL
  expect_match(reason(run), "noise")
})

test_that("bad arguments to differences() are refused by name", {
  expect_argument_error(differences(x), "`reference` is missing")
  expect_argument_error(differences(iris, 2), "`x`")
  for (reference in list(3, "10", c(2, 5), NA_real_, NULL, Inf)) {
    expect_argument_error(differences(x, reference), "`reference`")
  }
})

test_that("a truth that no setting changes has no difference and no error", {
  is_zero <- function(found, statistics) {
    rows <- found[found$statistic %in% statistics, ]
    nrow(rows) > 0 && all(rows$estimate == 0 & rows$std_error == 0)
  }
  expect_true(is_zero(differences(x, 10), c("mean_ge", "var_ge")))
  automatic <- differences(folded(1, method = "auto"), 10)
  expect_true(is_zero(automatic, c("mean_ge", "var_ge")))
  estimators <- estimator_moments(
    pop_table(Titanic), learner_id3(), 20, list(est_cv(2), est_cv(5)),
    reps = 200, seed = 1
  )
  found <- differences(estimators, "5-fold")
  expect_true(is_zero(found, c("mean_truth", "sd_truth")))
  expect_gt(found$std_error[found$statistic == "bias"][[1]], 0)

  holdouts <- holdout_moments(pop_table(Titanic), learner_id3(), 20, 1:2 / 4,
    reps = 200, seed = 1
  )
  found <- differences(holdouts, 0.5)
  expect_gt(found$std_error[found$statistic == "mean_ge"][[1]], 0)
})
