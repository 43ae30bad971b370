test_that("text that is nearly all numbers is refused, with the cause", {
  check <- function(x, pattern) expect_data_error(encode_one(x), pattern)
  check(c("1,5", "2,5"), "`x`.*\"1,5\".*`dec`")
  check(c("1", "2", rep("?", 30)), "`x`.*\"\\?\".*`na.strings`")
  check(c(1:30, "n/a"), "\"n/a\"")
  check(c(1:30, rep("<0.1", 10)), "\"<0.1\"")
  check(c(52000, 61000, "N.A."), "\"N.A.\"")
  check(c(rep(0:3, 5), "about 3"), "about 3")
  check(c("$1,200", "15%"), "15%")
  check(c("1.5", "2.5", "3.5"), "`x`.*as.numeric.*factor")
  check(as.character(18:60), "as.numeric")
  totalled <- data.frame(y = c("a", "b", "a", ""), x = c(1:3, "Total"))
  expect_data_error(suppressMessages(id3(y ~ x, totalled)), "`x`.*Total")
  expect_data_error(new_attribute_of(1:2, c("1", "?")), "`x`.*na.strings")
})

test_that("such text is refused inside a term, unless the term mends it", {
  data <- data.frame(y = 0:1, x = c("9", "10", "?", "11"), z = c("1,5", "2"))
  for (formula in c(y ~ log(x), y ~ I(x > 9), x > 9 ~ y, x ~ y)) {
    expect_data_error(pop_data(formula, data), "`x`.*na.strings")
  }
  expect_data_error(pop_data(y ~ as.numeric(z), data), "`z`.*`dec`")
  mended <- pop_data(y ~ as.numeric(sub(",", ".", z)), data)
  expect_identical(mended$x[[1]], c(1.5, 2, 1.5, 2))
  expect_identical(nlevels(pop_data(y ~ factor(x), data)$x[[1]]), 4L)
  model <- id3(y ~ I(x > 9), data.frame(y = 0:1, x = 9:10))
  expect_data_error(predict(model, data), "`x`.*must hold numbers")
})

test_that("a factor of numbers and stray values draws a warning", {
  for (x in list(factor(c("1.234,5", "2,5")), factor(c(1:30, "n/a")))) {
    expect_data_warning(encode_one(x), "`x`.*na.strings", "numeric_text")
  }
})

test_that("numbers that are meant as labels draw no complaint", {
  columns <- list(
    factor(rep(1:30, 2)), factor(c(rep(0:3, 10), "4 or more")), c("0", "1"),
    cut(1:20, 4), c("a", "b", "1"), c("?", "n/a"), ordered(c("0,5", "1,5")),
    c(rep(c("1", "2"), 30), "3+"), rep(as.character(1:12), 2), c("1", "2", ""),
    rep(as.character(10115:10145), 2), rep(c(sprintf("%05d", 1:30), "?"), 2),
    rep(c("18-24", "25-34", "65+"), 5), rep(c("SW1A 1AA", "1012 AB"), 5)
  )
  for (x in columns) {
    expect_silent(encode_one(x))
  }
  expect_silent(pop_data(y ~ 1, data.frame(y = c("1", "2", "3"))))
})

test_that("text labels that differ only in case are refused", {
  data <- data.frame(y = 0:1, g = c("Aa", "aa ", "aa", "b"))
  for (formula in c(y ~ g, g ~ y, y ~ I(g == "aa"), g %in% "aa" ~ y)) {
    expect_data_error(
      pop_data(formula, data), "`g`.*\"Aa\" and \"aa\".*tolower.*factor"
    )
  }
  merged <- expect_silent(pop_data(y ~ tolower(g), data))
  expect_identical(merged$x[[1]], c("aa", "aa", "aa", "b"))
  expect_data_warning(
    apart <- pop_data(y ~ factor(g), data), "alike", "similar_labels"
  )
  expect_identical(nlevels(apart$x[[1]]), 3L)
  expect_data_error(encode_one(c("\u00c9", "\u00e9")), "letter case")
  expect_silent(pop_data(y ~ x, data.frame(y = c("a", "b"), x = "A")))
})

test_that("a factor's levels that look alike are named and kept apart", {
  for (twin in c("A b", "a b ", "a  b", "a\u00a0b")) {
    expect_data_warning(
      encoded <- encode_one(factor(c("a b", twin))), "`x`", "similar_labels"
    )
    expect_identical(encoded$dataset$attributes$x$levels, 2L)
  }
  expect_silent(encode_one(factor(c("a b", "ab"))))
  expect_silent(encode_one(factor(c("a", "b"), c("a", "A", "b"))))
})

test_that("new labels that just miss the training ones are named", {
  for (x in list(c("a", "b"), ordered(c("a", "b")))) {
    expect_data_error(new_attribute_of(x, c("z", "B")), "`x`.*\"B\" and \"b\"")
    expect_data_warning(
      new_attribute_of(x, factor("B")), "\"B\" and \"b\"", "similar_labels"
    )
    expect_silent(new_attribute_of(x, c("z", "b")))
  }
})

test_that("text that is nearly all distinct is named", {
  expect_data_warning(encode_one(c(letters, "a")), "`x`", "identifier")
  expect_data_warning(encode_one(factor(letters)), "`x`", "identifier")
  expect_silent(encode_one(rep(letters, 2)))
  expect_silent(encode_one(letters[1:9]))
  expect_silent(encode_one(1:100))
})

test_that("one error names every column with the same trouble", {
  data <- data.frame(y = 0:1, u = c("{b}", "{B}"), v = NA_character_, w = "a")
  data$w[[2]] <- "A"
  expect_data_error(pop_data(y ~ ., data), "Columns `u` and `w` have")
})

test_that("new data in which no label matches draw a warning", {
  for (x in list(c("a", "b"), factor(c("a", "b")), ordered(c("a", "b")))) {
    expect_data_warning(new_attribute_of(x, c(1, NA)), "`x`", "unseen_labels")
    expect_silent(new_attribute_of(x, c("a", "new")))
    expect_silent(new_attribute_of(x, NA))
  }
})

test_that("a final full stop or full-width letters draw a warning", {
  for (twin in c("no.", "\uff4e\uff4f")) {
    expect_data_warning(encode_one(c("no", twin)), "`x`", "similar_labels")
  }
})
