quick_audit <- function(..., reps = 10, threads = 1) {
  suppressMessages(cv_audit(..., reps = reps, seed = 1, threads = threads))
}

study_of <- function(...) {
  real_study(read_inputs(..., NULL, NULL, NULL), NULL, 1, 1)
}

fit <- glm(case ~ spontaneous + induced, binomial, infert)
audit <- quick_audit(fit)

test_that("an audit holds the parts that the other verbs give", {
  expect_s3_class(audit, "cv_audit")
  expect_s3_class(audit$estimate, "cv_interval")
  expect_s3_class(audit$estimators, "estimator_moments")
  expect_s3_class(audit$coverage, "cv_coverage")
  expect_s3_class(audit$population, "cvmoments_population")
  expect_identical(audit$recommendation$metric, c("error", "auc", "brier"))
  direct <- cv_interval(
    case ~ spontaneous + induced, infert, learner_logistic(),
    metric = c("error", "auc", "brier"), splits = 100, seed = 1
  )
  expect_identical(audit$estimate$lower, direct$lower)
  share <- mean(infert$case)
  expect_equal(
    audit$estimate$baseline, c(share, 0.5, share * (1 - share)),
    tolerance = 0.01
  )
  apparent <- subset(tidy(audit, "estimators"), estimator == "apparent")
  expect_equal(apparent$observed[[3]], mean((infert$case - fitted(fit))^2))
})

test_that("a model, its formula and any threads give one audit", {
  withr::local_seed(3)
  state <- .Random.seed
  again <- quick_audit(
    case ~ spontaneous + induced, infert, learner_logistic(),
    threads = 2
  )
  expect_identical(again, audit)
  expect_identical(.Random.seed, state)
})

test_that("the advice is code that gives the value beside it", {
  summary <- tidy(audit)
  for (i in seq_len(nrow(summary))) {
    code <- audit$about$code[[summary$estimator[[i]]]]
    followed <- cv_estimate(
      case ~ spontaneous + induced, infert, learner_logistic(),
      eval(str2lang(code)),
      metric = summary$metric[[i]], seed = 1
    )
    expect_equal(followed$estimate, summary$observed[[i]])
  }
  expect_false(any(summary$estimator %in% c("apparent", "33% holdout")))
})

test_that("it prints on one screen, tidies and plots", {
  lines <- capture.output(print(audit))
  expect_lte(length(lines), 50)
  expect_lte(max(nchar(lines)), 80)
  expect_match(lines[[1]], "248 rows, 83 with case = 1")
  expect_match(audit$methods, sprintf("AUC %.3f", audit$estimate$estimate[[2]]))
  expect_identical(tidy(audit)$rmse, audit$recommendation$rmse)
  expect_identical(sum(tidy(audit, "estimators")$recommended), 3L)
  points <- ggplot2::layer_data(autoplot(audit), 2)
  expect_setequal(points$x, audit$estimators$rmse)
})

test_that("numbers, groups and no coverage are served", {
  chicks <- quick_audit(
    weight ~ Time + Diet, ChickWeight, learner_linear(),
    metric = c("r_squared", "calibration_slope"), group = "Chick",
    coverage = FALSE
  )
  expect_null(chicks$coverage)
  expect_identical(unique(chicks$estimators$n), 50L)
  expect_true("10-fold by row" %in% chicks$estimators$estimator)
  expect_false("10-fold by row" %in% chicks$recommendation$estimator)
  expect_output(print(chicks), "578 rows in 50 groups")
  expect_match(chicks$methods, "keeping each group whole")
})

test_that("the real rows correct a bias only where they clearly disagree", {
  moments <- data.frame(
    mean_estimate = 1, se_mean_estimate = 0, bias = 0, se_bias = 0, rmse = 4,
    se_rmse = 0
  )[c(1, 1), ]
  shifted <- shift_bias(moments, surprise = c(1.9, 4), variance = 1)
  expect_equal(shifted$bias, c(0, 3))
  expect_equal(shifted$rmse, c(4, 5))
  expect_equal(shifted$se_bias, c(0, 0.75))
})

test_that("few events, the baseline and separation draw cautions", {
  rare <- withr::with_seed(1, data.frame(x = rnorm(100), y = 1:100 <= 8))
  cautions <- quick_audit(y ~ x, rare, learner_logistic())$cautions
  expect_match(cautions, "only 8 rows have y = TRUE", all = FALSE)
  expect_match(cautions, "error rate.* not clearly better", all = FALSE)

  apart <- quick_audit(
    Species ~ Petal.Length, droplevels(iris[1:100, ]), learner_logistic(),
    metric = "error", coverage = FALSE
  )
  expect_match(apart$cautions, "^Separation", all = FALSE)
  expect_no_match(audit$cautions, "Few|Separation|Repeated|match")
})

test_that("dependent rows draw a caution, and independent ones none", {
  caution <- function(data, group = NULL) {
    real <- encode_data(y ~ X1 + X2 + X3 + X4, data, group = group)
    dependence_caution(list(real = real, data = data, group = group))
  }
  withr::local_seed(1)
  rows <- data.frame(matrix(rnorm(600), 150), y = rnorm(150), id = 1:150)
  copies <- rows[c(1:150, 1:150), ]
  twins <- copies
  twins[1:4] <- twins[1:4] + rnorm(1200, sd = 0.02)
  expect_null(caution(rows))
  expect_null(caution(round(rows)))
  expect_null(caution(transform(rows, site = gl(15, 10))))
  expect_match(caution(copies), "Repeated rows: 150 of 300")
  expect_null(caution(copies, group = "id"))
  expect_match(caution(twins), "group = \"id\"")
  expect_match(caution(twins[1:5]), "near twin")
})

test_that("a slow learner is announced, with ways to shorten the wait", {
  study <- study_of(case ~ age, infert, learner_lda())
  announce <- function(seconds) {
    announce_time(seconds, study, list(est_cv()), 200, 100)
  }
  expect_silent(announce(1e-5))
  expect_message(
    announce(0.1), "minutes.*coverage = FALSE.*reps = 50",
    class = "cvmoments_message_slow"
  )
})

test_that("the forecast of fits is near the number made", {
  skip_unless_full()
  fits <- 0
  counted <- learner_custom(
    function(x, y) {
      fits <<- fits + 1
      mean(y)
    },
    function(model, x) rep(model, nrow(x)),
    type = "numeric"
  )
  quick_audit(mpg ~ wt, mtcars, counted)
  study <- study_of(mpg ~ wt, mtcars, counted)
  forecast <- count_audit_fits(study, audit_estimators(NULL, study), 10, 5)
  expect_equal(forecast, fits, tolerance = 0.35)
})

test_that("bad arguments are refused by name", {
  refused <- function(pattern, ...) {
    expect_error(cv_audit(...), pattern, class = "cvmoments_error")
  }
  refused("formula")
  refused("learner", case ~ age, infert)
  refused("own learner", fit, infert, learner_lda())
  refused("reps", fit, reps = 3)
  refused("coverage", fit, coverage = NA)
  refused("one row", fit, estimator = est_cv(Inf))
  expect_error(tidy(audit, "other"), "what", class = "cvmoments_error")
})
