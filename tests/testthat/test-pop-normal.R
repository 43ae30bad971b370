tilted <- matrix(c(2, 0.8, 0.8, 1), 2)

test_that("rows have the stated distribution", {
  means <- rbind(a = c(0, 1), b = c(3, -1))
  population <- pop_gaussian(means, list(tilted, NULL), c(b = 0.7, a = 0.3))
  rows <- sample_rows(population, 1e5, seed = 1)
  expect_named(rows, c("x1", "x2", "y"))
  expect_equal(mean(rows$y == "a"), 0.3, tolerance = 0.02)
  by_class <- lapply(split(rows[1:2], rows$y), as.matrix)
  expect_lt(max(abs(t(sapply(by_class, colMeans)) - means)), 0.04)
  expect_lt(
    max(abs(cov(by_class$a) - tilted), abs(cov(by_class$b) - diag(2))), 0.07
  )
  expect_gt(ks.test(by_class$b[, 1], "pnorm", 3)$p.value, 1e-3)

  rows <- sample_rows(
    pop_glm(c(-1, 1, -0.5), covariance = tilted), 3e4, seed = 1
  )
  expect_lt(max(abs(coef(glm(y ~ ., binomial, rows)) - c(-1, 1, -0.5))), 0.07)
  fit <- lm(
    y ~ ., sample_rows(pop_glm(c(5, 2), "gaussian", sigma = 3), 3e4, seed = 1)
  )
  expect_lt(max(abs(c(coef(fit), sigma(fit)) - c(5, 2, 3))), 0.07)
})

test_that("Bayes errors are those of the best rule", {
  expect_equal(bayes_error(pop_gaussian(c(0, 2))), pnorm(-1))
  expect_equal(bayes_error(pop_gaussian(c(1, 1), prior = c(0.2, 0.8))), 0.2)
  lower <- function(x) pmin(0.2 * dnorm(x, 0, 2), 0.8 * dnorm(x, 3, 2))
  expect_equal(
    bayes_error(pop_gaussian(c(0, 3), 4, c(0.2, 0.8))),
    integrate(lower, -30, 30, rel.tol = 1e-10)$value, tolerance = 1e-7
  )
  logits <- -1 + sqrt(2 + 1.6 + 1) * qnorm(ppoints(1e5))
  expect_equal(
    bayes_error(pop_glm(c(-1, 1, 1), covariance = tilted)),
    mean(plogis(-abs(logits))), tolerance = 1e-6
  )
  expect_equal(bayes_error(pop_glm(c(0, 1), "gaussian", sigma = 3)), 9)
  expect_argument_error(bayes_error(pop_gaussian(1:3)), "two classes")
})

test_that("bad arguments are refused by name", {
  means <- rbind(0, c(1, 0))
  expect_argument_error(pop_gaussian(rbind(1:2)), "two or more classes")
  expect_argument_error(pop_gaussian("a"), "`means`")
  expect_argument_error(pop_gaussian(c(0, NA)), "missing")
  expect_argument_error(pop_gaussian(means, diag(3)), "2 by 2")
  expect_argument_error(
    pop_gaussian(means, matrix(1, 2, 2)), "positive definite"
  )
  expect_argument_error(pop_gaussian(means, rbind(1:2, 0:1)), "symmetric")
  expect_argument_error(pop_gaussian(means, list(diag(2))), "list of 2")
  expect_argument_error(
    pop_gaussian(means, list(diag(2), -diag(2))), "covariance\\[\\[2\\]\\]"
  )
  expect_argument_error(pop_gaussian(means, prior = 1), "one probability")
  expect_argument_error(pop_gaussian(means, prior = c(1, 0)), "above 0")
  expect_argument_error(pop_gaussian(means, prior = c(0.5, 0.6)), "add up")
  expect_argument_error(pop_glm(1), "at least one slope")
  expect_argument_error(pop_glm(1:3, covariance = 1), "2 by 2")
  expect_argument_error(
    pop_glm(1:3, covariance = rbind(1:2, 2:1)), "positive definite"
  )
  expect_argument_error(pop_glm(1:2, "poisson"), "`family`")
  expect_argument_error(pop_glm(1:2, sigma = 2), "applies only")
  expect_argument_error(pop_glm(1:2, "gaussian", sigma = 0), "`sigma`")
})

test_that("least squares has its known true and apparent errors", {
  population <- pop_glm(c(1, 2, 0), "gaussian", tilted, sigma = 2)
  result <- estimator_moments(
    population, learner_linear(), 20, est_apparent(),
    reps = 4000, seed = 1, threads = 1
  )
  expect_near_in_errors(result, "mean_truth", 4 * 21 * 18 / (20 * 16))
  expect_near_in_errors(result, "mean_estimate", 4 * 17 / 20)
})

test_that("the sample mean has its known moments, with the noise taken out", {
  result <- estimator_moments(
    pop_glm(c(3, 0), "gaussian", sigma = 2), learner_knn(20), 20, est_cv(5),
    reps = 1500, seed = 1, threads = 1
  )
  expect_near_in_errors(result, "mean_estimate", 4 * (1 + 5 / 80))
  expect_near_in_errors(result, "sd_estimate", sqrt(32 * (15 + 625 / 64) / 400))
  expect_near_in_errors(result, "mean_truth", 4 * 21 / 20)
  expect_near_in_errors(result, "sd_truth", 4 * sqrt(2) / 20)
})

