response_of <- function(y, ...) {
  encode_data(y ~ 1, data.frame(y = y), ...)$y
}

test_that("text, logicals and a few whole numbers are classes", {
  expect_identical(response_of(c("b", "a")), factor(c("b", "a")))
  expect_identical(response_of(c(TRUE, FALSE)), factor(c(TRUE, FALSE)))
  expect_identical(
    response_of(c(1e5, -0, 9, -1)),
    factor(c(4, 2, 3, 1), labels = c("-1", "0", "9", "100000"))
  )
  expect_identical(response_of(rep(1:20, 2)), factor(rep(1:20, 2)))
})

test_that("a factor keeps its declared levels", {
  y <- factor(c("b", "c"), levels = c("c", "unused", "b"))
  expect_identical(response_of(y), y)
  expect_identical(response_of(factor(y, levels(y), ordered = TRUE)), y)
})

test_that("rows with a missing or blank response are dropped and counted", {
  data <- data.frame(
    y = c("a", NA, "", "b", " \u00a0"), x = c("u", "v", "v", "w", "v")
  )
  for (y in list(data$y, factor(data$y), addNA(factor(data$y)))) {
    data$y <- y
    expect_message(
      encoded <- encode_data(y ~ x, data), "Dropped 3 rows where `y`",
      class = "cvmoments_message_dropped"
    )
    expect_identical(encoded$rows, c(1L, 4L))
    expect_identical(encoded$y, factor(c("a", "b")))
    expect_identical(encoded$x, data.frame(x = c("u", "w")))
    expect_identical(encoded$dataset$attributes$x$levels, 2L)
  }
  expect_message(response_of(c(0, NaN, 1)), "Dropped 1 row where")
})

test_that("a constant response is refused", {
  for (y in list(c("a", "a"), factor("a", c("a", "b")), TRUE, c(1, 1, NA))) {
    expect_data_error(response_of(y), "`y` must have at least two classes")
  }
  for (y in list(NA, NA_real_, c("", NA))) {
    expect_data_error(response_of(y), "missing or blank in every row")
  }
})

test_that("a training fold may hold one of the classes that are declared", {
  y <- factor("b", c("a", "b"))
  expect_identical(response_of(y, allow_constant = TRUE), y)
  for (y in list("b", factor("b"), factor(NA, c("a", "b")))) {
    expect_data_error(response_of(y, allow_constant = TRUE), "two classes")
  }
})

test_that("a continuous response is refused", {
  responses <- list(
    c(0.5, 1), c(0, Inf), 1:10, rep(1:21, 10), as.Date("2001-02-03") + 0:1,
    c(rep(0:1, 1000), 0.5)
  )
  for (y in responses) {
    expect_data_error(response_of(y), "`y`.*looks continuous.*factor")
  }
})
