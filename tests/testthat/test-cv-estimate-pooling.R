# How the splits of folds, holdouts and bootstraps are put together.

plain_r_squared <- function(rows) {
  deviations <- rows$truth - mean(rows$truth)
  1 - sum((rows$truth - rows$prediction)^2) / sum(deviations^2)
}

plain_balanced <- function(rows) {
  mean(tapply(rows$truth != rows$prediction, rows$truth, mean))
}

by_split <- function(rows, measure) {
  splits <- split(rows, rows[c("fold", "repetition")], drop = TRUE)
  unname(vapply(splits, measure, numeric(1)))
}

cars_estimate <- function(estimator, metric = "r_squared") {
  cv_estimate(
    mpg ~ wt + hp, mtcars, learner_linear(), estimator,
    metric = metric, seed = 1
  )
}

rare_flowers <- iris[c(1:30, 51:80, 101:103), ]

flower_estimate <- function(estimator, metric) {
  cv_estimate(
    Species ~ Sepal.Length, rare_flowers, learner_lda(), estimator,
    metric = metric, seed = 1
  )
}

test_that("each metric of a call is pooled or averaged as suits it", {
  metrics <- c("r_squared", "calibration_slope", "squared_error")
  result <- cars_estimate(est_cv(10, 3), metrics)
  rows <- tidy(result, "predictions")
  by_repeat <- function(measure) {
    mean(vapply(split(rows, rows$repetition), measure, numeric(1)))
  }
  squared <- function(rows) mean((rows$truth - rows$prediction)^2)
  expect_equal(result$estimate, c(
    by_repeat(plain_r_squared),
    by_repeat(function(rows) coef(lm(truth ~ prediction, rows))[[2]]),
    mean(by_split(rows, squared))
  ))
  expect_identical(result$baseline[[2]], NA_real_)
  forced <- cars_estimate(
    list(est_cv(10, 3, pool = FALSE), est_cv(10, 3, pool = TRUE)), metrics[-2]
  )
  expect_equal(forced$estimate, c(
    mean(by_split(rows, plain_r_squared)), by_repeat(plain_r_squared),
    mean(by_split(rows, squared)), squared(rows)
  ))
})

test_that("each split's value is given", {
  result <- cars_estimate(
    list(est_cv(5, 2), est_cv(5), est_apparent()),
    c("r_squared", "absolute_error")
  )
  folds <- tidy(result, "folds")
  expect_named(folds, c(
    "learner", "metric", "estimator", "repetition", "fold", "n_test", "estimate"
  ))
  rows <- tidy(result[1, ], "predictions")
  absolute <- function(rows) mean(abs(rows$truth - rows$prediction))
  first <- c(1:10, 1:5)
  expect_equal(folds$estimate, c(
    by_split(rows, plain_r_squared)[first], by_split(rows, absolute)[first]
  ))
  expect_equal(folds$n_test, rep(by_split(rows, nrow)[first], 2))
  expect_identical(nrow(tidy(result[2, ], "folds")), 5L)
  expect_argument_error(tidy(result[3, ], "folds"), "hold no rows out")
})

test_that("repeated holdouts are pooled over all their repeats", {
  result <- cars_estimate(list(est_holdout(0.1, 20), est_holdout(0.1, 7)))
  rows <- tidy(result[1, ], "predictions")
  without <- vapply(1:20, function(i) {
    plain_r_squared(rows[rows$repetition != i, ])
  }, numeric(1))
  all <- plain_r_squared(rows)
  expect_equal(
    result$estimate, c(all, plain_r_squared(rows[rows$repetition <= 7, ]))
  )
  expect_equal(result$se_resampling[[1]], sqrt(19 * mean((without - all)^2)))
  own <- cars_estimate(est_splits(split(rows$row, rows$repetition)))
  expect_equal(own$estimate, all)
})

test_that("a metric of your own can ask to be pooled", {
  measure <- function(y, prediction) {
    plain_r_squared(list(truth = y, prediction = prediction))
  }
  result <- cars_estimate(est_cv(), list(
    metric_custom(measure, "pooled", type = "numeric", pool = TRUE),
    metric_custom(measure, "averaged", type = "numeric")
  ))
  rows <- tidy(result, "predictions")
  expect_equal(
    result$estimate,
    c(plain_r_squared(rows), mean(by_split(rows, plain_r_squared)))
  )
  expect_output(print(result), wrapped("split by split, for pooled\\."))
})

