test_that("simulation agrees with the exact moments", {
  population <- pop_benchmark(2, 2, 0.3)
  learners <- list(learner_random_tree(), learner_knn(1))
  run <- function(...) holdout_moments(population, learners, 8, 1:3 / 4, ...)
  exact <- run(method = "exact")
  expect_equal(exact$cor_he_ge, sqrt(exact$var_ge / exact$var_he))
  simulated <- run(method = "simulate", reps = 40000, seed = 1)
  expect_agrees(simulated, exact[holdout_statistics])
})

test_that("moments derived from true errors agree with plain simulation", {
  run <- function(...) {
    holdout_moments(pop_table(Titanic), learner_id3(), 30, c(0.01, 0.5), ...)
  }
  plain <- run(method = "simulate", reps = 40000, seed = 1)
  derived <- run(reps = 10000, seed = 2)
  errors <- plain[paste0("se_", holdout_statistics)]
  expect_agrees(derived, plain[holdout_statistics], errors)
})

test_that("on real rows, moments agree with a listing of every split", {
  y <- c(1, 1, 1, 1, 1, 2, 2, 2)
  splits <- expand.grid(training = 1:28, test = 1:20)
  parts <- t(apply(splits, 1, function(split) {
    training <- combn(8, 2)[, split[[1]]]
    test <- combn(setdiff(1:8, training), 3)[, split[[2]]]
    loss <- 1 - plain_vote(tabulate(y[training], 2), "random")[y]
    ties <- sum(loss[test] * (1 - loss[test])) / 9
    c(he = mean(loss[test]), ge = mean(loss[-c(training, test)]), ties = ties)
  }))
  moments <- cov.wt(parts, method = "ML")
  ties <- moments$center[["ties"]]
  var_he <- moments$cov[["he", "he"]] + ties
  var_ge <- moments$cov[["ge", "ge"]]
  correlation <- moments$cov[["he", "ge"]] / sqrt(var_he * var_ge)
  expected <- list(
    mean_he = moments$center[["he"]], var_he = var_he,
    mean_ge = moments$center[["ge"]], var_ge = var_ge,
    cor_he_ge = correlation, cor_theory = correlation,
    mse = mean((parts[, "he"] - parts[, "ge"])^2) + ties
  )
  for (method in c("simulate", "auto")) {
    result <- holdout_moments(
      pop_data(y ~ 1, data.frame(y)), learner_majority(), 5, 0.6,
      method = method, reps = 50000, seed = 1
    )
    expect_agrees(result, expected)
  }
})

test_that("theory holds on many real rows, judged by a part of them", {
  rows <- sample_rows(pop_benchmark(3, 2, "medium"), 21000, seed = 1)
  population <- pop_data(class ~ ., rows)
  expect_gt(fresh_rows(list(population = population, n = 30))[[1]], 0)
  result <- holdout_moments(
    population, learner_histogram(), 30, 0.5,
    reps = 3000, seed = 1
  )
  exact <- holdout_moments(
    pop_table(table(rows)), learner_histogram(), 30, 0.5,
    method = "exact"
  )
  expect_agrees(result, exact[holdout_statistics])
})

test_that("a fixed sample gives moments conditional on it", {
  population <- pop_table(as.array(c(0.6, 0.4)))
  y <- as.integer(sample_rows(population, 7, seed = 3)$class)
  pairs <- t(apply(combn(7, 4), 2, function(test) {
    vote <- which.max(tabulate(y[-test], 2))
    c(mean(y[test] != vote), c(0.4, 0.6)[[vote]])
  }))
  moments <- cov.wt(pairs, cor = TRUE, method = "ML")
  result <- holdout_moments(
    population, learner_majority(), 7, 4 / 7,
    sampling = "fixed", reps = 20000, seed = 3
  )
  expect_agrees(result, list(
    mean_he = moments$center[[1]], mean_ge = moments$center[[2]],
    var_he = moments$cov[1, 1], var_ge = moments$cov[2, 2],
    cor_he_ge = moments$cor[1, 2]
  ))
  expect_identical(result$cor_theory, NA_real_)
  expect_output(print(result), "one fixed sample")
})

test_that("test sets round half up, and leave a row on each side", {
  result <- holdout_moments(
    pop_table(Titanic), learner_id3(), 45, c(0.001, 0.1, 0.7, 0.999),
    reps = 2
  )
  expect_identical(result$n_test, c(1L, 5L, 32L, 44L))
})

test_that("kept pairs are real holdout errors under auto too", {
  result <- holdout_moments(
    pop_table(Titanic), learner_histogram(), 20, 0.25,
    statistics = "mean_ge", reps = 2000, keep = TRUE, seed = 1
  )
  expect_identical(result$se_mean_ge, 0)
  pairs <- replicates(result)
  expect_setequal(round(5 * pairs$estimate, 9), 0:5)
  expect_equal(mean(pairs$estimate), result$mean_ge, tolerance = 0.05)
  expect_equal(mean(pairs$true_error), result$mean_ge, tolerance = 0.02)
})

test_that("a true error that varies only by rounding has no correlation", {
  even_classes <- pop_table(array(c(1, 3, 7, 11, 13, 17), c(2, 3, 3)))
  for (method in c("auto", "simulate")) {
    result <- holdout_moments(even_classes, learner_knn(), 20, 0.3,
      method = method, reps = 200, seed = 1
    )
    expect_equal(result$mean_ge, 2 / 3)
    expect_identical(c(result$cor_he_ge, result$cor_theory), c(NA_real_, NA))
  }
})

test_that("bad arguments are refused by name", {
  run <- function(...) {
    holdout_moments(pop_table(Titanic), learner_knn(), 9, ...)
  }
  for (fraction in list(0, 1, 30, NA, numeric(), "half")) {
    expect_argument_error(run(fraction), "`test_fraction`")
  }
  expect_argument_error(run(sampling = "same"), "`sampling`")
  expect_argument_error(run(statistics = "var_ce"), "`statistics`")
  expect_argument_error(run(folds = 2), "`folds`")
})
