scores <- function(most, rows = 120) {
  x <- seq(0, 1, length.out = rows)
  data.frame(x, y = round(most * (x + sin(50 * x)^2) / 2))
}

metric_used <- function(data, learner) {
  unique(cv_estimate(y ~ x, data, learner, est_cv(2), seed = 1)$metric)
}

test_that("a few codes are classes, and a longer scale is numbers", {
  expect_identical(metric_used(scores(4), learner_cart()), "error")
  expect_identical(metric_used(scores(14), learner_cart()), "squared_error")
  expect_identical(metric_used(scores(14), learner_lda()), "error")
})

test_that("all the learners of a call read the response in one way", {
  data <- scores(3)
  learners <- list(learner_knn(3), learner_linear())
  errors <- function(learner) {
    cv_error(y ~ x, data, learner, rep(1:3, 40), seed = 1)$error
  }
  squared <- cv_estimate(
    y ~ x, data, learners, est_splits(rep(1:3, 40)), metric = "squared_error"
  )
  expect_equal(errors(learners), squared$estimate)
  expect_equal(errors(rev(learners)), rev(squared$estimate))
  expect_identical(
    metric_used(scores(14), list(learner_cart(), learner_lda())), "error"
  )

  compared <- function(...) {
    cv_compare(y ~ x, data, learners[[1]], learners[[2]], ..., seed = 1)
  }
  expect_equal(
    compared()$difference, compared(metric = "squared_error")$difference
  )
})

test_that("all the populations of a call are read in one way", {
  populations <- list(pop_data(y ~ x, scores(1)), pop_glm(0:1, "gaussian"))
  curve <- function(...) {
    learning_curve(populations, learner_knn(), 10, ..., reps = 5, seed = 1)
  }
  expect_equal(curve()$mean_ge, curve(metric = "squared_error")$mean_ge)
})

test_that("a call that no one reading suits is refused", {
  refused <- function(code, pattern) {
    expect_error(code, wrapped(pattern), class = "cvmoments_error_argument")
  }
  refused(
    cv_error(y ~ x, scores(1), list(learner_linear(), learner_lda())),
    '"lda" reads the response as classes, and "linear"'
  )
  populations <- list(a = pop_glm(0:1, "gaussian"), b = pop_glm(0:1))
  refused(
    learning_curve(populations, learner_knn(), 10),
    '"b" holds classes, and that of "a"'
  )
})

test_that("no result depends on the order of the metrics", {
  population <- pop_benchmark(2, 2)
  data <- sample_rows(population, 40, seed = 1)
  tuned <- learner_tuned(list(learner_histogram(), learner_knn(2)), est_cv(2))
  on_data <- function(verb, ...) {
    function(metric) {
      verb(class ~ ., data, tuned, ..., metric = metric, seed = 1)
    }
  }
  simulated <- function(verb, ...) {
    function(metric) {
      verb(population, tuned, 20, ..., metric = metric, reps = 4, seed = 1)
    }
  }
  sorted <- function(result) {
    result <- data.frame(as.list(result))
    keys <- intersect(c("metric", "estimator"), names(result))
    as.list(result[do.call(order, result[keys]), ])
  }
  verbs <- list(
    on_data(cv_estimate), on_data(cv_interval),
    on_data(cv_compare, learner_majority()), simulated(estimator_moments),
    simulated(learning_curve), simulated(cv_coverage)
  )
  metrics <- c("error", "auc", "balanced_error", "brier")
  for (verb in verbs) {
    found <- suppressWarnings(lapply(list(metrics, rev(metrics)), verb))
    expect_equal(sorted(found[[1]]), sorted(found[[2]]))
  }
})