test_that("leave-one-out pools what one row cannot define, except the AUC", {
  fit <- lm(mpg ~ wt + hp, mtcars)
  press <- mean((residuals(fit) / (1 - hatvalues(fit)))^2)
  root <- metric_custom(
    function(y, prediction) sqrt(mean((y - prediction)^2)),
    type = "numeric"
  )
  expect_equal(
    cars_estimate(est_cv(Inf), list("r_squared", root))$estimate,
    c(1 - press / mean((mtcars$mpg - mean(mtcars$mpg))^2), sqrt(press))
  )
  expect_argument_error(cars_estimate(est_cv(Inf, pool = FALSE)), "`pool`")
  expect_argument_error(flower_estimate(est_cv(Inf), "auc"), "one row")
})

test_that("test sets that lack a class do not measure the others alone", {
  result <- flower_estimate(
    list(est_cv(), est_cv(pool = TRUE)), c("balanced_error", "auc")
  )
  rows <- tidy(result[1, ], "predictions")
  expect_equal(result$estimate[[1]], plain_balanced(rows))
  expect_equal(result$estimate[[3]], result$estimate[[4]])

  for (estimator in list(
    est_cv(pool = FALSE), est_bootstrap("out_of_bag", 30)
  )) {
    result <- flower_estimate(estimator, "balanced_error")
    values <- by_split(tidy(result, "predictions"), plain_balanced)
    expect_true(anyNA(values))
    expect_equal(result$estimate, mean(values, na.rm = TRUE))
    expect_equal(tidy(result, "folds")$estimate, values)
    expect_output(print(result), wrapped("were left out"))
  }
})

test_that("fits that never saw a class are counted", {
  result <- flower_estimate(est_bootstrap("out_of_bag", 100), "error")
  lacking <- by_split(tidy(result, "predictions"), function(rows) {
    as.double(sum(rows$truth == "virginica") == 3)
  })
  expect_output(print(result), wrapped(sprintf(
    "In %d of the 100 splits .* lack the class virginica", sum(lacking)
  )))
})

test_that("with groups, every row weighs the same", {
  data <- transform(mtcars, make = rep(1:8, c(12, 8, rep(2, 6))))
  run <- function(estimator) {
    cv_estimate(
      mpg ~ wt, data, learner_linear(), estimator,
      group = "make", seed = 1
    )
  }
  squared <- function(rows) mean((rows$truth - rows$prediction)^2)
  own <- est_splits(list(1:12, 21:22, 21:24))
  for (estimator in list(est_cv(4, 2), est_holdout(0.25, 9), own)) {
    result <- run(estimator)
    expect_equal(result$estimate, squared(tidy(result, "predictions")))
  }
  plain <- run(est_cv(4, pool = FALSE))
  expect_equal(
    plain$estimate, mean(by_split(tidy(plain, "predictions"), squared))
  )
})

test_that("tuning and simulation pool as estimates do", {
  tuned <- function(pool) {
    learner <- learner_tuned(list(learner_linear()), est_cv(10, pool = pool))
    cv_estimate(
      mpg ~ wt + hp, mtcars, learner, est_tuning(),
      metric = "r_squared", seed = 1
    )$estimate
  }
  expect_identical(tuned(NULL), tuned(TRUE))
  expect_gt(tuned(NULL), tuned(FALSE) + 0.2)

  moments <- estimator_moments(
    pop_glm(c(0, 2), "gaussian", sigma = 1), learner_linear(), 30,
    list(est_cv(), est_holdout(0.1, 10), est_holdout(0.1, 30)),
    metric = "r_squared", reps = 100, seed = 1
  )
  expect_lt(max(abs(moments$bias)), 0.07)
})

test_that("the default estimator is stratified for classes, and only it", {
  expect_silent(result <- flower_estimate(NULL, "error"))
  counts <- with(tidy(result, "predictions"), table(fold, truth))
  expect_true(all(counts[, 1:2] == 3))
  expect_identical(result$estimator, "stratified 10-fold")
  expect_identical(flower_estimate(est_cv(), "error")$estimator, "10-fold")
  expect_identical(cars_estimate(NULL)$estimator, "10-fold")
  grouped <- cv_estimate(
    case ~ spontaneous, infert, learner_logistic(),
    group = "stratum", seed = 1
  )
  rows <- tidy(grouped, "predictions")
  expect_true(all(rowSums(table(infert$stratum[rows$row], rows$fold) > 0) == 1))
})

test_that("a saved holdout is still averaged", {
  saved <- est_holdout(0.1, 20)
  saved$settings$pool <- NULL
  saved$format_version <- 1L
  result <- cars_estimate(saved)
  values <- by_split(tidy(result, "predictions"), plain_r_squared)
  expect_equal(result$estimate, mean(values))
})
