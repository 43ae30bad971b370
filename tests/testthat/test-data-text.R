test_that("labels are sorted and matched alike in any locale and encoding", {
  utf8 <- c("\u00e9", "z", "\u4e2d", "B", "a")
  latin1 <- replace(utf8, 1, iconv(utf8[[1]], "UTF-8", "latin1"))
  check <- function() {
    for (x in list(utf8, latin1)) {
      expect_identical(attribute_of(x)$code, c(3L, 2L, 4L, 0L, 1L))
      expect_identical(new_attribute_of(x, utf8)$code, c(3L, 2L, 4L, 0L, 1L))
    }
    expect_identical(attribute_of(c(utf8, latin1))$levels, 5L)
  }
  check()
  withr::with_locale(c(LC_CTYPE = "C", LC_COLLATE = "C"), check())
})

test_that("column names in any script work in the C locale", {
  withr::local_locale(c(LC_CTYPE = "C"))
  data <- vctrs::new_data_frame(list(0:1, 1:2))
  names(data) <- c("y", "\u4e2d")
  encoded <- expect_silent(encode_data(y ~ ., data))
  expect_identical(names(encoded$x), "\u4e2d")
  expect_identical(encode_new_data(encoded$blueprint, data), encoded$dataset)
})

test_that("text that is not valid in its encoding is refused", {
  skip_if_not(l10n_info()[["UTF-8"]])
  misread <- c(rawToChar(as.raw(c(0x63, 0xe9))), "d")
  marked <- `Encoding<-`(misread, "UTF-8")
  for (x in list(misread, marked, factor(misread, misread))) {
    data <- data.frame(y = 0:1, x = x)
    refused <- function(code) expect_data_error(code, "`x`.*c<e9>.*fileEnc")
    for (formula in c(y ~ x, x ~ y, y ~ toupper(x))) {
      refused(id3(formula, data))
    }
    refused(pop_data(y ~ 1, data, group = "x"))
    refused(predict(id3(y ~ x, data.frame(y = 0:1, x = c("c", "d"))), data))
    expect_silent(id3(y ~ . - x, data))
  }
  names(data)[[2]] <- misread[[1]]
  expect_data_error(id3(y ~ ., data), "c<e9>.*fileEncoding")
})

test_that("the spellings of a label are one label, wherever it is read", {
  clean <- data.frame(y = c("no", "yes"), g = c("a b", "caf\u00e9"))
  clean <- clean[c(1, 2, 1, 2, 1, 2), ]
  messy <- clean
  messy[3:6, ] <- list(
    c(" no", "yes\t", "no", "yes\u00a0"),
    c("a  b", "cafe\u0301", "a\u00a0b ", " caf\u00e9")
  )
  formulas <- c(
    y ~ g, y ~ factor(g), y ~ nchar(g), y == "yes" ~ I(g == "a b")
  )
  for (formula in formulas) {
    expect_identical(
      expect_silent(encode_data(formula, messy)), encode_data(formula, clean)
    )
    model <- id3(formula, clean)
    expect_identical(
      expect_silent(predict(model, messy)), predict(model, clean)
    )
  }
})

test_that("labels with one spelling each stay as they are written", {
  data <- data.frame(y = c(" no", " yes"), g = c(" a", " b"))
  formulas <- c(y ~ g, y ~ I(g == " a"), y ~ I(g == "a"), y ~ substr(g, 2, 2))
  for (formula in formulas) {
    expect_identical(as.character(predict(id3(formula, data), data)), data$y)
  }
  expect_identical(
    predict(id3(y ~ g, data), data.frame(g = c("b", "a "))),
    factor(c(" yes", " no"))
  )
  mixed <- data.frame(y = c(0, 1, 0), g = c(" a", "b", "a"))
  expect_identical(encode_data(y ~ I(g == " a"), mixed)$x[[1]], mixed$y == 0)
})

test_that("a padded NA is missing, and a bare one is a label", {
  for (as in c(identity, factor)) {
    missing <- as(c("a", NA, "b"))
    padded <- as(c("a", " NA", "b"))
    expect_identical(attribute_of(padded), attribute_of(missing))
    expect_identical(
      new_attribute_of(missing, as("NA ")), new_attribute_of(missing, NA)
    )
  }
  expect_identical(attribute_of(c("EU", "NA", " Na l"))$levels, 3L)
  expect_identical(encode_one(c(" 1", " NA", " 2"))$x$x, c(1L, NA, 2L))
  expect_identical(new_attribute_of(1:2, c(" 5", " NA"))$value, 5)
})

test_that("any space is blank", {
  y <- c("", " \t", "\u00a0", "\u3000", " a", "\u00e0")
  data <- data.frame(y, x = 1:6)
  expect_message(population <- pop_data(y ~ x, data), "Dropped 4 rows")
  expect_setequal(sample_rows(population, 2)$x, 5:6)
})
