# Efron and Tibshirani's rule, for a metric where lower is better.
plain_632_plus <- function(apparent, out_of_bag, guessing) {
  capped <- min(out_of_bag, guessing)
  overfits <- out_of_bag > apparent && guessing > apparent
  rate <- if (overfits) (capped - apparent) / (guessing - apparent) else 0
  0.368 * apparent + 0.632 * out_of_bag +
    (capped - apparent) * 0.368 * 0.632 * rate / (1 - 0.368 * rate)
}

bootstraps <- function(times) {
  types <- c("out_of_bag", ".632", ".632+", "optimism")
  lapply(types, est_bootstrap, times = times)
}

test_that("the four bootstraps equal plain R on the same resamples", {
  data <- clinical_rows(80)
  log <- new.env()
  result <- cv_estimate(
    y ~ ., data, recording_glm(log), bootstraps(12),
    metric = c("brier", "auc"), seed = 1
  )
  expect_length(log$ages, 13)
  event <- data$y == "yes"
  drawn <- lapply(log$ages[-1], match, data$age)
  risk <- function(rows) {
    unname(predict(glm(y ~ ., binomial, data[rows, ]), data, type = "response"))
  }
  full <- risk(1:80)
  risks <- lapply(drawn, risk)
  four <- function(measure, out_of_bag, guessing, sign) {
    apparent <- measure(event, full)
    optimism <- mean(mapply(
      function(rows, p) measure(event[rows], p[rows]) - measure(event, p),
      drawn, risks
    ))
    c(
      out_of_bag, 0.368 * apparent + 0.632 * out_of_bag,
      sign * plain_632_plus(
        sign * apparent, sign * out_of_bag, sign * guessing
      ),
      apparent - optimism
    )
  }
  losses <- mapply(
    function(rows, p) replace((p - event)^2, rows, NA), drawn, risks
  )
  aucs <- mapply(
    function(rows, p) plain_auc(event[-rows], p[-rows]), drawn, risks
  )
  expect_equal(result$estimate, c(
    four(
      function(event, p) mean((p - event)^2),
      mean(rowMeans(losses, na.rm = TRUE), na.rm = TRUE),
      mean(outer(full, event, `-`)^2), 1
    ),
    four(plain_auc, mean(aucs), 0.5, -1)
  ))
})

test_that(".632+ knows the no-information value of every metric", {
  withr::local_seed(1)
  data <- data.frame(x = rnorm(40))
  data$y <- data$x + rexp(40)
  parts <- list(est_apparent(), est_bootstrap("out_of_bag"), est_bootstrap())
  agrees <- function(data, metric, guessing, sign = 1) {
    x <- cv_estimate(
      y ~ x, data, learner_knn(1), parts,
      metric = metric
    )$estimate
    expected <- sign * plain_632_plus(
      sign * x[[1]], sign * x[[2]], sign * guessing
    )
    expect_equal(x[[3]], expected)
  }
  # One neighbour predicts each training row's own response.
  gaps <- outer(data$y, data$y, `-`)
  agrees(data, "squared_error", mean(gaps^2))
  agrees(data, "absolute_error", mean(abs(gaps)))
  agrees(data, "r_squared", -1, sign = -1)
  own <- metric_custom(function(y, prediction) mean(abs(y - prediction)))
  agrees(data, own, mean(abs(gaps)))

  data$y <- cut(data$y, c(-Inf, 0, 2, Inf))
  differ <- mean(outer(data$y, data$y, `!=`))
  agrees(data, "error", differ)
  agrees(data, metric_cost(3 - 3 * diag(3)), 3 * differ)
  agrees(data, "balanced_error", 2 / 3)
})

test_that("optimism agrees with rms::validate()", {
  skip_unless_full()
  skip_if_not_installed("rms")
  data <- clinical_rows(120)
  withr::local_seed(1)
  model <- rms::lrm(y ~ age + dose + noise, data, x = TRUE, y = TRUE)
  theirs <- rms::validate(model, B = 600)[c("Dxy", "B", "Slope"), ]
  ours <- cv_estimate(
    y ~ ., data, learner_logistic(),
    list(est_apparent(), est_bootstrap("optimism", 600)),
    metric = c("auc", "brier", "calibration_slope"), seed = 1
  )
  as_auc <- function(x) unname(c((x[[1]] + 1) / 2, x[-1]))
  apparent <- ours$estimator == "apparent"
  expect_equal(
    ours$estimate[apparent], as_auc(theirs[, "index.orig"]),
    tolerance = 1e-3
  )
  miss <- ours$estimate[!apparent] - as_auc(theirs[, "index.corrected"])
  expect_lt(max(abs(miss) / ours$se_resampling[!apparent]), 4 * sqrt(2))
})

