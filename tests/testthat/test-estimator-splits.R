loop_error <- function(data, training, test) {
  one_split <- function(training, test) {
    model <- lm(mpg ~ wt, data[training, ])
    mean((data$mpg[test] - predict(model, data[test, ]))^2)
  }
  mean(mapply(one_split, training, test))
}

estimate_with <- function(splits, data = mtcars, ...) {
  cv_estimate(mpg ~ wt, data, learner_linear(), est_splits(splits), ...)
}

test_that("labels and lists of test rows equal a loop", {
  labels <- rep(c("b", "a", "c"), length.out = 32)
  tests <- split(1:32, labels)
  expected <- loop_error(mtcars, lapply(tests, `-`), tests)
  expect_equal(estimate_with(labels)$estimate, expected)
  expect_equal(estimate_with(tests)$estimate, expected)
  expect_identical(tidy(estimate_with(labels), "predictions")$fold, labels)

  overlapping <- list(1:10, 8:12, 30)
  expect_equal(
    estimate_with(overlapping)$estimate,
    loop_error(mtcars, lapply(overlapping, `-`), overlapping)
  )
})

test_that("any rsample object equals a loop", {
  skip_if_not_installed("rsample")
  withr::local_seed(1)
  rsets <- list(
    rsample::vfold_cv(mtcars, 4, 2), rsample::bootstraps(mtcars, 5),
    rsample::mc_cv(mtcars, times = 4), rsample::loo_cv(mtcars),
    rsample::rolling_origin(mtcars, 20, 3, FALSE)
  )
  for (rset in rsets) {
    rows <- function(part) lapply(rset$splits, as.integer, data = part)
    expect_equal(
      estimate_with(rset)$estimate,
      loop_error(mtcars, rows("analysis"), rows("assessment"))
    )
  }
  with_apparent <- rsample::bootstraps(mtcars, 3, apparent = TRUE)
  expect_identical(
    max(tidy(estimate_with(with_apparent), "predictions")$repetition), 3L
  )
})

test_that("rows without a response drop out of every split", {
  data <- transform(mtcars, mpg = replace(mpg, 1:3, NA))
  result <- suppressMessages(estimate_with(list(1:2, 3:9, 9:12), data))
  expect_equal(
    result$estimate, loop_error(data, list(-(3:9), -(9:12)), list(4:9, 9:12))
  )
})

test_that("a fold that is emptied in one repeat is skipped", {
  skip_if_not_installed("rsample")
  withr::local_seed(4)
  data <- data.frame(
    y = replace(rep(c("a", "b"), 15), 1:12, NA), x = rep(1:2, 15)
  )
  folds <- rsample::vfold_cv(data, 10, repeats = 3)
  result <- suppressMessages(cv_error(y ~ x, data, learner_id3(), folds))
  expect_identical(result$error, 0)
  expect_lt(nrow(tidy(result, "folds")), 30)
})

test_that("splits for other rows, or another order, are refused", {
  skip_if_not_installed("rsample")
  withr::local_seed(1)
  folds <- rsample::vfold_cv(mtcars, 4)
  expect_argument_error(
    estimate_with(folds, mtcars[order(mtcars$wt), ]), "order"
  )
  expect_argument_error(estimate_with(folds, mtcars[-1, ]), "32 rows")
  other <- mtcars[sample(32, replace = TRUE), ]
  expect_argument_error(estimate_with(folds, other), "other values")
  sorted <- transform(mtcars[32:1, ], wt = log(wt))
  expect_argument_error(estimate_with(folds, sorted), "other values")
  expect_argument_error(
    cv_error(am ~ wt, mtcars[32:1, ], learner_knn(), folds), "folds"
  )
  expect_argument_error(estimate_with(list(1:3, 40)), "row 40")
  expect_argument_error(estimate_with(rep(1, 32)), "two or more")
  expect_argument_error(est_splits(list(0:3)), "list of test rows")

  recoded <- transform(mtcars, am = factor(am), wt = 10 * wt, extra = 1)
  expect_equal(
    estimate_with(folds, recoded)$estimate, estimate_with(folds)$estimate
  )
})

test_that("splits that divide a group are refused", {
  for (splits in list(rep(1:2, 16), list(1:5))) {
    expect_argument_error(estimate_with(splits, group = "cyl"), "both sides")
  }
  expect_argument_error(
    cv_error(mpg ~ wt, mtcars, learner_linear(), rep(1:2, 16), group = "cyl"),
    "both sides"
  )
  expect_silent(estimate_with(mtcars$cyl, group = "cyl"))
})

test_that("training rows are never taken for test rows", {
  tests <- split(1:32, rep(1:4, 8))
  training <- lapply(tests, setdiff, x = 1:32)
  resample <- list(rep(1:8, 4))
  for (splits in list(training, training[1], resample)) {
    expect_argument_error(estimate_with(splits), "rows = \"training\"")
  }
  expect_argument_error(
    cv_error(mpg ~ wt, mtcars, learner_linear(), training), "training rows"
  )
  expect_argument_error(est_splits(rep(1:2, 16), rows = "test"), "`rows`")

  stated <- function(splits, rows) {
    estimator <- est_splits(splits, rows = rows)
    cv_estimate(mpg ~ wt, mtcars, learner_linear(), estimator)$estimate
  }
  by_hand <- function(rows) {
    fit <- lm(mpg ~ wt, mtcars[rows, ])
    mean((mtcars$mpg - predict(fit, mtcars))[-rows]^2)
  }
  expect_equal(stated(training, "training"), mean(sapply(training, by_hand)))
  expect_equal(stated(resample, "training"), by_hand(resample[[1]]))
  expect_equal(stated(training, "test"), mean(sapply(tests, by_hand)))
  expect_equal(
    estimate_with(list(1:20, 21:32))$estimate,
    mean(c(by_hand(21:32), by_hand(1:20)))
  )
})

test_that("an audit's own splits refer to the rows of the data frame", {
  data <- transform(mtcars, mpg = replace(mpg, 1, NA))
  audit <- function(splits, ...) {
    suppressMessages(cv_audit(
      mpg ~ wt, data, learner_linear(), est_splits(splits), ...,
      reps = 10, coverage = FALSE, seed = 1
    ))
  }
  for (splits in list(rep(1:4, 8), list(1:8, 25:32))) {
    expect_equal(
      audit(splits)$observed$estimate,
      suppressMessages(estimate_with(splits, data))$estimate
    )
  }
  expect_argument_error(audit(rep(1:4, 8)[-(1:2)]), "32 rows")
  expect_identical(
    audit(rep(1:4, 8)[-1])$observed, audit(rep(1:4, 8))$observed
  )
  data$id <- rep(1:16, each = 2)
  grouped <- audit(data$id %% 4, group = "id")
  expect_equal(
    grouped$estimate$estimate,
    suppressMessages(estimate_with(data$id %% 4, data, group = "id"))$estimate
  )
})
