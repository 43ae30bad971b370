neighbours <- lapply(c(1, 3, 7), learner_knn)

constant_learner <- function(value, type = "numeric") {
  learner_custom(
    function(x, y) NULL, function(model, x) rep(value, nrow(x)),
    format(value), type
  )
}

test_that("each fold tunes on its own training rows, as a plain loop does", {
  folds <- rep_len(1:3, 30)
  classes <- noise_data(30, 2)
  numbers <- transform(classes, y = X1 + rev(X2))
  inner <- est_cv(Inf, pool = TRUE)
  losses <- list(
    error = identity, brier = identity, squared_error = identity,
    r_squared = `-`, calibration_slope = function(x) abs(x - 1),
    calibration_intercept = abs
  )
  for (metric in names(losses)) {
    data <- if (metric %in% c("error", "brier")) classes else numbers
    tuned <- learner_tuned(neighbours, inner, metric)
    found <- held_out_of(y ~ ., data, tuned, est_splits(folds))
    for (fold in 1:3) {
      scores <- suppressWarnings(
        estimates_of(
          y ~ ., data[folds != fold, ], neighbours, inner,
          metric = metric
        )
      )
      winner <- neighbours[[which.min(round(losses[[metric]](scores), 10))]]
      plain <- held_out_of(y ~ ., data, winner, est_splits(folds))
      expect_equal(found[folds == fold, ], plain[folds == fold, ])
    }
  }
})

test_that("the tuning score is the winner's under every metric", {
  data <- noise_data(30, 2)
  metrics <- c("brier", "error", "balanced_error")
  inner <- est_cv(Inf, pool = TRUE)
  scores <- matrix(
    estimates_of(y ~ ., data, neighbours, inner, metric = metrics), 3
  )
  own_score <- function(...) {
    tuned <- learner_tuned(neighbours, inner, ...)
    estimates_of(y ~ ., data, tuned, est_tuning(), metric = metrics)
  }
  expect_equal(own_score(), scores[, which.min(scores[1, ])])
  expect_equal(own_score("error"), scores[, which.min(scores[2, ])])
  worst <- metric_custom(
    function(y, prediction) mean(y != prediction),
    better = "higher"
  )
  expect_equal(own_score(worst), scores[, which.max(scores[2, ])])
})

test_that("inner estimators score a candidate as their definitions say", {
  data <- data.frame(y = sin(1:12), id = 1:12)
  log <- new.env()
  average <- learner_custom(
    function(x, y) {
      log$rows <- c(log$rows, list(x$id))
      mean(y)
    },
    function(model, x) rep(model, nrow(x)),
    type = "numeric"
  )
  score <- function(estimator) {
    log$rows <- NULL
    estimates_of(
      y ~ id, data, learner_tuned(list(average), estimator), est_tuning()
    )
  }
  loss <- function(training, test) (data$y[test] - mean(data$y[training]))^2
  held_out <- function(training) mean(loss(training, -training))
  apparent <- mean(loss(1:12, 1:12))

  expect_equal(score(est_cv(3, 2)), mean(vapply(log$rows[1:6], held_out, 1)))
  expect_length(log$rows, 7)
  expect_equal(
    score(est_holdout(0.25, 4)), mean(vapply(log$rows[1:4], held_out, 1))
  )

  found <- score(est_bootstrap(".632", 30))
  by_row <- sapply(
    log$rows[2:31], function(rows) replace(loss(rows, 1:12), rows, NA)
  )
  expect_equal(found, 0.368 * apparent + 0.632 * mean(rowMeans(by_row, TRUE)))

  found <- score(est_bootstrap("optimism", 5))
  gap <- function(rows) mean(loss(rows, rows)) - mean(loss(rows, 1:12))
  expect_equal(found, apparent - mean(vapply(log$rows[2:6], gap, 1)))
})

test_that("candidates share their splits, and the tuning score adds no fit", {
  logs <- list(new.env(), new.env())
  tuned <- learner_tuned(lapply(logs, spy_learner), est_cv(4))
  cv_estimate(
    y ~ ., noise_data(20, 1), tuned, list(est_tuning(), est_tuning(TRUE))
  )
  expect_equal(logs[[1]]$fits[1:4], logs[[2]]$fits[1:4])
  expect_equal(lengths(lapply(logs, `[[`, "fits")), c(5, 4))
})

test_that("ties go to the first candidate, and an undefined score loses", {
  data <- data.frame(y = rep(c(-1.5, 1.5), 6), x = 1:12)
  predictions <- function(candidates, ...) {
    tuned <- learner_tuned(candidates, est_cv(Inf, pool = TRUE), ...)
    held_out_of(y ~ x, data, tuned, est_splits(list(1:2)))$prediction
  }
  expect_equal(predictions(lapply(c(0.1, -0.1), constant_learner)), c(0.1, 0.1))
  expect_equal(
    predictions(lapply(c(-0.1, 0.1), constant_learner)), c(-0.1, -0.1)
  )
  positive <- metric_custom(
    function(y, prediction) if (prediction[[1]] > 0) prediction[[1]] else NA,
    type = "numeric"
  )
  expect_equal(
    predictions(lapply(c(-1, 9, 5), constant_learner), positive), c(5, 5)
  )
  expect_equal(
    predictions(lapply(c(-1, -2), constant_learner), positive), c(-1, -1)
  )
})