test_that(".632+ agrees with ipred where the model beats guessing", {
  skip_unless_full()
  skip_if_not_installed("ipred")
  skip_if_not_installed("MASS")
  data <- clinical_rows(60)
  withr::local_seed(1)
  theirs <- ipred::errorest(
    y ~ ., data,
    model = MASS::lda, estimator = "632plus",
    predict = function(object, newdata) predict(object, newdata)$class,
    est.para = ipred::control.errorest(nboot = 500)
  )$error
  ours <- cv_estimate(
    y ~ ., data, learner_lda(), est_bootstrap(times = 500),
    seed = 1
  )
  expect_lt(abs(ours$estimate - theirs), 4 * sqrt(2) * ours$se_resampling)
})

test_that("folds give the mean over splits, or the metric of the pool", {
  data <- clinical_rows()
  result <- cv_estimate(
    y ~ ., data, learner_logistic(),
    list(est_cv(4, 3), est_cv(4, 3, pool = TRUE), est_cv(4)),
    metric = "auc", seed = 1
  )
  held_out <- tidy(result[1, ], "predictions")
  auc <- function(rows) plain_auc(rows$truth == "yes", rows$prob_yes)
  by_fold <- sapply(split(held_out, held_out[c("fold", "repetition")]), auc)
  by_repeat <- colMeans(matrix(by_fold, 4))
  pooled <- sapply(split(held_out, held_out$repetition), auc)
  expect_equal(result$estimate, c(mean(by_fold), mean(pooled), by_repeat[[1]]))
  expect_equal(
    result$se_resampling, c(c(sd(by_repeat), sd(pooled)) / sqrt(3), NA)
  )
})

test_that("estimators share fits, and none depends on its neighbours", {
  data <- clinical_rows(60)
  estimators <- c(
    list(est_cv(3), est_cv(3, 2, pool = TRUE), est_holdout(), est_apparent()),
    bootstraps(5), list(est_bootstrap("out_of_bag", 3))
  )
  log <- new.env()
  cv_estimate(y ~ age, data, recording_glm(log), estimators)
  expect_length(log$ages, 6 + 1 + 1 + 5)

  run <- function(estimator) {
    result <- cv_estimate(y ~ ., data, learner_knn(4), estimator, seed = 2)
    c(result$estimate, result$baseline)
  }
  expect_equal(run(estimators), as.vector(t(sapply(estimators, run))))
})

test_that("se_resampling matches the spread over seeds", {
  data <- clinical_rows(60)
  estimators <- c(
    list(est_cv(5, 40), est_holdout(repeats = 30)), bootstraps(60)
  )
  runs <- lapply(1:60, function(seed) {
    cv_estimate(
      y ~ ., data, learner_lda(), estimators,
      metric = "brier", seed = seed
    )
  })
  spread <- apply(sapply(runs, `[[`, "estimate"), 1, sd)
  stated <- sqrt(rowMeans(sapply(runs, `[[`, "se_resampling")^2))
  expect_lt(max(abs(log(stated / spread))), log(1.35))
})

test_that("holdouts have their size, and strata their shares", {
  data <- clinical_rows(100)
  held_out <- tidy(
    cv_estimate(
      y ~ 1, data, learner_majority(), est_holdout(0.3, 400, TRUE),
      seed = 1
    ),
    "predictions"
  )
  counts <- table(held_out$repetition, held_out$truth)
  expect_true(all(rowSums(counts) == 30))
  expect_lt(max(abs(counts[, "yes"] - 0.3 * sum(data$y == "yes"))), 1)
  expect_gt(chisq.test(tabulate(held_out$row, 100))$p.value, 0.01)

  estimator <- est_cv(4, stratify = TRUE)
  held_out <- tidy(
    cv_estimate(age ~ 1, data, learner_linear(), estimator), "predictions"
  )
  quartile <- ceiling(rank(held_out$truth) / 25)
  expect_true(all(table(held_out$fold, quartile) %in% 6:7))
})

test_that("groups stay whole, unless by_group is FALSE", {
  withr::local_seed(1)
  patients <- data.frame(id = 1:60, x = rnorm(60), y = two_classes(0:1))
  data <- patients[sample(rep(1:60, rep(2:4, 20))), ]
  estimators <- list(
    est_cv(5, 4), est_cv(5, 4, TRUE), est_cv(Inf), est_holdout(repeats = 20),
    est_bootstrap("out_of_bag", 20), est_cv(10, by_group = FALSE)
  )
  result <- cv_estimate(y ~ ., data, learner_knn(1), estimators, group = "id")
  expect_true(all(result$estimate[1:5] > 0.3))
  expect_lt(result$estimate[[6]], 0.1)
  held_out <- tidy(result[1:5, ], "predictions")
  id <- data$id[held_out$row]
  split <- with(held_out, paste(estimator, repetition, fold))
  tested <- ave(id, paste(id, split), FUN = length)
  expect_identical(tested, tabulate(data$id)[id])

  first <- held_out[held_out$estimator == "4 x 5-fold", ]
  expect_equal(
    result$estimate_by_row[[1]], mean(first$truth != first$prediction)
  )
  expect_argument_error(
    cv_estimate(y ~ ., data, learner_knn(), est_cv(61), group = "id"),
    "60 groups.*61 folds"
  )
})

