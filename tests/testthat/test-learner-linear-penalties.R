skip_if_not_installed("MASS")
skip_if_not_installed("glmnet")

penalised <- function(family, penalty, mixture) {
  learner <- if (family == "gaussian") learner_linear else learner_logistic
  learner(penalty, mixture)
}

expect_like_glmnet <- function(formula, data, family, penalties, tolerance) {
  for (mixture in c(0, 0.4, 1)) {
    for (penalty in penalties) {
      expect_like_peer(
        formula, data, penalised(family, penalty, mixture),
        function(formula) glmnet_peer(formula, family, penalty, mixture),
        tolerance, in_turn(data, 2)
      )
    }
  }
}

test_that("held-out predictions are glmnet's at a given penalty", {
  data <- births()[names(births()) != "bwt"]
  expect_like_glmnet(low ~ ., data, "binomial", c(0.05, 0.002), 1e-5)
  expect_like_glmnet(mpg ~ ., mtcars, "gaussian", c(1, 0.05), 1e-4)
  expect_like_glmnet(Species ~ ., iris, "multinomial", c(0.05, 0.002), 1e-5)
})

test_that("so they are with more columns than rows", {
  data <- wide_data(60, 300)
  expect_like_glmnet(y ~ ., data, "gaussian", 0.3, 1e-3)
  data$y <- factor(data$y > 0)
  expect_like_glmnet(y ~ ., data, "binomial", 0.05, 1e-4)
})

test_that("a wide ridge meets its closed form, however weak the penalty", {
  data <- wide_data(40, 300)
  root_mean_square <- function(x) sqrt(mean((x - mean(x))^2))
  for (penalty in c(1, 1e-3, 1e-8)) {
    ridge <- function(training, test) {
      x <- as.matrix(training[-301])
      scaled <- function(rows) {
        scale(rows[-301], colMeans(x), apply(x, 2, root_mean_square))
      }
      y <- training$y
      kernel <- tcrossprod(scaled(training)) +
        diag(length(y) * penalty / root_mean_square(y), length(y))
      slopes <- crossprod(scaled(training), solve(kernel, y - mean(y)))
      mean(y) + scaled(test) %*% slopes
    }
    expect_near(
      out_of_fold(y ~ ., data, learner_linear(penalty, 0), in_turn(data, 2)),
      out_of_fold_peer(data, ridge, in_turn(data, 2)), 1e-4
    )
  }
})

test_that("a huge penalty leaves the intercept, and a tiny one the plain fit", {
  for (mixture in 0:1) {
    expect_equal(
      out_of_fold(mpg ~ ., mtcars, learner_linear(1e300, mixture)),
      out_of_fold(mpg ~ 1, mtcars, learner_linear())
    )
    expect_near(
      out_of_fold(mpg ~ ., mtcars, learner_linear(1e-12, mixture)),
      out_of_fold(mpg ~ ., mtcars, learner_linear()), 1e-4
    )
  }
})

# With ten groups in training, the inner folds can only be those groups.
expect_like_cv_glmnet <- function(formula, data, family, mixture) {
  data$ward <- rep_len(1:11, nrow(data))
  test <- data$ward == 11
  x <- stats::model.matrix(formula, data)[, -1]
  y <- data[[all.vars(formula)[1]]]
  path <- glmnet::glmnet(x[!test, ], y[!test], family, alpha = mixture)$lambda
  tuned <- glmnet::cv.glmnet(
    x[!test, ], y[!test],
    family = family, alpha = mixture, lambda = path, foldid = data$ward[!test],
    thresh = 1e-11
  )
  expected <- stats::predict(tuned, x[test, ], "lambda.min", type = "response")
  found <- out_of_fold(
    formula, data, penalised(family, NULL, mixture), 2 - test,
    group = "ward"
  )
  found <- cbind(found)[test, if (family == "binomial") 2 else TRUE]
  expect_near(found, drop(expected), 1e-3)
}

test_that("a tuned penalty is cv.glmnet()'s on the same inner folds", {
  classes <- low ~ age + lwt + race + smoke + ptl + ht + ui + ftv
  wide <- wide_data(66, 100)
  for (mixture in c(0, 0.5, 1)) {
    expect_like_cv_glmnet(classes, births(), "binomial", mixture)
    expect_like_cv_glmnet(
      stats::update(classes, bwt ~ .), births(), "gaussian", mixture
    )
  }
  expect_like_cv_glmnet(race ~ age + lwt + smoke, births(), "multinomial", 1)
  expect_like_cv_glmnet(
    stats::reformulate(names(wide)[1:100], "y"), wide, "gaussian", 1
  )
})

# If copies were split, the least penalty would win by memorising the rows, and
# each resample would be fitted almost perfectly.
test_that("tuning gains nothing from a row's copies in a bootstrap sample", {
  noise <- wide_data(40, 120)
  noise$y <- gl(2, 1, 40)
  result <- cv_estimate(
    y ~ ., noise, learner_logistic(NULL), est_bootstrap("out_of_bag", 30),
    metric = "log_loss", seed = 1, threads = 1
  )
  expect_lt(result$estimate, 1.05)
})
