test_that("a learner that wraps id3() equals learner_id3() in every verb", {
  expect_identical(every_verb(wrapped_id3()), every_verb(learner_id3()))
})

test_that("they also agree with repeats, strata, one sample and tiny sizes", {
  run <- function(learner) {
    simulate <- function(verb, n, ...) {
      verb(
        pop_benchmark(3, 2), list(it = learner), n, ...,
        method = "simulate", reps = 4, seed = 2
      )
    }
    list(
      simulate(cv_moments, 7, c(2, Inf), repeats = 2, stratify = TRUE),
      simulate(holdout_moments, 20, c(0.2, 0.5), sampling = "fixed"),
      simulate(learning_curve, 1:2)
    )
  }
  expect_identical(run(wrapped_id3()), run(learner_id3()))
})

test_that("rpart and glm work in every verb, on every population", {
  skip_if_not_installed("rpart")
  logistic <- learner_custom(
    function(x, y) {
      design <- cbind(1, data.matrix(x))
      fit <- stats::glm(y == levels(y)[[2]] ~ 0 + design, stats::binomial)
      list(slopes = replace(coef(fit), is.na(coef(fit)), 0), labels = levels(y))
    },
    function(model, x) {
      model$labels[1 + (cbind(1, data.matrix(x)) %*% model$slopes > 0)]
    }
  )
  for (learner in list(wrapped_rpart(minsplit = 10), logistic)) {
    results <- quiet_learners(every_verb(learner))
    curve <- results[[3]]
    expect_identical(curve$population, names(study_populations()))
    # The benchmark's best rule errs on 13% of rows, and a guess on half.
    expect_lt(curve$mean_ge[[2]], 0.3)
    steady <- quiet_learners(
      cv_estimate(y ~ u + g, study_rows(), learner, est_cv(3, 5), seed = 1)
    )$estimate
    expect_lt(steady, 0.45)
    expect_true(all(results[[6]]$lower < steady & steady < results[[6]]$upper))
  }
})

test_that("R learners default to 200 replicates", {
  curve <- learning_curve(
    pop_benchmark(1, 2), list(first_class(), learner_id3()), 10,
    seed = 1
  )
  expect_identical(curve$reps, c(200L, 1000L))
})

test_that("a saved learner gives the same results", {
  file <- withr::local_tempfile()
  learner <- local(
    learner_custom(function(x, y) sample(y, 1), function(m, x) rep(m, nrow(x))),
    new.env(parent = asNamespace("cvmoments"))
  )
  saveRDS(learner, file)
  run <- function(learner) cv_error(Species ~ ., iris, learner, seed = 1)
  expect_identical(run(readRDS(file)), run(learner))
})

test_that("bad arguments are refused by name", {
  two <- function(a, b) NULL
  expect_argument_error(learner_custom("glm", two), "`fit` must be a function")
  expect_argument_error(learner_custom(two), "`predict` is missing")
  expect_argument_error(learner_custom(function(x) 1, two), "`fit`.*two arg")
  expect_argument_error(learner_custom(two, function(x) 1), "`predict`.*two")
  expect_argument_error(learner_custom(two, two, name = ""), "`name`")
})
