titanic <- pop_table(Titanic)
tenfold <- metric_cost(10 - 10 * diag(2))

test_that("costs of ten times 0-1 scale means by 10 and variances by 100", {
  both <- function(verb, learner) {
    x <- tidy(verb(
      titanic, learner, 21,
      metric = list("error", tenfold), method = "simulate", reps = 300, seed = 1
    ))
    error <- x[x$metric == "error", ]
    squared <- grepl("^(var_|cov_|mse$|second_moment$)", error$statistic)
    factor <- ifelse(startsWith(error$statistic, "cor_"), 1, 10^(1 + squared))
    columns <- c("estimate", "std_error")
    list(cost = x[x$metric == "cost", columns], error = factor * error[columns])
  }
  for (verb in list(cv_moments, holdout_moments)) {
    x <- both(verb, learner_majority("first"))
    expect_equal(x$cost$estimate, x$error$estimate)
    expect_equal(x$cost$std_error, x$error$std_error, tolerance = 0.01)
    # Each metric draws its own winners of ties.
    x <- both(verb, learner_knn())
    gap <- abs(x$cost$estimate - x$error$estimate)
    expect_true(all(gap <= 4 * sqrt(x$cost$std_error^2 + x$error$std_error^2)))
  }
})

test_that("the short cuts of the error rate are not taken for costs", {
  for (verb in list(cv_moments, holdout_moments, learning_curve)) {
    run <- function(...) verb(titanic, learner_histogram(), 21, ..., seed = 1)
    cost <- run(metric = tenfold, reps = 200)
    expect_equal(cost, run(metric = tenfold, reps = 200, method = "simulate"))
    expect_error(
      run(metric = tenfold, method = "exact"), "error rate",
      class = "cvmoments_error_out_of_reach"
    )
  }
})

test_that("naming the error rate changes nothing", {
  for (verb in list(cv_moments, holdout_moments, learning_curve)) {
    run <- function(...) {
      as.data.frame(verb(titanic, learner_id3(), 12, ..., reps = 60, seed = 1))
    }
    expect_identical(run(metric = "error"), run())
  }
})

test_that("several metrics share their samples", {
  for (verb in list(cv_moments, holdout_moments, learning_curve)) {
    run <- function(metric) {
      as.data.frame(verb(
        titanic, learner_naive_bayes(1), 30,
        metric = metric, reps = 60, seed = 1
      ))
    }
    expect_equal(
      run(list("brier", tenfold)), rbind(run("brier"), run(tenfold))
    )
  }
})

test_that("a metric that is no mean over rows is sent to estimator_moments()", {
  for (verb in list(cv_moments, holdout_moments)) {
    expect_argument_error(
      verb(titanic, learner_knn(), 20, metric = c("brier", "auc")),
      "estimator_moments"
    )
  }
})

test_that("the sample mean has its closed forms, with an mse far above 1", {
  y <- 4 * stats::qnorm(stats::ppoints(1e5))
  v <- mean(y^2)
  cumulant <- mean(y^4) - 3 * v^2
  population <- pop_data(y ~ 1, data.frame(y))
  n <- 20
  k <- c(2, 5, 20)
  t <- 1 + k / ((k - 1) * n)
  x <- cv_moments(
    population, learner_linear(), n, k,
    statistics = c("mean_ce", "var_ce", "mean_ge", "mse"), reps = 3000, seed = 1
  )
  expect_agrees(x, list(
    mean_ce = v * t, mean_ge = rep(v * (1 + 1 / n), 3),
    var_ce = 2 * v^2 * (n - k + k^4 / (k - 1)^3) / n^2 + cumulant * t^2 / n
  ))
  expect_gt(min(x$mse), 20)
  expect_identical(unique(x$metric), "squared_error")
})

test_that("least squares has its closed form in holdouts and curves", {
  data <- withr::with_seed(1, data.frame(matrix(stats::rnorm(9e4), ncol = 3)))
  data$X3 <- 3 * stats::residuals(stats::lm(X3 ~ ., data))
  noise <- mean(data$X3^2)
  data$X3 <- data$X3 + data$X1
  population <- pop_data(X3 ~ ., data)
  truth <- function(m) noise * (m + 1) * (m - 2) / (m * (m - 4))
  split <- holdout_moments(
    population, learner_linear(), 40, c(0.25, 0.5),
    reps = 1000, seed = 1
  )
  expect_agrees(
    split, list(mean_ge = truth(c(30, 20)), mean_he = truth(c(30, 20)))
  )
  expect_identical(split$cor_theory, c(NA_real_, NA_real_))
  expect_output(print(split), "only for the error")
  curve <- learning_curve(population, learner_linear(), c(15, 60), seed = 1)
  expect_agrees(curve, list(mean_ge = truth(c(15, 60))))
  expect_equal(curve$baseline, rep(mean((data$X3 - mean(data$X3))^2), 2))
})

test_that("each metric's baseline is its value with no predictors", {
  shares <- pop_table(as.array(c(a = 0.8, b = 0.2)))
  baseline <- function(population, learner, metric) {
    learning_curve(population, learner, 9, metric = metric, reps = 2)$baseline
  }
  missed <- metric_custom(function(y, prediction) mean(y != prediction), "m")
  squared <- metric_custom(
    function(y, prediction) mean((prediction[, 2] - (y == levels(y)[[2]]))^2),
    type = "prob"
  )
  metrics <- list(
    "error", "balanced_error", "brier", "log_loss", "auc", "calibration_slope",
    metric_cost(rbind(c(0, 1), c(5, 0))), missed, squared
  )
  expect_equal(
    suppressWarnings(baseline(shares, learner_majority(), metrics)),
    c(0.2, 0.5, 0.16, -0.8 * log(0.8) - 0.2 * log(0.2), 0.5, NA, 0.8, 0.2, 0.16)
  )
  metrics <- c("absolute_error", "r_squared")
  expect_equal(
    baseline(pop_data(mpg ~ wt, mtcars), learner_linear(), metrics),
    c(mean(abs(mtcars$mpg - mean(mtcars$mpg))), 0)
  )
})

test_that("regression works in every verb, as the same model does in R", {
  data <- transform(study_rows(400), y = u + sin(id))
  population <- pop_data(y ~ u, data)
  in_r <- learner_custom(
    function(x, y) qr.solve(cbind(1, x$u), y),
    function(model, x) model[[1]] + model[[2]] * x$u,
    type = "numeric"
  )
  learners <- list(
    in_r, learner_linear(), learner_knn(), learner_cart(), learner_forest(3)
  )
  simulate <- function(verb, ...) {
    verb(population, learners, 30, ..., reps = 3, seed = 1)
  }
  on_data <- function(verb, ...) verb(y ~ u, data, learners, ..., seed = 1)
  values <- cbind(
    simulate(cv_moments, 3)$mean_ce, simulate(holdout_moments, 0.3)$mean_he,
    simulate(learning_curve)$mean_ge,
    simulate(estimator_moments, est_bootstrap(times = 3))$mean_estimate,
    simulate(cv_coverage, "wald", folds = 3)$width,
    on_data(cv_error, 3)$error, on_data(cv_estimate, est_holdout())$estimate,
    on_data(cv_interval, splits = 3)$upper,
    on_data(cv_compare, learner_knn(1), splits = 3)$difference
  )
  expect_equal(values[1, ], values[2, ])
  expect_true(all(is.finite(values)))
  # The response has a variance of 1.5, and its noise 0.5.
  expect_lt(max(values[, 6]), 1)
})
