# The engine ranks numbers over a whole population and refits one workspace,
# while a model ranks its own rows and stores its thresholds.
expect_same_in_engine <- function(population, built_in, fit, n) {
  wrapped <- learner_custom(
    function(x, y) quietly(fit(y ~ ., data.frame(x, y, check.names = FALSE))),
    function(model, x) predict(model, x)
  )
  run <- function(learner) {
    replicates(holdout_moments(
      population, learner, n, 0.3,
      method = "simulate", reps = 20, keep = TRUE, seed = 1, threads = 1
    ))
  }
  from_c <- run(built_in)
  numbers <- vapply(from_c, is.numeric, logical(1))
  expect_equal(run(wrapped)[numbers], from_c[numbers])
}

expect_both_same_in_engine <- function(population, n) {
  expect_same_in_engine(population, learner_id3(), id3, n)
  expect_same_in_engine(
    population, learner_id3("normalized", 3),
    function(...) id3(..., "normalized", 3), n
  )
  expect_same_in_engine(
    population, learner_ifn(0.2), function(...) ifn(..., 0.2), n
  )
}

test_that("the engine's models predict as id3() and ifn() do", {
  withr::local_seed(1)
  data <- tie_prone_frame(400)
  data$real <- stats::rnorm(400) + as.integer(data$y)
  expect_both_same_in_engine(pop_data(y ~ ., data), 40)
  expect_both_same_in_engine(pop_table(Titanic), 60)
})

test_that("they do so on every type of column", {
  skip_unless_full()
  for (seed in 1:15) {
    data <- withr::with_seed(seed, awkward_frame(300))
    # Only a factor declares levels that a sample may lack.
    data[] <- lapply(data, function(x) if (is.character(x)) factor(x) else x)
    expect_both_same_in_engine(quietly(pop_data(y ~ ., data)), 30)
  }
})
