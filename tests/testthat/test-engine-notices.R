test_that("notices are summed over ranges, and reported once for a learner", {
  verb <- function() {
    note <- problem_collector(environment())
    for (separated in c(1, 1200)) {
      log <- new.env()
      counts <- c(separated_fit = separated, floored_probability = 0)
      log_notices(counts, list(list(label = "a{b}")), log)
      note(log$problems)
    }
  }
  expect_length(capture_warnings(verb()), 1)
  expect_warning(
    verb(), "a[{]b[}].*1,201 fits",
    class = "cvmoments_warning_separated_fit"
  )
  expect_warning(
    warn_of_notice("floored_probability", c("a", "b"), 1),
    "\"a\" or \"b\".*1\\s+prediction[.]",
    class = "cvmoments_warning_floored_probability"
  )
})

test_that("the log loss counts the probabilities that it floors", {
  data <- study_rows()
  wrong <- sum((data$u > 0) != (data$y == "yes"))
  sure <- learner_custom(
    function(x, y) NULL, function(model, x) as.double(x$u > 0), "sure", "prob"
  )
  expect_warning(
    cv_estimate(y ~ u, data, sure, metric = "log_loss", seed = 1),
    sprintf("sure.*in %d\\s+predictions", wrong),
    class = "cvmoments_warning_floored_probability"
  )
})

test_that("every verb says when it scores probabilities of 0 or 1", {
  data <- study_rows()
  population <- pop_glm(c(0, 1))
  knn <- learner_knn(3)
  verbs <- list(
    function(...) cv_estimate(y ~ u, data, knn, ...),
    function(...) cv_interval(y ~ u, data, knn, splits = 10, ...),
    function(...) cv_compare(y ~ u, data, knn, learner_lda(), splits = 10, ...),
    function(...) cv_coverage(population, knn, 40, "auto", reps = 2, ...),
    function(...) estimator_moments(population, knn, 40, reps = 2, ...),
    function(...) learning_curve(population, knn, 40, reps = 2, ...)
  )
  for (verb in verbs) {
    expect_warning(
      verb(metric = "calibration_intercept", seed = 1),
      class = "cvmoments_warning_floored_logit"
    )
    expect_warning(
      verb(metric = "log_loss", seed = 1),
      class = "cvmoments_warning_floored_probability"
    )
  }
  expect_silent(
    cv_interval(y ~ u, data, learner_lda(), metric = "calibration_slope")
  )
})
