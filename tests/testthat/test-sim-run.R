expect_honest <- function(run, seeds = 1:300) {
  ratios <- spread_ratios(run, seeds)
  worst <- which.max(abs(ratios - 1))
  testthat::expect_lt(abs(ratios[[worst]] - 1), 0.2, label = names(worst))
}

test_that("standard errors match the spread over seeds", {
  expect_honest(function(seed) {
    cv_moments(pop_table(Titanic), learner_knn(2), 11, 3,
      method = "simulate", reps = 300, seed = seed
    )
  }, 1:200)
})

test_that("standard errors are honest under every design", {
  skip_unless_release()
  medium <- pop_benchmark(3, 2, "medium")
  flowers <- pop_data(Species ~ ., iris)
  plasmode <- pop_plasmode(
    case ~ age + parity, infert, infert$induced / 4 + 0.2
  )
  designs <- list(
    list(cv_moments, medium, learner_naive_bayes(), 30, c(4, Inf)),
    list(cv_moments, medium, learner_knn(), 40, 10, stratify = TRUE),
    list(cv_moments, plasmode, learner_random_tree(), 20, 3, repeats = 2),
    list(cv_moments, flowers, learner_id3(), 15, 5),
    list(holdout_moments, pop_table(Titanic), learner_id3(), 40, c(0.2, 0.8)),
    list(holdout_moments, flowers, learner_histogram(2), 40, 0.5)
  )
  for (design in designs) {
    for (method in c("simulate", "auto")) {
      expect_honest(function(seed) {
        settings <- list(method = method, reps = 1000, seed = seed)
        do.call(design[[1]], c(design[-1], settings))
      }, 1:200)
    }
  }
})

test_that("standard errors are honest when precision stops the run", {
  skip_unless_release()
  expect_honest(function(seed) {
    cv_moments(pop_table(Titanic), learner_id3(), 20, 4,
      precision = 0.05, seed = seed
    )
  })
})

test_that("a run stops once the variance is precise enough", {
  run <- function(...) {
    cv_moments(pop_table(Titanic), learner_id3(), 20, c(2, 5), ..., seed = 1)
  }
  for (precision in c(0.05, 0.015)) {
    x <- run(precision = precision)
    expect_lte(max(x$se_var_ce / x$var_ce), precision)
    expect_gt(max(x$se_var_ce / x$var_ce), 0.6 * precision)
    expect_identical(run(reps = x$reps[[1]]), x)
  }
  expect_identical(run(statistics = "mean_ge")$reps, c(5000L, 5000L))
})

test_that("a constant or rare estimate runs to the cap", {
  perfect <- pop_benchmark(1, 2, 1)
  same <- cv_moments(perfect, learner_id3(), 90, 2, precision = 0.08, seed = 1)
  expect_identical(same$reps, 8000L)
  rare <- cv_moments(perfect, learner_id3(), 14, 2, precision = 0.08, seed = 1)
  expect_identical(rare$reps, 8000L)
  expect_output(print(rare), "cap on replicates")
})

test_that("a control that explains everything does not stop a run early", {
  run <- function(method) {
    cv_moments(pop_benchmark(1, 2, "high"), learner_id3(), 200, 10,
      statistics = "var_ce", method = method, seed = 1
    )
  }
  auto <- run("auto")
  expect_equal(auto$var_ce, (1 / 1.05) * (1 - 1 / 1.05) / 200)
  expect_identical(auto$reps, run("simulate")$reps)
  expect_equal(auto$se_var_ce, run("simulate")$se_var_ce)
})

test_that("rare departures from the control do not make errors too small", {
  skip_unless_release()
  population <- pop_benchmark(3, 2, "high")
  run <- function(population, ...) {
    cv_moments(population, learner_random_tree(), 100, 10,
      statistics = c("mean_ce", "var_ce", "mse"), ...
    )
  }
  exact <- run(population, method = "exact")[c("mean_ce", "var_ce", "mse")]
  z <- vapply(1:150, function(seed) {
    z_scores(run(as_plasmode(population), reps = 1000, seed = seed), exact)
  }, numeric(3))
  expect_lt(max(abs(z)), 4.5)
  expect_lt(max(apply(z, 1, sd)), 1.2)
})

test_that("auto needs far fewer replicates where the Bayes rule is near", {
  saving <- function(learner) {
    errors <- vapply(c("simulate", "auto"), function(method) {
      cv_moments(pop_benchmark(3, 2, "medium"), learner, 100, 10,
        statistics = "var_ce", method = method, reps = 40000, seed = 1
      )$se_var_ce
    }, numeric(1))
    (errors[[1]] / errors[[2]])^2
  }
  expect_gt(saving(learner_naive_bayes()), 30)
  expect_gt(saving(learner_knn(5)), 8)
})

test_that("two replicates give errors that claim nothing false", {
  x <- tidy(
    cv_moments(pop_table(Titanic), learner_id3(), 9, 3, reps = 2, seed = 1)
  )
  expect_false(any(is.nan(c(x$estimate, x$std_error))))
  expect_gte(x$std_error[x$statistic == "var_ce"], 0.25)
})
