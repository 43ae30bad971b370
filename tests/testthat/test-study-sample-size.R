coin <- pop_table(as.array(c(0.6, 0.4)))
linear <- pop_glm(c(0, 1, 1), "gaussian")

# Least squares with two normal predictors and a noise variance of 1.
linear_error <- function(n) (n + 1) * (n - 2) / (n * (n - 4))

test_that("an exact curve gives the smallest size exactly", {
  n <- 1:301
  wrong_vote <- pbinom((n - 1) %/% 2, n, 0.6) + dbinom(n %/% 2, n, 0.6) *
    (n %% 2 == 0) / 2
  for (target in c(0.47, 0.41, 0.401)) {
    x <- sample_size(coin, learner_majority(), target = target)
    smallest <- which(0.4 + 0.2 * wrong_vote <= target)[[1]]
    expect_equal(c(x$n, x$lower, x$upper), rep(smallest, 3))
  }
  expect_named(
    x, c("population", "learner", "metric", "n", "lower", "upper", "target")
  )
  expect_output(print(x), "no\\s+predictors")
})

test_that("the limits cover the true size, and are not much too wide", {
  found <- withr::with_seed(1, replicate(100, {
    measure <- function(n) {
      value <- 10 / n + rnorm(1, sd = 0.001)
      list2DF(list(
        n = n, value = value, lower = value - 0.00196, upper = value + 0.00196,
        reps = 100
      ))
    }
    curve <- search_sizes(measure, c(1, 2e4), c(-Inf, 0.02))
    unlist(crossing_sizes(curve, c(-Inf, 0.02)))
  }))
  expect_gte(mean(found["lower", ] <= 500 & found["upper", ] >= 500), 0.93)
  expect_lt(mean(found["upper", ] - found["lower", ]), 6 * sd(found["n", ]))
})

test_that("least squares needs the size that its closed form gives", {
  x <- sample_size(
    linear, learner_linear(),
    metric = c("squared_error", "r_squared"),
    target = c(linear_error(50), 1 - linear_error(30) / 3), seed = 1
  )
  expect_equal(x$n, c(50, 30), tolerance = 0.05)
  expect_draws(x)
  expect_draws(x[2, ])
  expect_identical(unique(tidy(x[2, ], "curve")$metric), "r_squared")
})

test_that("a margin needs the size that the binomial gives", {
  x <- sample_size(
    pop_table(as.array(c(0.8, 0.2))), learner_majority(),
    margin = 0.03, seed = 1
  )
  expect_equal(x$n, 1.96^2 * 0.16 / 0.03^2, tolerance = 0.12)
  expect_output(print(x), "10-fold\\s+estimate\\s+is\\s+within\\s+0.03")
  expect_draws(x)
})

test_that("the noise of the rows that judge a model is not counted as a miss", {
  population <- pop_gaussian(rbind(0, 1e-9), prior = c(0.8, 0.2))
  case <- study_cases(population, learner_majority(), 1000, 2)[[1]]
  misses <- (function() {
    simulated_misses(case, est_apparent(), 1000, new_run(1, 1, 1))
  })()
  expect_equal(sqrt(mean(misses^2)) / sqrt(0.16 / 1000), 1, tolerance = 0.1)
})

test_that("a goal that no size meets is reported with its reason", {
  unmet <- function(reason, ...) {
    expect_warning(
      x <- sample_size(..., reps = 100, seed = 1),
      gsub(" ", "\\\\s+", reason),
      class = "cvmoments_warning_unreachable"
    )
    expect_identical(c(x$n, x$upper), c(NA, Inf))
    expect_draws(x)
    x
  }
  bayes <- unmet("better than 0.4", coin, learner_majority(), target = 0.3)
  expect_identical(bayes$lower, Inf)
  unmet("than 0.24", coin, learner_majority(), metric = "brier", target = 0.2)
  unmet("than 0.5", coin, learner_majority(), metric = "auc", target = 0.6)
  cars <- pop_data(mpg ~ wt, mtcars)
  unmet("too few rows", cars, learner_linear(), target = 1)
  near <- unmet("leaves it open", cars, learner_linear(), target = 9.2)
  expect_lte(near$lower, 28)
  capped <- unmet("max_n", linear, learner_linear(), target = 1.01, max_n = 50)
  expect_identical(max(tidy(capped, "curve")$n), 50)
})

test_that("a goal is checked", {
  run <- function(...) sample_size(coin, learner_majority(), ...)
  expect_argument_error(run(), "either")
  expect_argument_error(run(target = 0.1, margin = 0.1), "either")
  expect_argument_error(run(margin = 0), "`margin`")
  expect_argument_error(run(target = c(0.1, 0.2)), "`target`")
  expect_argument_error(run(metric = "calibration_slope", target = 1), "ideal")
  expect_argument_error(
    run(metric = "auc", margin = 0.1, estimator = est_cv(Inf)), "one row"
  )
})

# Plain R, with 4,000 samples and true slopes by quadrature, gives a mean slope
# of 0.9077 (standard error 0.0016) at 535 rows. Its shortfall goes as 1 / n.
test_that("the size for a calibration slope of 0.9 agrees with plain R", {
  skip_unless_release()
  x <- sample_size(
    pop_glm(c(-2.0745, rep(0.5567, 10))), learner_logistic(),
    metric = "calibration_slope", target = 0.9, seed = 1
  )
  expect_equal(x$n, 535 * (1 - 0.9077) / (1 - 0.9), tolerance = 0.07)
})