test_that("LDA in one dimension has its known mean error", {
  result <- estimator_moments(
    pop_gaussian(c(0, 1)), learner_lda(), 10, est_apparent(),
    sampling = "stratified", reps = 5000, seed = 1, threads = 1
  )
  u <- sqrt(5 / 2)
  w <- 1 / (2 * sqrt(1 + 1 / 10))
  expect_near_in_errors(
    result, "mean_truth", pnorm(u) * pnorm(-w) + pnorm(-u) * pnorm(w)
  )
})

test_that("one neighbour on noise has its known estimates", {
  types <- lapply(
    c("out_of_bag", ".632", "optimism"), est_bootstrap, times = 20
  )
  result <- estimator_moments(
    pop_gaussian(matrix(0, 2, 2)), learner_knn(1), 20,
    c(types, list(est_apparent())), reps = 400, seed = 1, threads = 1
  )
  expect_near_in_errors(
    result[1:3, ], "mean_estimate", c(0.5, 0.316, 0.95^20 / 2)
  )
  expect_equal(result$mean_estimate[[4]], 0)
  expect_equal(result$mean_truth, rep(0.5, 4))
})

test_that("a learner written in R sees the rows that C drew", {
  in_r <- learner_custom(
    function(x, y) lm(y ~ ., cbind(x, y = y)), predict, type = "numeric"
  )
  result <- estimator_moments(
    pop_glm(c(1, 2, 0), "gaussian"), list(in_r, learner_linear()), 15,
    est_cv(3),
    reps = 20, seed = 1, threads = 1
  )
  expect_equal(result$mean_estimate[[1]], result$mean_estimate[[2]])
  expect_equal(result$mean_truth[[1]], result$mean_truth[[2]], tolerance = 0.04)

  seen <- list()
  spy <- est_custom(function(x, y) length(seen <<- c(seen, list(cbind(x, y)))))
  population <- pop_gaussian(rbind(0, 1:2))
  estimator_moments(
    population, learner_knn(1), 5, spy, reps = 2, seed = 3, threads = 1
  )
  expect_identical(seen[[1]], sample_rows(population, 5, seed = 3))
})

test_that("results depend on neither threads, statistics nor saving", {
  population <- pop_gaussian(rbind(0, 1:2, 2:1), list(tilted, NULL, NULL))
  learners <- c(
    all_learners(), list(learner_lda(), learner_cart(), learner_forest(3))
  )
  run <- function(population, threads, ...) {
    as.data.frame(cv_moments(
      population, learners, 15, 3, ..., reps = 8, seed = 1, threads = threads
    ))
  }
  full <- run(population, 1)
  expect_identical(run(unserialize(serialize(population, NULL)), 2), full)
  for (statistic in c("mean_ce", "mean_ge", "cov_fold_ge")) {
    expect_equal(
      run(population, 1, statistics = statistic)[[statistic]], full[[statistic]]
    )
  }
})

test_that("test rows are shared by neither replicates nor folds", {
  run <- function(verb, ...) {
    verb(
      pop_gaussian(c(0, 1), prior = c(0.8, 0.2)), learner_majority(), 100, ...,
      reps = 400, keep = TRUE, seed = 1, threads = 1
    )
  }
  folds <- run(cv_moments, 2)
  noise <- var(replicates(folds)$true_error)
  expect_gt(noise, 1e-5)
  expect_lt(max(abs(folds$cov_fold_ge), folds$var_ge), noise / 3)
  fixed <- run(holdout_moments, 0.5, sampling = "fixed")
  expect_gt(var(replicates(fixed)$true_error), noise / 2)
})

test_that("the other verbs take normal populations", {
  population <- pop_glm(c(-1, 2))
  curve <- learning_curve(
    population, learner_lda(), 2000, reps = 10, seed = 1, threads = 1
  )
  expect_equal(curve$mean_ge, bayes_error(population), tolerance = 0.005)
  expect_equal(
    curve$baseline, mean(plogis(-1 + 2 * qnorm(ppoints(1e5)))), tolerance = 1e-5
  )
  coverage <- cv_coverage(
    population, learner_lda(), 200, "wald", reps = 200, seed = 1, threads = 1
  )
  expect_gt(coverage$coverage, 0.88)
})

test_that("every learner finds the signal in every kind of drawn row", {
  generator <- function(population) {
    pop_generator(y ~ ., function(n) sample_rows(population, n))
  }
  expect_learning <- function(populations, learners, most) {
    found <- estimator_moments(
      populations, c(learners, list(learner_cart(), learner_forest(5))), 100,
      est_cv(3),
      reps = 2, seed = 1, threads = 1
    )
    expect_lt(max(found$mean_estimate, found$mean_truth), most)
  }
  # With no predictors, the error would be 0.5 and the squared error 10.
  classes <- pop_gaussian(c(0, 2))
  expect_learning(
    list(classes, pop_glm(c(0, 3)), generator(classes)),
    c(all_learners()[-1], list(learner_logistic(), learner_lda())), 0.35
  )
  numbers <- pop_glm(c(0, 3), "gaussian")
  expect_learning(
    list(numbers, generator(numbers)), list(learner_linear(), learner_knn()), 4
  )
})

test_that("an interrupt stops a study of new points", {
  stopped <- function(learner, threads) {
    on.exit(setTimeLimit())
    setTimeLimit(elapsed = 0.2, transient = TRUE)
    learning_curve(
      pop_glm(rep(1, 50)), learner, 1e5, reps = 1e4, threads = threads
    )
  }
  expect_error(stopped(learner_lda(), 1), "time limit")
  expect_error(stopped(learner_knn(), 2), "time limit")
})
