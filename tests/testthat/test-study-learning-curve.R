test_that("a curve matches a hand calculation, exactly and by simulation", {
  population <- pop_table(as.array(c(0.7, 0.3)))
  wrong_vote <- pbinom(c(0, 1, 4), c(1, 3, 9), 0.7)
  expected <- 0.3 + 0.4 * wrong_vote
  run <- function(...) {
    learning_curve(population, learner_majority(), c(1, 3, 9), ...)
  }
  expect_equal(run()$mean_ge, expected)
  expect_identical(run()$se_mean_ge, c(0, 0, 0))
  expect_equal(run()$baseline, rep(0.3, 3))
  simulated <- run(method = "simulate", seed = 1)
  expect_identical(simulated$reps, rep(1000L, 3))
  expect_agrees(simulated, list(mean_ge = expected))
})

test_that("real rows are judged by the rows left out", {
  data <- data.frame(y = rep(c("a", "b"), c(3, 1)))
  curve <- learning_curve(
    pop_data(y ~ 1, data), learner_majority(), c(1, 3),
    reps = 5000, seed = 1
  )
  expect_agrees(curve, list(mean_ge = c(3 / 4 * 1 / 3 + 1 / 4, 1 / 4)))
  expect_equal(curve$baseline, c(0.25, 0.25))
  expect_argument_error(
    learning_curve(pop_data(y ~ 1, data), learner_majority(), 4), "leaves none"
  )
})

test_that("a misspelt argument is refused", {
  expect_argument_error(
    learning_curve(pop_table(Titanic), learner_knn(), 5, rep = 10), "`rep`"
  )
})
