values_for <- function(blueprint, ...) {
  stored <- unserialize(serialize(blueprint, NULL))
  attribute <- encode_new_data(stored, data.frame(...))$attributes[[1]]
  attribute$value[attribute$code + 1]
}

small <- data.frame(y = c(0, 1, 0), x = c(1, 2, 3))

test_that("a call is a column of that name, at fitting and prediction", {
  encoded <- encode_data(y ~ log(x), small)
  expect_identical(as.list(encoded$x), list(`log(x)` = log(small$x)))
  expect_identical(values_for(encoded$blueprint, x = c(8, 4)), log(c(8, 4)))
})

test_that("local functions and constants are kept, and local data are not", {
  fit <- function(rows) {
    data <- data.frame(y = rep_len(0:1, rows), x = seq_len(rows) + 0.5)
    x <- data$x
    power <- 2
    shift <- 1
    raise <- function(x, times = power) {
      if (times == 0) 1 else x * raise(x, times - 1)
    }
    encode_data(y ~ raise(x + shift), data)$blueprint
  }
  expect_identical(values_for(fit(10), x = 2:3, shift = 100), c(9, 16))
  expect_length(serialize(fit(10000), NULL), length(serialize(fit(10), NULL)))
})

test_that("a global function is found at prediction", {
  rlang::local_bindings(halve = function(x) x / 2, .env = globalenv())
  formula <- stats::as.formula("y ~ halve(x)", globalenv())
  blueprint <- encode_data(formula, small)$blueprint
  expect_identical(values_for(blueprint, x = 9), 4.5)
})

test_that("scale() keeps its training centre and scale", {
  blueprint <- encode_data(y ~ scale(x), small)$blueprint
  expect_identical(values_for(blueprint, x = 5), 3)
})

test_that("a call sees a factor with its training levels", {
  small$x <- factor(c("low", "high", "low"), c("low", "high"))
  blueprint <- encode_data(y ~ as.integer(x), small)$blueprint
  expect_identical(
    values_for(blueprint, x = factor(c("high", "new", "low", NA))),
    c(2, 3, 1, NA)
  )
})

test_that("a term that depends on other rows fits, but does not predict", {
  other <- c(5, 6, 7)
  formulas <- list(
    y ~ cut(x, 2), y ~ I(x - mean(x)), y ~ rank(x), y ~ I(x > median(x)),
    y ~ I(x * other)
  )
  for (formula in formulas) {
    tree <- id3(formula, small)
    expect_data_error(predict(tree, small), "on other rows")
  }
  blueprint <- encode_data(y ~ cut(x, c(0, 2, 9)) + factor(x), small)$blueprint
  new <- encode_new_data(blueprint, data.frame(x = 3))
  expect_identical(unname(vapply(new$attributes, `[[`, 1L, "code")), 1:2)
})