test_that("a single candidate is fitted just as it is on its own", {
  for (learner in list(learner_forest(5), learner_lda())) {
    expect_equal(
      held_out_of(Species ~ ., iris, learner_tuned(list(learner)), est_cv(2)),
      held_out_of(Species ~ ., iris, learner, est_cv(2))
    )
  }
})

test_that("inner splits keep copies and groups on one side", {
  data <- data.frame(
    y = gl(2, 1, 24), id = 1:24, unit = rep(1:8, c(1:5, 3, 3, 3))
  )
  data$patient <- data$unit
  shared <- function(inner, column, ...) {
    log <- new.env()
    tuned <- learner_tuned(list(spy_learner(log)), inner)
    outer <- est_bootstrap("out_of_bag", 4)
    cv_estimate(y ~ id + unit, data, tuned, outer, seed = 1, ...)
    expect_gt(length(log$tests), 10)
    sum(vapply(log$tests, function(test) {
      sum(test$x[[column]] %in% log$fits[[test$fit]][[column]])
    }, numeric(1)))
  }
  inners <- list(est_cv(3), est_holdout(0.5, 3), est_bootstrap("out_of_bag", 4))
  for (inner in inners) {
    expect_equal(shared(inner, "id"), 0)
    expect_equal(shared(inner, "unit", group = "patient"), 0)
  }
  expect_gt(shared(est_cv(3, by_group = FALSE), "unit", group = "patient"), 0)
  expect_equal(shared(est_cv(3, by_group = FALSE), "id", group = "patient"), 0)
})

test_that("a bootstrap of a bootstrap draws every unit whole", {
  log <- new.env()
  tuned <- learner_tuned(
    list(spy_learner(log)), est_bootstrap("out_of_bag", 40)
  )
  data <- data.frame(y = gl(2, 1, 10), id = 1:10)
  cv_estimate(y ~ id, data, tuned, est_bootstrap("out_of_bag", 1), seed = 1)
  counts <- sapply(log$fits, function(x) tabulate(x$id, 10))
  copies <- counts[, 41]
  draws <- counts[copies > 0, 1:40] / copies[copies > 0]
  expect_equal(draws, round(draws))
  expect_equal(colSums(draws), rep(sum(copies > 0), 40))
  expect_gt(max(colSums(counts)), 10)
})

test_that("tuning copes with fewer rows than folds", {
  inners <- list(est_cv(9, 1, TRUE), est_holdout(), est_bootstrap(".632", 5))
  for (inner in inners) {
    tuned <- learner_tuned(neighbours, inner)
    curve <- learning_curve(
      pop_benchmark(2, 2), tuned, 1:3,
      reps = 20, seed = 1
    )
    expect_true(all(is.finite(curve$mean_ge)))
  }
})

test_that("the corrected score agrees with a plain bootstrap", {
  data <- transform(noise_data(40, 2), y = X1 + rev(X2), patient = rep(1:20, 2))
  values <- c(-0.5, -0.2, 0.1, 0.4)
  measures <- list(
    squared_error = function(y, value) mean((y - value)^2),
    r_squared = function(y, value) {
      1 - mean((y - value)^2) / mean((y - mean(y))^2)
    }
  )
  for (metric in names(measures)) {
    group <- if (metric == "r_squared") "patient"
    units <- split(1:40, if (is.null(group)) 1:40 else data$patient)
    plain <- withr::with_seed(1, replicate(3000, {
      drawn <- unlist(sample(units, replace = TRUE))
      winner <- values[[which.min(abs(values - mean(data$y[drawn])))]]
      measures[[metric]](data$y[-drawn], winner)
    }))
    tuned <- learner_tuned(lapply(values, constant_learner), est_cv(4, 2))
    found <- estimates_of(
      y ~ X1, data, tuned, est_tuning(TRUE),
      metric = metric, group = group
    )
    expect_lt(
      abs(found - mean(plain)), 4 * sd(plain) * sqrt(1 / 1000 + 1 / 3000)
    )
  }
})

test_that("a tuning score that screening has leaked into is refused", {
  data <- noise_data(30, 20)
  once <- learner_screened(learner_tuned(neighbours), 3)
  for (learner in list(once, learner_screened(once, 10))) {
    for (estimator in list(est_tuning(), est_tuning(TRUE))) {
      expect_error(
        cv_estimate(y ~ ., data, learner, estimator), "Screen inside",
        class = "cvmoments_error_argument"
      )
    }
  }
  expect_error(
    estimator_moments(pop_glm(0:3), once, 30, est_tuning()), "Screen inside"
  )
})

