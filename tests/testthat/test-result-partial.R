# Names the first training class, until its fits run out.
tiring_learner <- function(fits, give_up = function() stop("tired")) {
  learner_custom(
    function(x, y) {
      fits <<- fits - 1
      if (fits < 0) give_up() else y[[1]]
    },
    function(model, x) rep(model, nrow(x)),
    name = "tiring"
  )
}

even_table <- function() pop_benchmark(2, 2, "medium")

test_that("a failure in the last replicate keeps all the others", {
  run <- function(fits, ...) {
    holdout_moments(even_table(), tiring_learner(fits), 40, 0.5, ...)
  }
  error <- expect_error(run(99, reps = 100), class = "cvmoments_error_learner")
  expect_match(conditionMessage(error), paste("seed =", error$seed))
  expect_match(conditionMessage(error), "partial_result")
  partial <- partial_result()
  whole <- run(Inf, reps = 99, seed = error$seed)
  expect_identical(plain_frame(partial), plain_frame(whole))
  expect_output(print(partial), "stopped early")
})

test_that("an interrupt keeps the finished cases and replicates", {
  learners <- function(...) list(learner_knn(), tiring_learner(...))
  run <- function(learners, reps) {
    estimator_moments(
      even_table(), learners, 30, est_cv(2),
      reps = reps, seed = 1
    )
  }
  expect_message(
    stopped <- tryCatch(
      run(learners(3 * 400, rlang::interrupt), 500),
      interrupt = function(interrupt) TRUE
    ),
    class = "cvmoments_message_partial"
  )
  expect_true(stopped)
  partial <- partial_result()
  expect_identical(partial$reps[[1]], 500L)
  expect_true(partial$reps[[2]] %in% 2:400)
  expect_identical(
    plain_frame(partial[2, ]),
    plain_frame(run(learners(Inf), partial$reps[[2]])[2, ])
  )
})

test_that("every simulating verb leaves a partial result", {
  verbs <- list(
    function(learner) cv_moments(even_table(), learner, 30, 2, reps = 50),
    function(learner) {
      learning_curve(even_table(), learner, c(30, 40), reps = 50)
    }
  )
  for (verb in verbs) {
    expect_error(verb(tiring_learner(30)), "tired")
    expect_true(partial_result()$reps %in% c(10, 30))
  }
})

test_that("one data set keeps its finished repeats", {
  data <- study_rows()
  expect_error(
    cv_error(y ~ u, data, tiring_learner(14), 4, repeats = 5, seed = 1)
  )
  expect_identical(
    tidy(partial_result(), "folds"),
    tidy(
      cv_error(y ~ u, data, tiring_learner(Inf), 4, repeats = 3, seed = 1),
      "folds"
    )
  )

  run <- function(fits, times) {
    estimators <- list(est_cv(3), est_bootstrap(".632", times), est_holdout())
    cv_estimate(y ~ u, data, tiring_learner(fits), estimators, seed = 1)
  }
  expect_error(run(1 + 3 + 12, 20), "tired")
  partial <- partial_result()
  expect_identical(partial$estimator, c("3-fold", ".632 (first 12 of 20)"))
  expect_identical(
    plain_frame(partial)[4:6], plain_frame(run(Inf, 12)[1:2, ])[4:6]
  )
})

test_that("a call that finished nothing says so", {
  error <- expect_error(learning_curve(even_table(), tiring_learner(0), 30))
  expect_false(grepl("partial_result", conditionMessage(error)))
  expect_argument_error(partial_result(), "finished nothing")
})

interrupted <- function(code) {
  suppressMessages(tryCatch(code, interrupt = ignore))
  partial_result()
}

test_that("intervals keep those that had finished, and the splits so far", {
  run <- function(fits, ...) {
    learner <- tiring_learner(fits, rlang::interrupt)
    cv_interval(
      y ~ u, study_rows(), learner, c("wald", "corrected_t"), ...,
      seed = 1
    )
  }
  whole <- run(Inf)
  expect_identical(plain_frame(interrupted(run(10))), plain_frame(whole[1, ]))

  compare <- function(fits, splits) {
    cv_compare(
      y ~ u, study_rows(), tiring_learner(fits), learner_knn(),
      splits = splits, seed = 1
    )
  }
  expect_error(compare(30, 100), "tired")
  expect_equal(plain_frame(partial_result()), plain_frame(compare(Inf, 30)))
})

test_that("a matched interval keeps its estimate", {
  run <- function(fits) {
    learner <- tiring_learner(fits, rlang::interrupt)
    cv_interval(y ~ u, study_rows(), learner, seed = 1)
  }
  partial <- interrupted(run(100))
  expect_identical(partial$estimate, run(Inf)$estimate)
  expect_identical(partial$lower, NA_real_)
  expect_output(print(partial), "stopped early")
})

test_that("a search keeps the sizes that it had tried", {
  run <- function(fits) {
    learner <- tiring_learner(fits, rlang::interrupt)
    sample_size(
      even_table(), learner,
      target = 0.45, max_n = 160, reps = 100, seed = 1
    )
  }
  expect_no_warning(partial <- interrupted(run(150)))
  tried <- tidy(partial, "curve")
  whole <- tidy(suppressWarnings(run(Inf)), "curve")
  expect_lt(nrow(tried), nrow(whole))
  expect_identical(tried$value, whole$value[match(tried$n, whole$n)])
  expect_output(print(partial), "not over")
})

test_that("an older call's result never passes for an interrupted one's", {
  expect_error(learning_curve(even_table(), tiring_learner(30), 30), "tired")
  expect_s3_class(partial_result(), "learning_curve")
  halt <- function(x) rlang::interrupt()
  expect_argument_error(
    interrupted(cv_interval(y ~ halt(u), study_rows(), learner_knn())),
    "finished nothing"
  )
})
