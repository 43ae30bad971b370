bayes_columns <- function(n, folds) {
  c(
    "mean_ce", "var_he", "var_ge",
    if (folds %in% c(2, n)) c("cov_he", "var_ce"),
    if (folds == n) c("cov_ce_ge", "mse")
  )
}

expect_second_moments <- function(quick) {
  for (case in exact_reference("second-moments.csv")) {
    columns <- names(case$values)
    is_quick <- length(case$p) * case$param <= 250
    if (case$kind == "naive_bayes") {
      columns <- intersect(columns, bayes_columns(case$n, case$folds))
      is_quick <- case$n <= 50
    }
    if (is_quick == quick) {
      learner <- learner_of_kind(case$kind, case$ties, case$param)
      expect_within(
        exact_cv(case$p, learner, case$n, case$folds, columns),
        case$values[columns], 1e-9, paste(case$kind, case$n, case$folds)
      )
    }
  }
}

expect_routes_agree <- function(..., label) {
  expect_within(
    by_route("closed", ...), by_route("enumeration", ...), 1e-12, label
  )
}

test_that("the quick reference values of second moments are met", {
  expect_second_moments(quick = TRUE)
})

test_that("the slow reference values of second moments are met", {
  skip_unless_release()
  expect_second_moments(quick = FALSE)
})

test_that("naive Bayes matches enumeration for every tie rule and smoothing", {
  withr::local_seed(1)
  shapes <- list(c(5, 2), c(3, 2, 2), c(2, 3, 2), c(2, 2, 2, 2), c(3, 3, 2))
  for (extents in shapes) {
    for (ties in c("random", "first", "last")) {
      laplace <- sample(c(0, 0, 0.001, 0.1, 1 / 3, 1, 1000), 1)
      p <- rough_table(extents)
      for (folds in c(2, 3, 5)) {
        expect_routes_agree(
          p, "naive_bayes", 5, folds,
          ties = ties, laplace = laplace, statistics = bayes_columns(5, folds),
          label = paste(toString(extents), ties, laplace, folds)
        )
      }
    }
  }
})

test_that("naive Bayes finds the ties between classes of unequal sizes", {
  p <- array(c(5, 2, 0, 3, 1, 0, 4, 6), c(2, 2, 2))
  for (laplace in c(0, 0.001, 0.1, 1 / 3, 0.5, 2, 1000)) {
    expect_routes_agree(
      p, "naive_bayes", 18, 18,
      ties = "first", laplace = laplace, statistics = bayes_columns(18, 18),
      label = format(laplace)
    )
  }
})

test_that("symmetric and degenerate tables match enumeration", {
  tables <- list(
    benchmark = pop_benchmark(3, 2, "medium")$p,
    odd_benchmark = pop_benchmark(2, 3, "high")$p,
    equal_values = array(c(3, 1, 3, 2, 5, 2, 1, 4, 1, 0, 2, 0), c(3, 2, 2)),
    one_class = array(c(0, 0, 0, 0, 1, 2, 3, 4), c(2, 2, 2)),
    one_cell = array(c(0, 1, 0, 0, 0, 2, 0, 0), c(2, 2, 2)),
    rare = array(c(1, 1e-12, 1e-300, 1e-5), c(2, 2))
  )
  for (name in names(tables)) {
    for (ties in c("random", "last")) {
      for (size in list(c(2, 2), c(5, 2), c(4, 4))) {
        for (kind in c("knn", "naive_bayes")) {
          expect_routes_agree(
            tables[[name]], kind, size[[1]], size[[2]],
            ties = ties, k = 2, laplace = 0,
            statistics = bayes_columns(size[[1]], size[[2]]),
            label = paste(name, ties, kind, toString(size))
          )
        }
      }
    }
  }
})

test_that("sixteen neighbours match enumeration, and seventeen are refused", {
  p <- array(c(5, 2, 4, 3), c(2, 2))
  expect_routes_agree(p, "knn", 50, 3, k = 16, label = "k = 16")
  expect_error(
    by_route("closed", p, "knn", 50, 3, k = 17),
    class = "cvmoments_error_out_of_reach"
  )
})

test_that("in a huge sample, one neighbour is a draw from the row's own cell", {
  p <- array(c(5, 2, 1, 3, 4, 3, 6, 1), c(2, 2, 2)) / 25
  share <- p[, , 2] / (p[, , 1] + p[, , 2])
  error <- sum(2 * p[, , 1] * share)
  found <- exact_cv(p, learner_knn(1), 1e6, 10, c("mean_ce", "var_he"))
  expect_within(found[, "mean_ce"], error, 1e-12)
  expect_within(found[, "var_he"] * 1e5, error * (1 - error), 0.01)
})

test_that("second moments match simulation beyond the reach of enumeration", {
  withr::local_seed(2)
  population <- pop_table(rough_table(c(3, 2, 2), lopsided = 2))
  learner <- learner_naive_bayes(0.1, "last")
  expect_matches_simulation(
    cv_moments, population, learner, 31, c(2, 31),
    statistics = c("var_he", "cov_he", "var_ce", "var_ge"), reps = 10000
  )
  for (learner in list(learner, learner_knn(4))) {
    expect_matches_simulation(
      holdout_moments, population, learner, 40, c(0.2, 0.5),
      statistics = c("var_he", "var_ge", "cor_he_ge", "mse"), reps = 10000
    )
  }
})

