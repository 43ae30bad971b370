test_that("cv_moments() gives both exact reference tables", {
  cases <- lapply(c("enumerated.csv", "closed-form.csv"), exact_reference)
  for (case in unlist(cases, recursive = FALSE)) {
    learner <- learner_of_kind(case$kind, case$ties, case$param)
    expect_within(
      exact_cv(case$p, learner, case$n, case$folds, names(case$values)),
      case$values, 1e-9, paste(case$kind, case$n, case$folds)
    )
  }
})

test_that("majority on fair labels follows the binomial formula", {
  # After Nachum, Urbanke and Weinberger.
  fold_covariance <- function(n, folds) {
    s <- n / folds
    j <- seq_len(s) - 1
    others <- stats::dbinom((n - s) %/% 2 - j, n - 2 * s, 0.5)
    sum(stats::dbinom(j, s - 1, 0.5)^2 * others) / 4
  }
  fair <- array(1, c(1, 2))
  for (n in c(100, 1000, 10000)) {
    for (folds in c(2, 5, 10, n)) {
      expect_within(
        exact_cv(fair, learner_majority("first"), n, folds, "cov_he"),
        fold_covariance(n, folds), 1e-13
      )
    }
  }
  expect_within(
    exact_cv(fair, learner_majority("last"), 10, 5, "var_ce"), 67 / 1280, 1e-15
  )
})

test_that("closed forms and enumeration match simulation on rough tables", {
  withr::local_seed(5)
  for (kind in table_learners) {
    learner <- learner_of_kind(kind, sample(c("random", "first", "last"), 1))
    # The rarer class must sometimes win, or simulation sees no correlation.
    population <- pop_table(rough_table(c(3, 2, 2), lopsided = 2))
    expect_matches_simulation(
      cv_moments, population, learner, 23, c(2, 5, 23),
      statistics = setdiff(closed_form_columns(kind), "cov_fold_ge"),
      reps = 10000
    )
    expect_matches_simulation(
      cv_moments, pop_table(rough_table(c(2, 2, 3))), learner, 7, c(3, 7),
      statistics = exact_cv_columns, reps = 10000
    )
  }
})

test_that("holdout moments and learning curves match simulation", {
  withr::local_seed(6)
  population <- pop_table(rough_table(c(2, 3, 2)))
  expect_matches_simulation(
    holdout_moments, population, learner_random_tree(), 30, c(0.03, 0.3, 0.8),
    statistics = c(
      "mean_he", "var_he", "mean_ge", "var_ge", "cor_he_ge", "cor_theory", "mse"
    ),
    reps = 20000
  )
  curve <- function(...) {
    learning_curve(population, learner_knn(3), c(1, 2, 10, 60), ...)
  }
  exact <- curve(method = "exact")
  simulated <- curve(method = "simulate", reps = 20000, seed = 1)
  expect_true(all(exact$se_mean_ge == 0))
  expect_lt(
    max(abs(exact$mean_ge - simulated$mean_ge) / simulated$se_mean_ge), 4.5
  )
})

test_that("closed forms match simulation at full size", {
  skip_unless_release()
  withr::local_seed(7)
  check <- function(extents, learner, n, statistics, reps) {
    expect_matches_simulation(
      cv_moments, pop_table(rough_table(extents, lopsided = 2)), learner, n, 7,
      statistics = statistics, reps = reps
    )
  }
  widest <- c(rep(3, 10), 2)
  check(widest, learner_random_tree(), 1000, exact_mean_columns, 500)
  check(widest, learner_knn(15), 1000, "mean_ce", 500)
  check(c(3, 3, 3, 2), learner_naive_bayes(0.1), 100, exact_mean_columns, 1e5)
  check(c(32, 2), learner_histogram(), 1000, exact_cv_columns, 1e5)
  check(c(3, 3, 3, 2), learner_random_tree(ties = "last"), 100,
    statistics = exact_cv_columns, reps = 1e5
  )
})

test_that("relabelling attributes, values or classes changes nothing", {
  withr::local_seed(8)
  p <- rough_table(c(3, 2, 2, 2))
  relabelled <- aperm(p[c(2, 3, 1), 2:1, , 2:1], c(3, 1, 2, 4))
  q <- rough_table(c(2, 2, 3))
  for (kind in table_learners) {
    learner <- learner_of_kind(kind)
    columns <- closed_form_columns(kind)
    expect_within(
      exact_cv(p, learner, 25, 4, columns),
      exact_cv(relabelled, learner, 25, 4, columns), 1e-11, kind
    )
    expect_within(
      exact_cv(q, learner, 5, 3),
      exact_cv(aperm(q[2:1, , c(3, 1, 2)], c(2, 1, 3)), learner, 5, 3),
      1e-11, kind
    )
  }
})

test_that("variances are never negative, and a constant has no correlation", {
  variances <- c("var_he", "var_ce", "var_ge", "mse")
  tables <- list(
    array(c(1, 0, 0, 1), c(2, 2)), array(c(9, 1, 1, 9), c(2, 2)),
    array(c(9, 8, 1, 2), c(2, 2)), array(1, c(2, 2))
  )
  for (p in tables) {
    for (kind in c("majority", "histogram", "random_tree")) {
      found <- exact_cv(p, learner_of_kind(kind), 5000, c(2, 7, 5000))
      expect_true(all(found[, variances] >= 0))
      expect_true(all(found[, "var_ge"] == 0 & is.na(found[, "cor_ce_ge"])))
    }
  }
})

test_that("exact refuses what is out of reach, and says what to use", {
  table <- pop_benchmark(3, 2, "medium")
  refuses <- function(expr, pattern) {
    withr::local_options(cli.condition_width = Inf)
    error <- expect_error(expr, class = "cvmoments_error_out_of_reach")
    expect_match(conditionMessage(error), pattern)
    expect_match(conditionMessage(error), "auto")
  }
  exact <- function(...) cv_moments(..., method = "exact")
  refuses(
    exact(pop_benchmark(8, 3), learner_knn(), 100),
    "var_ce.*statistics = .*mean_ce"
  )
  refuses(exact(pop_benchmark(8, 3), learner_naive_bayes(), 100), "mean_ce")
  refuses(exact(pop_benchmark(10, 3), learner_random_tree(), 1000), "var_ce")
  refuses(exact(table, learner_id3(), 10), "random tree")
  refuses(exact(table, learner_majority(), 100, repeats = 2), "repeats = 1")
  refuses(exact(table, learner_majority(), 100, stratify = TRUE), "stratify")
  refuses(exact(pop_data(Species ~ ., iris), learner_knn(), 10), "pop_table")
  refuses(
    holdout_moments(
      table, learner_majority(), 100,
      sampling = "fixed", method = "exact"
    ),
    "fresh"
  )
})
