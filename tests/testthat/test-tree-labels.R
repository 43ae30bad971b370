branches <- function(x) {
  tidy(id3(y ~ x, one_class_each(x)))$branch[-1]
}

one_class_each <- function(x) {
  data.frame(x = rep(x, 20), y = letters[seq_along(x)])
}

test_that("thresholds are written in the terms of their column", {
  grade <- ordered(c("low", "high"), c("low", "mid", "good", "high"))
  expect_equal(branches(grade), c("<= mid", "> mid"))
  expect_output(print(ifn(y ~ x, one_class_each(grade))), "x < high.*x >= high")
  expect_equal(branches(as.Date("2020-01-01") + c(0, 3))[[1]], "<= 2020-01-02")
  noon <- as.POSIXct("2020-01-01 12:00", tz = "Asia/Tokyo")
  expect_equal(branches(noon + c(0, 60))[[1]], "<= 2020-01-01 12:00:30")
  expect_equal(branches(as.difftime(1:2, units = "days"))[[1]], "<= 1.5 days")
  expect_equal(branches(c(12345678, 12345679))[[1]], "<= 12345678.5")
  expect_equal(branches(c(0, 2 / 3))[[1]], "<= 0.333333")
  expect_equal(branches(c(-Inf, 0))[[1]], "<= -Inf")
})

test_that("missing values and labels that would not show are told apart", {
  expect_equal(branches(c(1, 2, NA)), c("<= 1.5", "> 1.5", "is missing"))
  expect_equal(
    branches(c("", "NA", "a\nb", "c ", NA)),
    c("= \"\"", "= NA", "= a\\nb", "= \"c \"", "is missing")
  )
})

test_that("long text is shortened", {
  expect_equal(shorten(c("abcde", "abcdef", NA), 5), c("abcde", "abc..", NA))
})
