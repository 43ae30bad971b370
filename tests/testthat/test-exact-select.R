selection_for <- function(extents, learner, spec, statistics, method = "auto") {
  p <- array(seq_len(prod(extents)) %% 7 + 1, extents)
  select_exact(
    list(kind = "table", p = p / sum(p)),
    list(kind = learner, settings = list(k = 5), label = learner),
    spec, statistics, method, NULL, reps = 5000
  )
}

cv_spec <- function(n, folds) {
  list(verb = "cv", n = n, folds = folds, repeats = 1, stratify = FALSE)
}

test_that("auto takes what is cheap and leaves the rest", {
  columns <- function(extents, learner) {
    selection_for(extents, learner, cv_spec(100, 10), exact_cv_columns)$columns
  }
  expect_setequal(columns(c(2, 2, 2, 2), "histogram")[[1]], exact_cv_columns)
  tree <- columns(c(2, 2, 2, 2), "random_tree")[[1]]
  expect_setequal(tree, exact_mean_columns)
  expect_setequal(columns(c(2, 2, 2, 2), "knn")[[1]], exact_cv_columns)
  expect_setequal(columns(c(rep(3, 6), 2), "knn")[[1]], exact_mean_columns)
  expect_length(columns(c(rep(3, 6), 2), "naive_bayes")[[1]], 0)
  expect_length(columns(c(3, 3, 3), "histogram")[[1]], 0)
})

test_that("a selection with nothing in it runs to empty vectors", {
  selection <- selection_for(
    c(2, 2), "id3", cv_spec(100, c(2, 10)), exact_cv_columns
  )
  expect_identical(run_exact(selection, 1, NULL), list(numeric(), numeric()))
})

test_that("columns that need no more work come free", {
  withr::local_options(cvmoments.exact_steps = 2e9)
  wide <- c(rep(3, 7), 2)
  spec <- cv_spec(100, c(2, 10, 100))
  selection <- selection_for(wide, "knn", spec, "mean_ce")
  expect_setequal(selection$columns[[1]], c("mean_ce", "cov_fold_ge"))
  expect_setequal(selection$columns[[2]], "mean_ce")
  expect_setequal(selection$columns[[3]], c("mean_ce", "var_he"))
  one_out <- run_exact(selection, 1, NULL)[[3]]
  expect_equal(
    one_out[["var_he"]], one_out[["mean_ce"]] * (1 - one_out[["mean_ce"]])
  )

  spec <- list(verb = "holdout", n = 100, n_test = 1, sampling = "fresh")
  selection <- selection_for(wide, "knn", spec, "var_he", "exact")
  one_row <- run_exact(selection, 1, NULL)[[1]]
  expect_equal(one_row[["var_he"]], one_out[["var_he"]])
})

test_that("only the basic moments that are needed are selected, once each", {
  keys <- function(statistics) {
    spec <- cv_spec(100, c(10, 11))
    names(selection_for(c(3, 2), "histogram", spec, statistics)$basics)
  }
  expect_setequal(keys("mean_ge"), "mean 100")
  expect_setequal(keys("bias"), c("mean 90", "mean 91", "mean 100"))
})

test_that("the sizes in the help page are within reach", {
  reaches <- function(extents, learner, n, statistics = exact_cv_columns) {
    spec <- cv_spec(n, 7)
    selection <- selection_for(extents, learner, spec, statistics, "exact")
    expect_true(all(statistics %in% selection$columns[[1]]))
  }
  widest <- c(rep(3, 10), 2)
  reaches(2, "majority", 1e6)
  reaches(widest, "histogram", 1e6, exact_mean_columns)
  reaches(c(243, 2), "histogram", 1000)
  reaches(widest, "random_tree", 1000, exact_mean_columns)
  reaches(c(3, 3, 3, 2), "random_tree", 1000)
  reaches(widest, "knn", 1000, exact_mean_columns)
  reaches(c(3, 3, 3, 2), "naive_bayes", 100, exact_mean_columns)
  reaches(c(rep(2, 5), 2), "knn", 1e6)
  reaches(3, "majority", 1000)
  for (learner in table_learners) {
    reaches(c(2, 2), learner, 150)
    reaches(c(2, 4), learner, 20)
    reaches(c(2, 2, 4), learner, 8)
  }
})

test_that("the largest sizes are priced without overflow", {
  for (learner in table_learners) {
    expect_silent(selection_for(
      c(rep(3, 10), 2), learner, cv_spec(1e7L, c(7L, 1e7L)), exact_cv_columns
    ))
  }
})

test_that("threads give way to the memory budget", {
  basics <- list(list(cost = exact_cost(1, 0, 1e8, 2e8)))
  expect_equal(affordable_threads(basics, 64), 3)
  expect_equal(affordable_threads(basics, 2), 2)
})

test_that("a longer simulation is worth more exact work", {
  errors <- function(...) {
    cv_moments(
      pop_benchmark(3, 2), learner_random_tree(), 20, 5, ..., seed = 1
    )$se_var_ce
  }
  expect_gt(errors(), 0)
  expect_identical(errors(precision = 0.001), 0)
  expect_identical(errors(reps = 1e7), 0)
})