test_that("of several metrics, the same one tunes in any order", {
  data <- sample_rows(pop_glm(c(-3, 1, 1)), 200, seed = 2)
  candidates <- lapply(c(1, 0.1, 0.01), learner_logistic)
  found <- function(metric, by = NULL) {
    tuned <- learner_tuned(candidates, metric = by)
    result <- cv_estimate(y ~ ., data, tuned, metric = metric, seed = 1)
    result$estimate[order(result$metric)]
  }
  both <- c("error", "auc")
  expect_identical(found(both), found(both, "auc"))
  expect_identical(found(rev(both)), found(both, "auc"))
  expect_false(identical(found(both), found(both, "error")))
  expect_identical(found(c(both, "brier")), found(c("brier", both), "brier"))
  expect_error(
    found(c("calibration_slope", "calibration_intercept")),
    "learner_tuned(metric = )", fixed = TRUE, class = "cvmoments_error_argument"
  )
})

test_that("what cannot tune, or was not tuned, is refused with the reason", {
  refused <- function(code, text, class = "cvmoments_error_argument") {
    expect_error(code, text, class = class)
  }
  estimate <- function(...) cv_estimate(y ~ ., noise_data(20, 2), ...)
  refused(learner_tuned(neighbours, est_apparent()), "overfits")
  refused(learner_tuned(neighbours, est_splits(1:3)), "whole data")
  refused(learner_tuned(neighbours, est_custom(function(x, y) 1)), "same score")
  refused(learner_tuned(neighbours, est_tuning()), "already done")
  refused(learner_tuned(list(learner_lda(), learner_linear())), "all suit")
  refused(learner_tuned(list(learner_linear()), metric = "auc"), "all suit")
  refused(estimate(learner_lda(), est_tuning()), "\"lda\" is not one")
  refused(
    estimate(learner_screened(learner_lda(), 1), est_tuning()), "is not one"
  )
  one_at_a_time <- learner_tuned(neighbours, est_cv(Inf))
  refused(estimate(one_at_a_time, metric = "auc"), "one row")
  refused(
    estimate(one_at_a_time, est_tuning(), metric = c("error", "auc")), "one row"
  )
  only_classes <- list(learner_lda(), constant_learner("1", "class"))
  refused(
    estimate(learner_tuned(only_classes), metric = "auc"), "probabilities"
  )
  refused(
    estimate(learner_tuned(only_classes, metric = "brier")), "probabilities"
  )
  refused(
    estimate(learner_tuned(neighbours, est_cv(2, 1e6)), est_tuning(TRUE)),
    "fewer repeats", "cvmoments_error_limit"
  )
})

test_that("on noise, only the winner's own score is too good", {
  candidates <- c(
    lapply(c(1, 3, 7, 15), learner_knn),
    lapply(1:4, learner_screened, learner = learner_lda())
  )
  estimators <- list(
    own = est_tuning(), corrected = est_tuning(TRUE), outer = est_cv(4)
  )
  found <- estimator_moments(
    pop_gaussian(matrix(0, 2, 8)), learner_tuned(candidates), 40, estimators,
    reps = 200, seed = 1
  )
  bias <- rlang::set_names(found$bias, found$estimator)
  expect_equal(found$mean_truth, rep(0.5, 3))
  expect_lt(bias[["own"]], -0.07)
  expect_lt(abs(bias[["corrected"]]), abs(bias[["own"]]) / 3)
  expect_lt(abs(bias[["outer"]]), 4 * found$se_bias[[3]])
})

# One neighbour would win every time if it could meet a row's copies.
test_that("inside a bootstrap, a candidate gains nothing from a row's copies", {
  learners <- list(
    one = learner_knn(1), lda = learner_lda(),
    tuned = learner_tuned(list(learner_knn(1), learner_lda()))
  )
  found <- estimator_moments(
    pop_gaussian(rbind(0, c(1.5, 0))), learners, 100,
    est_bootstrap("out_of_bag", 5),
    reps = 100, seed = 1
  )
  error <- rlang::set_names(found$mean_estimate, found$learner)
  expect_lt(error[["tuned"]], (error[["one"]] + error[["lda"]]) / 2)
})

test_that("the true performance of a wrapper is that of the model it chose", {
  population <- pop_gaussian(rbind(0, c(0, 4, 0, 3)))
  plain <- learner_custom(
    function(x, y) lm(as.numeric(y) ~ ., x),
    function(model, x) population$classes[1 + (predict(model, x) > 1.5)]
  )
  learners <- list(
    c = learner_screened(learner_lda(), 1), r = learner_screened(plain, 1),
    mixed = learner_tuned(
      list(learner_knn(1), learner_majority(), learner_lda())
    ),
    two = learner_tuned(
      lapply(1:2, learner_screened, learner = learner_lda()),
      metric = "brier"
    )
  )
  found <- estimator_moments(
    population, learners, 400, est_apparent(),
    reps = 20, seed = 1
  )
  expect_lt(max(abs(found$mean_truth[1:2] - pnorm(-2))), 0.003)
  expect_lt(abs(found$mean_truth[[3]] - pnorm(-2.5)), 0.005)
  expect_lt(abs(found$mean_truth[[4]] - pnorm(-2.5)), 0.001)
})
