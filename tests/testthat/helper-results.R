# A small result of every verb.
example_results <- function() {
  table <- pop_table(Titanic)
  learners <- list(learner_naive_bayes(), learner_id3())
  intervals <- c("wald", "corrected_t")
  list(
    cv_moments = cv_moments(table, learners, 12, c(3, Inf),
      method = "simulate", reps = 60, keep = TRUE, seed = 1
    ),
    holdout_moments = holdout_moments(table, learners, 12, c(0.25, 0.5),
      method = "simulate", reps = 60, seed = 1
    ),
    learning_curve = learning_curve(table, learners, c(2, 6), seed = 1),
    cv_error = cv_error(Species ~ ., iris[1:30 * 5, ], learners, 3, seed = 1),
    cv_interval = cv_interval(Species ~ ., iris, learners, intervals, seed = 1),
    cv_compare = cv_compare(
      Species ~ ., iris, learners, learner_majority(),
      seed = 1
    ),
    cv_coverage = cv_coverage(table, learners, 12, intervals,
      reps = 20, seed = 1
    )
  )
}

# Draws on a null device, where the warnings and errors of a real one show.
expect_draws <- function(object, ...) {
  grDevices::pdf(NULL)
  on.exit(grDevices::dev.off())
  testthat::expect_silent(drawn <- plot(object, ...))
  testthat::expect_s3_class(drawn, "ggplot")
}

# A result's columns, without its class or details.
columns_of <- function(x) {
  unclass(x)[names(x)]
}
