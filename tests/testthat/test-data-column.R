test_that("a factor keeps its declared levels, in their order", {
  x <- factor(c("b", NA, "c"), levels = c("c", "unused", "b"))
  expect_identical(attribute_of(x), list(levels = 3L, code = c(2L, 3L, 0L)))
  expect_identical(encode_one(x)$blueprint$columns$x$labels, levels(x))
})

test_that("a logical has both levels, whichever occur", {
  expect_identical(attribute_of(c(TRUE, NA)), list(levels = 2L, code = 1:2))
})

test_that("numbers are ranked exactly, with infinities as extremes", {
  above <- 1 + .Machine$double.eps
  expect_identical(
    attribute_of(c(above, Inf, NaN, 1, -Inf, 0, -0, 1e308)),
    list(
      levels = 6L, code = c(3L, 5L, 6L, 2L, 0L, 1L, 1L, 4L),
      value = c(-Inf, 0, 1, above, 1e308, Inf)
    )
  )
})

test_that("integers, dates, times and ordered factors are ordered", {
  counts <- c(3L, 1L, NA, 3L)
  time <- as.POSIXct(counts, origin = "1970-01-01", tz = "UTC")
  columns <- list(
    counts, as.Date(counts, origin = "1970-01-01"), time, as.POSIXlt(time),
    as.difftime(counts, units = "days"), I(counts), cbind(counts),
    factor(counts, 1:4, c("low", "mid", "high", "top"), ordered = TRUE)
  )
  for (x in columns) {
    expect_identical(
      attribute_of(x),
      c(
        list(levels = 2L, code = c(1L, 0L, 2L, 1L), value = c(1, 3)),
        ordinal = if (is.ordered(x)) TRUE
      )
    )
  }
  expect_identical(encode_one(time)$blueprint$columns$x$tzone, "UTC")
  expect_identical(encode_one(time)$x$x, time)
})

test_that("wholly missing and constant columns keep their rows", {
  expect_identical(
    attribute_of(c(NA_real_, NA)),
    list(levels = 0L, code = c(0L, 0L), value = double())
  )
  expect_identical(
    attribute_of(c(NA_character_, NA)), list(levels = 0L, code = c(0L, 0L))
  )
  expect_identical(
    attribute_of(c(7, 7)), list(levels = 1L, code = c(0L, 0L), value = 7)
  )
})

test_that("new labels are matched by name, then unseen, then missing", {
  training <- factor(c("b", "a"), levels = c("b", "a", "c"))
  new <- c("c", NA, "z", "b")
  expected <- list(levels = 4L, code = c(2L, 4L, 3L, 0L))
  expect_identical(new_attribute_of(training, new), expected)
  expect_identical(new_attribute_of(training, factor(new)), expected)
  expect_identical(new_attribute_of(training, addNA(factor(new))), expected)
})

test_that("numbers and logicals match the labels that spell them", {
  expect_identical(
    new_attribute_of(factor(c(1L, 100000L)), c(1e5, 1, 2, NaN))$code,
    c(1L, 0L, 2L, 3L)
  )
  expect_identical(new_attribute_of(c(TRUE, FALSE), "TRUE")$code, 1L)
})

test_that("new ordered values are ranked on the training scale", {
  size <- factor(c("S", "L"), c("S", "M", "L"), ordered = TRUE)
  expect_identical(
    new_attribute_of(size, ordered(c("L", "M", "XL"))),
    list(levels = 2L, code = c(1L, 0L, 2L), value = c(2, 3))
  )
  days <- as.difftime(1:2, units = "days")
  hours <- as.difftime(c(36, 12), units = "hours")
  expect_identical(new_attribute_of(days, hours)$value, c(0.5, 1.5))
  expect_identical(new_attribute_of(1:2, NA)$code, 0L)
})

test_that("a new column of another kind is refused", {
  expect_data_error(new_attribute_of(1:2, "1"), "`x`.*must hold numbers")
  expect_data_error(new_attribute_of(1:2, factor(5)), "must hold numbers")
  expect_data_error(new_attribute_of(Sys.Date() + 1:2, Sys.time()), "dates")
})

test_that("a level from addNA() is a level, in training and in new data", {
  x <- addNA(factor(c("u", NA, "v")))
  expect_identical(attribute_of(x), list(levels = 3L, code = c(0L, 2L, 1L)))
  expect_identical(levels(encode_one(x)$x$x), c("u", "v", "<NA>"))
  for (new in list(x, c("u", NA, "v"))) {
    expect_identical(new_attribute_of(x, new)$code, c(0L, 2L, 1L))
  }
  expect_identical(attribute_of(addNA(factor(c("<NA>", NA))))$code, 0:1)
  expect_identical(attribute_of(addNA(factor(1:2)))$levels, 2L)
  expect_identical(attribute_of(addNA(ordered(c(1, NA))))$levels, 1L)
})
