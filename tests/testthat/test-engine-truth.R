# How many rows each model is asked about in a call, as a learner sees it.
rows_asked <- function(verb, population, n, ...) {
  asked <- 0
  counter <- learner_custom(
    function(x, y) levels(y)[[1]],
    function(model, x) {
      asked <<- asked + nrow(x)
      rep(model, nrow(x))
    }
  )
  suppressWarnings(
    verb(population, counter, n, ..., reps = 2, seed = 1, threads = 1)
  )
  asked / 2
}

real_rows <- function(rows, group = NULL) {
  data <- data.frame(
    x = seq_len(rows), y = gl(2, 1, rows), id = ceiling(seq_len(rows) / 4)
  )
  pop_data(y ~ x, data, group = group)
}

test_that("a larger population is never judged by fewer rows", {
  sizes <- c(3000, 5100, 5101, 20000, 20001)
  asked <- function(rows) rows_asked(learning_curve, real_rows(rows), 100)
  expect_equal(vapply(sizes, asked, 1), pmin(sizes - 100, 5000))
})

test_that("a sample of groups is judged by as many rows as it has", {
  population <- real_rows(20000, "id")
  expect_equal(rows_asked(learning_curve, population, 10), 5000)
  expect_equal(rows_asked(learning_curve, population, 2000), 8000)
})

test_that("the folds' true errors at most double the work of cv_moments()", {
  asked <- function(...) rows_asked(cv_moments, real_rows(20000), 40, ...)
  expect_lt(asked(), 2 * asked(statistics = c("bias", "mse")))
})