test_that("a fold with one class has a Brier score, and no AUC", {
  data <- clinical_rows(40)
  data <- data[order(data$y), ]
  folds <- c(rep(1, 5), rep_len(2:3, 35))
  result <- cv_estimate(
    y ~ age, data, learner_lda(), est_splits(folds),
    metric = c("brier", "auc"), seed = 1
  )
  by_fold <- split(tidy(result, "predictions"), folds)
  brier <- sapply(
    by_fold, function(x) mean((x$prob_yes - (x$truth == "yes"))^2)
  )
  auc <- sapply(
    by_fold[2:3], function(x) plain_auc(x$truth == "yes", x$prob_yes)
  )
  expect_equal(result$estimate, c(mean(brier), mean(auc)))
  expect_output(print(result), wrapped("33% for auc"))
})

test_that("a bootstrap sample may lack a class", {
  data <- data.frame(x = 1:12, y = two_classes(1:12 %in% c(3, 9) + 0))
  result <- suppressWarnings(cv_estimate(
    y ~ x, data, list(learner_logistic(), learner_naive_bayes()),
    bootstraps(100),
    metric = c("brier", "auc"), seed = 1
  ))
  expect_true(all(is.finite(result$estimate)))
  held_out <- tidy(result[1, ], "predictions")
  missed <- held_out[held_out$truth == "yes", ]
  untrained <- missed[vctrs::vec_duplicate_detect(missed$repetition), ]
  expect_gt(nrow(untrained), 0)
  expect_true(all(untrained$prob_yes == 0))
})

test_that("leave-one-out has no AUC, and pooling it draws a warning", {
  run <- function(...) {
    cv_estimate(
      y ~ ., clinical_rows(30), learner_lda(), est_cv(...),
      metric = "auc"
    )
  }
  expect_argument_error(run(Inf), "one row")
  expect_argument_error(run(30), "one row")
  expect_warning(pooled <-
    run(Inf, pool = TRUE), class = "cvmoments_warning_pooled")
  expect_identical(pooled$baseline, 0)
})

test_that("a user's estimator sees the sample, under the call's seed", {
  data <- clinical_rows(30)
  own <- est_custom(function(x, y) c(auc = mean(x$age), error = runif(1)))
  run <- function(seed, metric = c("error", "auc")) {
    cv_estimate(y ~ age, data, learner_lda(), own, metric = metric, seed = seed)
  }
  expect_identical(run(1), run(1))
  expect_false(run(1)$estimate[[1]] == run(2)$estimate[[1]])
  expect_equal(run(1)$estimate[[2]], mean(data$age))
  expect_error(
    run(1, "error"), "one number",
    class = "cvmoments_error_estimator"
  )
})

test_that("estimators are labelled in plain words, and check their arguments", {
  estimators <- list(
    est_cv(), est_cv(10, 10), est_cv(5, 2, TRUE, TRUE), est_cv(Inf),
    est_holdout(), est_bootstrap(), est_bootstrap("out_of_bag", 5),
    est_bootstrap("out_of_bag", 9), mine = est_apparent()
  )
  result <- cv_estimate(am ~ wt, mtcars, learner_knn(), estimators, seed = 1)
  expect_identical(result$estimator, c(
    "10-fold", "10 x 10-fold", "pooled stratified 2 x 5-fold", "leave-one-out",
    "33% holdout", ".632+", "out-of-bag (5 resamples)",
    "out-of-bag (9 resamples)", "mine"
  ))
  expect_output(print(est_cv(5)), "folds = 5")
  expect_argument_error(est_cv(1), "folds")
  expect_argument_error(est_holdout(1), "test_fraction")
  expect_argument_error(est_bootstrap("632"), "type")
  expect_argument_error(est_custom(function(x) 1), "two arguments")
  run <- function(estimator, ...) {
    cv_estimate(am ~ wt, mtcars, learner_lda(), estimator, ...)
  }
  expect_argument_error(run(10), "est_cv")
  expect_argument_error(run(est_cv(33)), "32 rows.*33 folds")
  expect_argument_error(
    run(est_bootstrap(), metric = "calibration_slope"), "optimism"
  )
  expect_error(
    cv_estimate(Species ~ ., iris, learner_lda(), est_cv(10, 1e6)),
    class = "cvmoments_error_limit"
  )
})

test_that("folds by row of drawn groups count rows, not groups", {
  data <- data.frame(y = gl(2, 1, 250), x = sin(1:250), g = rep(1:50, each = 5))
  run <- function(folds, ...) {
    estimator_moments(
      pop_data(y ~ x, data, group = "g"), learner_knn(1), 4,
      lapply(folds, est_cv, by_group = FALSE), ...,
      reps = 20, seed = 1
    )
  }
  found <- run(c(Inf, 20, 4))
  expect_equal(found$mean_estimate[[1]], found$mean_estimate[[2]])
  expect_equal(found$fits, c(NA, 20, 4))
  expect_true(is.finite(run(4, metric = "auc")$mean_estimate))
})
