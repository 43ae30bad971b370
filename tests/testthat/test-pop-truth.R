tilted <- matrix(c(2, 0.8, 0.8, 1), 2)
class_metrics <- list(
  "error", "balanced_error", "brier", "log_loss",
  metric_cost(rbind(0:1, c(4, 0))),
  "calibration_intercept", "calibration_slope", "auc"
)

expect_integrated <- function(found, density, cuts) {
  plain <- plain_score_truths(density, cuts, -log(4))
  expect_lt(max(abs(found[1:5] - plain$values)), 1e-8)
  expect_lt(abs(plain$intercept_gap(found[[6]])), 1e-8)
  expect_lt(abs(plain$slope_gap(found[[7]])), 1e-7)
}

test_that("a linear rule's truth on Gaussian classes is integrated", {
  covariances <- list(tilted, diag(2))
  widest <- 0
  for (
    case in list(c(40, 1, 1), c(4, 1, 1), c(4, 1, 21), c(4, 1, 37), c(30, 5, 1))
  ) {
    means <- rbind(0, c(1, 0.5) * case[[2]])
    population <- pop_gaussian(means, covariances, c(0.6, 0.4))
    rule <- plain_lda_rule(sample_rows(population, case[[1]], seed = case[[3]]))
    centre <- drop(rule[[1]] + means %*% rule[-1])
    sd <- vapply(
      covariances, function(x) sqrt(sum(rule[-1] * x %*% rule[-1])), 1
    )
    widest <- max(widest, sd)
    found <- first_truths(
      population, learner_lda(), case[[1]], class_metrics, case[[3]]
    )
    expect_integrated(
      found,
      function(s, class) {
        c(0.6, 0.4)[[class]] * dnorm(s, centre[[class]], sd[[class]])
      },
      centre + outer(sd, c(-10, -3, 0, 3, 10))
    )
    expect_lt(abs(found[[8]] - pnorm(diff(centre) / sqrt(sum(sd^2)))), 1e-8)
  }
  expect_gt(widest, 100)
})

test_that("a linear rule's truth on a logistic regression is integrated", {
  z <- seq(-9, 9, by = 0.02)
  for (case in list(c(60, 1, 1), c(4, 1, 4), c(4, 8, 6), c(60, 10, 1))) {
    slopes <- c(1, -1) * case[[2]]
    population <- pop_glm(c(-1, slopes), covariance = tilted)
    rule <- plain_lda_rule(sample_rows(population, case[[1]], seed = case[[3]]))
    sd <- sqrt(sum(rule[-1] * tilted %*% rule[-1]))
    along <- sum(slopes * tilted %*% rule[-1]) / sd
    across <- sqrt(sum(slopes * tilted %*% slopes) - along^2)
    density <- function(s, class) {
      logits <- outer(-1 + along * (s - rule[[1]]) / sd, across * z, "+")
      chance <- plogis(logits * (2 * class - 3)) %*% dnorm(z) * 0.02
      dnorm(s, rule[[1]], sd) * drop(chance)
    }
    found <- first_truths(
      population, learner_lda(), case[[1]], class_metrics, case[[3]]
    )
    expect_integrated(found, density, rule[[1]] + sd * c(-10, -2, 0, 2, 10))

    # The trapezoid rule at two steps, with its leading error cancelled.
    auc <- function(step) {
      s <- rule[[1]] + sd * seq(-8, 8, by = step)
      others <- density(s, 1)
      weighted.mean(cumsum(others) - others / 2, density(s, 2)) / sum(others)
    }
    expect_lt(abs(found[[8]] - (4 * auc(0.005) - auc(0.01)) / 3), 1e-7)
  }
})

test_that("a separated logistic fit has the truth of many fresh rows", {
  population <- pop_glm(c(0, 3, 1))
  sample <- sample_rows(population, 8, seed = 1)
  rows <- rbind(sample, sample_rows(population, 2e5, seed = 2))
  split <- est_splits(list(seq(9, nrow(rows))), rows = "test")
  metric <- c("error", "brier")
  expect_warning(
    fresh <- cv_estimate(
      y ~ ., rows, learner_logistic(), split, metric = metric
    ),
    "separat"
  )
  found <- first_truths(population, learner_logistic(), 8, metric, 1)
  expect_lt(max(abs(found - fresh$estimate)), 0.004)
})

test_that("a constant rule has the truth of the class shares", {
  population <- pop_gaussian(c(0, 1), prior = c(0.75, 0.25))
  found <- first_truths(
    population, learner_logistic(100), 8, class_metrics[-7], 1,
    sampling = "stratified"
  )
  entropy <- -0.75 * log(0.75) - 0.25 * log(0.25)
  expect_equal(
    found, c(0.25, 0.5, 3 / 16, entropy, 0.75, 0, 0.5), tolerance = 1e-7
  )
  slope <- first_truths(
    population, learner_logistic(100), 8, "calibration_slope", 1
  )
  expect_false(any(is.finite(slope)))
})

test_that("a linear rule's truth for numbers is that of many fresh rows", {
  population <- pop_glm(c(1, 1, -1), "gaussian", tilted, sigma = 0.5)
  rows <- sample_rows(population, 5e5, seed = 2)
  fitted <- predict(lm(y ~ ., sample_rows(population, 5, seed = 1)), rows)
  residual <- rows$y - fitted
  metric <- c(
    "squared_error", "absolute_error", "r_squared", "calibration_slope",
    "calibration_intercept"
  )
  expected <- c(
    mean(residual^2), mean(abs(residual)), 1 - mean(residual^2) / var(rows$y),
    cov(rows$y, fitted) / var(fitted), mean(residual)
  )
  found <- first_truths(population, learner_linear(), 5, metric, 1)
  expect_lt(max(abs(found - expected)), 0.005)
})

test_that("weighted fresh rows agree with the integral", {
  in_r <- learner_custom(
    function(x, y) plain_lda_rule(cbind(x, y = y)),
    function(rule, x) plogis(drop(cbind(1, as.matrix(x)) %*% rule)),
    type = "prob"
  )
  populations <- list(
    pop_gaussian(rbind(0, 1:2), list(tilted, diag(2)), c(0.6, 0.4)),
    pop_glm(c(-0.5, 1, 1), covariance = tilted)
  )
  for (population in populations) {
    run <- function(learner) {
      replicates(estimator_moments(
        population, learner, 40, est_apparent(), metric = "brier",
        reps = 100, keep = TRUE, seed = 1, threads = 1
      ))$true_error
    }
    gaps <- run(in_r) - run(learner_lda())
    expect_lt(abs(mean(gaps)) / sd(gaps) * 10, 4)
  }
})

test_that("a tuned learner has its winner's truth, linear or not", {
  candidates <- list(learner_lda(), learner_knn(5))
  kept <- replicates(estimator_moments(
    pop_gaussian(rbind(0, 1:2)), c(candidates, list(learner_tuned(candidates))),
    21, est_apparent(), reps = 30, keep = TRUE, seed = 1, threads = 2
  ))
  truths <- matrix(kept$true_error, ncol = 3)
  matches <- abs(truths[, 1:2] - truths[, 3]) < 1e-12
  expect_equal(rowSums(matches), rep(1, 30))
  expect_gt(min(colSums(matches)), 0)
})