test_that("naive Bayes gives the same bits on one thread and on two", {
  skip_if(choose_threads(2) < 2)
  withr::local_seed(3)
  p <- rough_table(c(2, 3, 2))
  on <- function(threads) {
    by_route(
      "closed", p, "naive_bayes", 21, c(2, 21),
      statistics = "var_ce", threads = threads
    )
  }
  expect_identical(on(1), on(2))
})

test_that("the promised sizes are accepted, and larger ones refused", {
  withr::local_seed(4)
  selection <- function(p, learner, n, folds, statistics = exact_cv_columns) {
    spec <- list(verb = "cv", n = n, folds = folds)
    select_exact(pop_table(p), learner, spec, statistics, "exact", NULL)
  }
  random <- function(...) array(stats::rexp(2 * prod(...)), c(..., 2))
  for (n in c(100, 1000)) {
    expect_no_error(selection(random(2, 2, 2, 2, 2), learner_knn(8), n, 7))
    expect_no_error(selection(pop_benchmark(5, 3)$p, learner_knn(8), n, 7))
    expect_no_error(selection(pop_benchmark(8, 2)$p, learner_knn(8), n, 7))
    expect_no_error(selection(pop_benchmark(10, 2)$p, learner_knn(8), n, 7))
  }
  bayes <- learner_naive_bayes()
  for (p in list(random(2, 2, 2), random(4, 2), random(8))) {
    expect_no_error(selection(p, bayes, 100, 100, bayes_columns(100, 100)))
    expect_no_error(selection(p, bayes, 100, c(2, 7), c("var_he", "var_ge")))
  }
  refused <- function(code, pattern = NULL) {
    expect_error(code, pattern, class = "cvmoments_error_out_of_reach")
  }
  refused(selection(random(rep(2, 10)), learner_knn(8), 100, 7))
  refused(selection(random(2, 2, 2), bayes, 100, 10, "var_ce"))
  refused(selection(random(2, 2, 2), bayes, 1000, 10, "var_ge"))
  refused(
    selection(random(2, 2, 2), learner_naive_bayes(1e-6), 100, 2, "var_ge"),
    "laplace"
  )
})

test_that("auto mixes exact and simulated fold counts under a chosen budget", {
  errors <- function(folds) {
    cv_moments(
      pop_benchmark(3, 2), learner_naive_bayes(), 20, folds,
      statistics = "var_ce", reps = 200, seed = 1, threads = 1
    )$se_var_ce
  }
  withr::local_options(cvmoments.exact_steps = 1e9)
  expect_identical(errors(c(2, 20)) == 0, c(TRUE, TRUE))
  expect_identical(errors(c(2, 5, 20)) == 0, c(TRUE, FALSE, TRUE))
  withr::local_options(cvmoments.exact_steps = 0)
  expect_identical(errors(c(2, 20)) == 0, c(FALSE, FALSE))
  withr::local_options(cvmoments.exact_steps = "many")
  expect_error(errors(2), "cvmoments.exact_steps", class = "cvmoments_error")
})

test_that("a time limit stops the sums over pairs of cells", {
  withr::local_seed(5)
  stopped <- function(learner, levels, n) {
    table <- exact_table(rough_table(c(levels, 2)), learner)
    pair <- basic_covariance(c(n, n) - 1L, n - 2L, c(1L, 1L))
    arguments <- list(pairings = rep(list(pair), 50), threads = 2L)
    withr::defer(setTimeLimit())
    setTimeLimit(elapsed = 0.3, transient = TRUE)
    .Call(ffi_cell_pair_products, c(table, arguments))
  }
  expect_error(stopped(learner_knn(16), rep(2, 6), 100L), "time limit")
  expect_error(stopped(learner_naive_bayes(), rep(2, 3), 70L), "time limit")
})

test_that("C refuses sums over pairs of cells that it has no route for", {
  p <- array(1:8 / 36, c(2, 2, 2))
  products <- function(learner, pair = basic_variance(5L), ...) {
    arguments <- c(
      exact_table(p, learner), list(pairings = list(pair), threads = 1L)
    )
    .Call(ffi_cell_pair_products, utils::modifyList(arguments, list(...)))
  }
  bayes <- learner_naive_bayes()
  expect_error(products(learner_random_tree()), "`kind`")
  expect_error(products(learner_knn(17)), "`pairings`")
  expect_error(products(learner_knn(), mass = rep(1, 8)), "`mass`")
  expect_error(products(bayes, basic_variance(100000L)), "`pairings`")
  expect_error(
    products(bayes, basic_covariance(c(5L, 5L), 2L, c(1L, 1L))), "`pairings`"
  )
  expect_error(
    products(bayes, basic_covariance(c(5L, 5L), 5L, c(1L, 1L))), "`shared`"
  )
})
