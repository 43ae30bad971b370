test_that("the default folds are those of cv_error()", {
  for (stratify in c(FALSE, TRUE)) {
    learners <- list(learner_knn(4), learner_random_tree())
    estimates <- cv_estimate(
      Species ~ ., iris, learners, est_cv(7, 3, stratify),
      seed = 1
    )
    errors <- cv_error(
      Species ~ ., iris, learners, 7,
      repeats = 3, stratify = stratify, seed = 1
    )
    expect_equal(estimates$estimate, errors$error)
    shared <- c("learner", "repetition", "fold", "row", "truth", "prediction")
    expect_identical(
      tidy(estimates, "predictions")[shared],
      tidy(errors, "predictions")[shared]
    )
  }
})

test_that("the baseline is the estimate with no predictors", {
  estimators <- list(
    est_cv(5, 2), est_holdout(), est_bootstrap(times = 20), est_apparent()
  )
  for (case in list(
    list(mpg ~ wt, learner_linear(), c("squared_error", "r_squared")),
    list(am ~ qsec, learner_lda(), c("brier", "auc"))
  )) {
    run <- function(formula) {
      cv_estimate(
        formula, mtcars, case[[2]], estimators,
        metric = case[[3]], seed = 1
      )
    }
    expect_equal(
      run(case[[1]])$baseline, run(update(case[[1]], . ~ 1))$estimate
    )
  }
})

test_that("held-out predictions name their rows and classes", {
  data <- transform(clinical_rows(40), y = replace(y, 2, NA))
  learners <- list(learner_logistic(), first_class())
  result <- suppressMessages(cv_estimate(y ~ age, data, learners, est_cv(Inf)))
  held_out <- tidy(result, "predictions")
  expect_identical(held_out$row, rep(c(1L, 3:40), 2))
  expect_identical(held_out$truth, data$y[held_out$row])
  model <- glm(y ~ age, binomial, data[-3, ])
  expected <- unname(predict(model, data[3, ], type = "response"))
  expect_equal(held_out$prob_yes[[2]], expected, tolerance = 1e-6)
  expect_named(
    tidy(
      suppressMessages(cv_estimate(y ~ age, data, first_class())), "predictions"
    ),
    c(
      "learner", "estimator", "repetition", "fold", "row", "truth", "prediction"
    )
  )
})

test_that("threads do not change a result", {
  run <- function(threads) {
    cv_estimate(
      y ~ ., clinical_rows(80), list(learner_logistic(), learner_forest(5)),
      list(est_cv(5, 3, pool = TRUE), est_holdout(), est_bootstrap(times = 9)),
      metric = c("error", "auc"), seed = 1, threads = threads
    )
  }
  expect_identical(columns_of(run(1)), columns_of(run(2)))
  expect_identical(tidy(run(1), "predictions"), tidy(run(2), "predictions"))
})

test_that("estimates print, plot, bind and save", {
  run <- function(learner) {
    cv_estimate(
      y ~ ., clinical_rows(), learner, est_cv(5, 2),
      metric = c("auc", "brier")
    )
  }
  both <- rbind(run(learner_lda()), run(learner_cart()))
  expect_identical(nrow(tidy(both, "predictions")), 800L)
  expect_output(print(both), "auc +2 x 5-fold +0\\.\\d{3} +0\\.500")
  expect_draws(both)
  expect_identical(levels(autoplot(both)$data$metric), c("AUC", "Brier score"))
  other <- cv_estimate(y ~ ., clinical_rows(), learner_lda(), est_cv(5, 2))
  mixed <- rbind(both, other)
  expect_identical(tidy(mixed[5, ], "predictions"), tidy(other, "predictions"))
  expect_argument_error(tidy(mixed, "predictions"), "several")
  expect_identical(unserialize(serialize(both, NULL)), both)
})

test_that("predictions of numbers and of classes bind as text", {
  bound <- rbind(
    cv_estimate(mpg ~ wt, mtcars, learner_linear(), seed = 1),
    cv_estimate(Species ~ ., iris, learner_lda(), seed = 1)
  )
  expect_identical(
    tidy(bound, "predictions")$truth,
    c(as.character(mtcars$mpg), as.character(iris$Species))
  )
})

test_that("cautions follow what was done, whatever its label", {
  logistic <- cv_estimate(
    case ~ spontaneous + age, infert, learner_logistic(),
    list(a = est_cv(pool = FALSE), b = est_cv(), c = est_apparent()),
    metric = list(m = "calibration_slope"), seed = 1
  )
  expect_match(printed(logistic[1, ]), "this small")
  expect_match(printed(logistic[2, ]), "Pooling")
  expect_no_match(printed(logistic[3, ]), "this small|Pooling")
  linear <- cv_estimate(
    mpg ~ wt, mtcars, learner_linear(),
    list(a = est_cv(5, pool = FALSE), b = est_cv(5)),
    metric = "r_squared", seed = 1
  )
  expect_match(printed(linear[1, ]), "this small")
  expect_no_match(printed(linear[2, ]), "this small")
})

test_that("a missing estimate is given its own reason", {
  run <- function(...) cv_estimate(am ~ 1, mtcars, learner_lda(), ...)
  expect_warning(
    run(est_custom(function(x, y) NA)), "its function",
    class = "cvmoments_warning_undefined"
  )
  expect_warning(
    run(est_cv(pool = FALSE), metric = "calibration_slope"),
    "stratified test sets"
  )
})
