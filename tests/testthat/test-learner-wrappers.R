nested_learner <- function() {
  sizes <- lapply(1:2, learner_screened, learner = learner_forest(3))
  inner <- learner_tuned(sizes, est_bootstrap(times = 3))
  learner_screened(learner_tuned(list(inner, learner_lda()), est_cv(2)), 3)
}

test_that("wrappers are labelled and print what they do", {
  neighbours <- lapply(1:3, learner_knn)
  expect_equal(capture.output(learner_tuned(neighbours)), c(
    "Learner tuned(knn, candidates = 3)",
    "Each fit chooses a candidate by the 5-fold estimate of the call's metric.",
    "Candidates: knn(k = 1), knn(k = 2), knn(k = 3)."
  ))
  expect_equal(capture.output(learner_screened(learner_lda(), 20)), c(
    "Learner screened(lda, keep = 20)",
    "Each fit gives lda the 20 predictors most clearly related to the response."
  ))
  mixed <- list(a = learner_lda(), b = learner_screened(learner_knn(), 1))
  tuned <- learner_tuned(mixed, est_cv(), "auc")
  expect_equal(tuned$label, paste(
    "tuned(lda or screened knn, candidates = 2,",
    "estimator = 10-fold, metric = auc)"
  ))
  expect_output(print(tuned), "Candidates: a, b.")
})

test_that("bad arguments are named", {
  refused <- function(code, text) {
    expect_error(code, text, fixed = TRUE, class = "cvmoments_error_argument")
  }
  refused(learner_tuned(), "`candidates`")
  refused(learner_tuned(list()), "`candidates`")
  refused(learner_tuned(learner_lda()), "a list of learners")
  refused(learner_tuned(list(learner_lda(), 3)), "`candidates[[2]]`")
  refused(learner_tuned(list(learner_lda()), 5), "`estimator`")
  refused(
    learner_tuned(list(learner_lda()), metric = c("auc", "error")), "`metric`"
  )
  refused(learner_screened("lda", 2), "`learner`")
  refused(learner_screened(learner_lda()), "`keep`")
  refused(learner_screened(learner_lda(), 0), "`keep`")
  refused(est_tuning(NA), "`correct`")
})

test_that("the data must suit the learners inside", {
  screened <- learner_screened(learner_tuned(list(learner_lda())), 1)
  expect_error(cv_estimate(mpg ~ wt, mtcars, screened), "predicts classes")
  data <- data.frame(y = gl(2, 10), x = c(Inf, 1:19))
  expect_error(
    cv_estimate(y ~ x, data, screened),
    class = "cvmoments_error_data"
  )
})

test_that("a saved wrapper still works, and an altered one is refused", {
  learner <- nested_learner()
  run <- function(learner) estimates_of(Species ~ ., iris, learner, est_cv(2))
  expect_identical(run(unserialize(serialize(learner, NULL))), run(learner))

  altered <- rep(list(learner), 6)
  altered[[1]]$inner <- NULL
  altered[[2]]$inner <- list(learner_lda(), learner_lda())
  altered[[3]]$inner[[1]]$inner[[2]] <- "lda"
  altered[[4]]$inner[[1]]$inner[[2]]$kind <- "unknown"
  altered[[5]]$inner[[1]]$settings$estimator$settings$folds <- 1
  altered[[6]] <- structure(
    c(learner_lda(), learner["inner"]),
    class = class(learner)
  )
  for (learner in altered) {
    expect_error(run(learner), class = "cvmoments_error_altered")
  }
})

test_that("wrappers work in every verb, with one result on any threads", {
  learner <- nested_learner()
  tuned <- learner$inner[[1]]
  flowers <- iris[seq(1, 150, by = 3), ]
  population <- pop_benchmark(4, 2)
  estimators <- list(est_tuning(), est_tuning(TRUE), est_bootstrap(times = 2))
  calls <- list(
    list(
      cv_estimate, Species ~ ., flowers, tuned, estimators,
      metric = "auc"
    ),
    list(cv_error, Species ~ ., flowers, learner, 3),
    list(cv_interval, Species ~ ., flowers, learner),
    list(cv_compare, Species ~ ., flowers, learner_knn(), learner),
    list(cv_moments, population, learner, 20, 2, reps = 10),
    list(holdout_moments, population, learner, 20, reps = 10),
    list(learning_curve, population, learner, 20, reps = 10),
    list(cv_coverage, population, learner, 20, interval = "wald", reps = 10),
    list(estimator_moments, population, tuned, 20, estimators, reps = 10)
  )
  for (call in calls) {
    run <- function(threads) {
      suppressWarnings(
        do.call(call[[1]], c(call[-1], seed = 1, threads = threads))
      )
    }
    result <- run(1)
    expect_gt(nrow(result), 0)
    expect_identical(run(2), result)
  }
})

test_that("workers give the same result, and find what the user's code needs", {
  skip_if_not_installed("future")
  skip_on_cran()
  learner <- local_globals({
    my_cut <- 0.2
    my_power <- 2
    rule <- learner_custom(
      function(x, y) rnorm(1), function(model, x) (x[[1]] > my_cut) + model,
      type = "numeric"
    )
    loss <- metric_custom(
      function(y, prediction) mean((y - prediction)^my_power)
    )
    learner_tuned(list(learner_screened(rule, 1), learner_knn()), metric = loss)
  })
  data <- transform(noise_data(20, 3), y = X2)
  run <- function() {
    estimates_of(y ~ ., data, learner, list(est_cv(4), est_tuning(TRUE)))
  }
  alone <- run()
  before <- future::plan(future::multisession, workers = 2)
  withr::defer(future::plan(before))
  expect_identical(run(), alone)
})

test_that("an error in a wrapped learner names it", {
  failing <- learner_custom(
    function(x, y) stop("no"), function(model, x) 1, "mine"
  )
  learner <- learner_tuned(list(learner_lda(), learner_screened(failing, 1)))
  expect_error(
    cv_error(Species ~ ., iris, learner), "mine",
    class = "cvmoments_error_learner"
  )
})

test_that("work stops when R asks it to, inside one fit", {
  data <- noise_data(200, 20)
  sizes <- lapply(1:3, learner_screened, learner = learner_knn())
  learner <- learner_screened(learner_tuned(sizes, est_cv(10, 1e6)), 10)
  stopped <- function(threads) {
    withr::defer(setTimeLimit())
    setTimeLimit(elapsed = 0.3, transient = TRUE)
    cv_error(y ~ ., data, learner, threads = threads)
  }
  expect_error(stopped(1), "time limit")
  expect_error(stopped(2), "time limit")
})
