visits <- data.frame(
  y = c("a", NA, "b", "a", "b"), x = 1:5, id = c("q", NA, "p", "q", "r")
)

encode_visits <- function(formula, data = visits, group = "id") {
  suppressMessages(pop_data(formula, data, group = group))
}

test_that("groups are codes by kept row, and no predictor", {
  for (id in list(visits$id, factor(visits$id), c(9, NA, 1.5, 9, 0))) {
    visits$id <- id
    for (formula in c(y ~ ., y ~ . - id, y ~ x)) {
      encoded <- encode_visits(formula, visits)
      expect_named(encoded$x, "x")
      expect_identical(encoded$dataset$group, c(0L, 1L, 0L, 2L))
    }
  }
  expect_null(encode_visits(y ~ x, group = NULL)$dataset$group)
})

test_that("the formula may not use the group", {
  for (formula in c(y ~ x + id, y ~ nchar(id), id ~ x)) {
    expect_error(
      encode_visits(formula), "`id` is the `group`",
      class = "cvmoments_error_argument"
    )
  }
})

test_that("a group must be a column with no missing values", {
  expect_data_error(encode_visits(y ~ x, group = "ID"), "no column `ID`")
  expect_error(encode_visits(y ~ x, group = 3), "`group` must be")
  visits$id[c(1, 3)] <- c(NA, "")
  expect_data_error(encode_visits(y ~ x, visits), "`id` is missing.*2 rows")
})

test_that("a group that is spelt in two ways is one group, or is refused", {
  for (again in c(" q", "q\u00a0", "q\u200b")) {
    visits$id[[4]] <- again
    encoded <- expect_silent(encode_visits(y ~ x, visits))
    expect_identical(encoded$dataset$group, c(0L, 1L, 0L, 2L))
  }
  visits$id[[4]] <- "Q"
  expect_data_error(encode_visits(y ~ x, visits), "`id`.*tolower.*factor")
  expect_data_warning(
    encoded <- encode_visits(y ~ x, transform(visits, id = factor(id))),
    "`id`", "similar_labels"
  )
  expect_identical(encoded$dataset$group, 0:3)
  visits$id[[4]] <- " NA"
  expect_data_error(encode_visits(y ~ x, visits), "`id` is missing")
  visits$id <- c("1", "P", "p", "10", "1.0")
  expect_silent(encode_visits(y ~ x, visits))
})
