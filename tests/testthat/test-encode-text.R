test_that("labels are sorted and matched alike in any locale and encoding", {
  utf8 <- c("\u00e9", "z", "\u4e2d", "B", "a")
  undeclared <- utf8
  Encoding(undeclared) <- "unknown"
  latin1 <- replace(utf8, 1, iconv(utf8[[1]], "UTF-8", "latin1"))
  check <- function() {
    for (x in list(utf8, undeclared, latin1)) {
      expect_identical(attribute_of(x)$code, c(3L, 2L, 4L, 0L, 1L))
      expect_identical(new_attribute_of(x, utf8)$code, c(3L, 2L, 4L, 0L, 1L))
    }
    expect_identical(attribute_of(c(utf8, undeclared, latin1))$levels, 5L)
  }
  check()
  withr::with_locale(c(LC_CTYPE = "C", LC_COLLATE = "C"), check())
})

test_that("column names in any script work in the C locale", {
  withr::local_locale(c(LC_CTYPE = "C"))
  data <- new_frame(list(0:1, 1:2), 2)
  names(data) <- c("y", "\u4e2d")
  encoded <- expect_silent(encode_data(y ~ ., data))
  expect_identical(names(encoded$x), "\u4e2d")
  Encoding(names(data)) <- "unknown"
  expect_identical(encode_new_data(encoded$blueprint, data), encoded$dataset)
})

test_that("Latin-1 bytes that were read as UTF-8 still match", {
  skip_if_not(l10n_info()[["UTF-8"]])
  misread <- c(rawToChar(as.raw(c(0x63, 0xe9))), "d")
  expect_identical(new_attribute_of(misread, "c\u00e9")$code, 0L)
})

test_that("any space is blank", {
  expect_identical(
    is_blank(c("", " \t", "\u00a0", "\u3000", " a", "\u00e0")),
    rep(c(TRUE, FALSE), c(4, 2))
  )
})
