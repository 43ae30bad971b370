random_column <- function(rows) {
  labels <- c("a", "{b}", "\u00e9t\u00e9", "\u4e2d", "NA", "", "x`y", "1 + z")
  index <- sample.int(sample.int(8, 1), rows, replace = TRUE)
  index[stats::runif(rows) < sample(c(0, 0.3, 1), 1)] <- NA
  pool <- switch(sample.int(7, 1),
    labels,
    factor(labels, sample(labels)),
    factor(labels, sample(labels), ordered = TRUE),
    rep(c(TRUE, FALSE), 4),
    sample(-4:3),
    c(Inf, -Inf, NaN, 1e308, stats::rnorm(4)),
    as.Date("2001-02-03") + sample(8)
  )
  pool[index]
}

random_frame <- function() {
  rows <- sample(2:30, 1)
  columns <- replicate(sample.int(5, 1), random_column(rows), simplify = FALSE)
  names(columns) <- sample(c("x", "a b", "\u03b2", ".", "if"), length(columns))
  columns$y <- c("p", "q", sample(c("p", "r"), rows - 2, replace = TRUE))
  vctrs::new_data_frame(columns, as.integer(rows))
}

# The label or number that each code stands for.
decode <- function(dataset, blueprint) {
  Map(
    function(attribute, column) {
      values <- attribute$value %||% column$labels
      values <- values[attribute$code + 1]
      if (column$type == "ordered") column$labels[values] else values
    },
    dataset$attributes, blueprint$columns
  )
}

plain_values <- function(x) {
  if (is.factor(x) || is.character(x) || is.logical(x)) {
    as.character(x)
  } else {
    replace(as.double(x), is.na(x), NA)
  }
}

test_that("a small frame is encoded as worked by hand", {
  data <- data.frame(
    size = c(2.5, NA, -1, 2.5), y = c("no", "yes", "no", "no"),
    hue = c("red", "blue", NA, "red"), row.names = letters[1:4]
  )
  encoded <- encode_data(y ~ ., data)
  expect_identical(encoded$x, data.frame(size = data$size, hue = data$hue))
  expect_identical(encoded$y, factor(data$y))
  expect_identical(encoded$response, "y")
  expect_identical(encoded$rows, 1:4)
  expect_identical(encoded$dataset, list(
    points = 4L, response_kind = "classes", classes = 2L,
    attributes = list(
      size = list(levels = 2L, code = c(1L, 2L, 0L, 1L), value = c(-1, 2.5)),
      hue = list(levels = 2L, code = c(1L, 0L, 2L, 1L))
    )
  ))
})

test_that("random frames decode to themselves, in any order of rows", {
  withr::local_seed(1)
  for (case in 1:100) {
    data <- random_frame()
    encoded <- encode_data(y ~ ., data)
    expected <- lapply(data[-length(data)], plain_values)
    expect_identical(decode(encoded$dataset, encoded$blueprint), expected)

    rows <- sample(nrow(data))
    shuffled <- encode_data(y ~ ., data[rows, ])
    expect_identical(shuffled$blueprint, encoded$blueprint)
    new <- encode_new_data(encoded$blueprint, data[rows, sample(length(data))])
    expect_identical(
      decode(new, encoded$blueprint), lapply(expected, `[`, rows)
    )
    alone <- encode_new_data(encoded$blueprint, data[rows[[1]], ])
    expect_identical(
      decode(alone, encoded$blueprint), lapply(expected, `[`, rows[[1]])
    )
  }
})

test_that("the kind of data frame makes no difference", {
  skip_if_not_installed("tibble")
  skip_if_not_installed("dplyr")
  skip_if_not_installed("data.table")
  formula <- am ~ . - cyl
  expected <- encode_data(formula, mtcars)
  containers <- list(
    tibble::as_tibble(mtcars), dplyr::group_by(mtcars, cyl),
    data.table::as.data.table(mtcars)
  )
  for (data in containers) {
    expect_identical(encode_data(formula, data), expected)
    expect_identical(
      encode_new_data(expected$blueprint, data), expected$dataset
    )
  }
})

test_that("new data may have no rows, and need no response", {
  blueprint <- encode_data(Species ~ Petal.Width, iris)$blueprint
  expect_identical(
    encode_new_data(blueprint, iris[0, 1:4]),
    list(
      points = 0L, response_kind = "classes", classes = 3L,
      attributes = list(
        Petal.Width = list(levels = 0L, code = integer(), value = double())
      )
    )
  )
})

test_that("thousands of columns and hundreds of levels or classes work", {
  wide <- as.data.frame(matrix(1:20000, 4))
  wide$y <- c(0, 1, 0, 1)
  expect_length(encode_data(y ~ ., wide)$dataset$attributes, 5000)
  labels <- sprintf("label %03d", rep(1:500, 3))
  encoded <- encode_data(y ~ x, data.frame(x = labels, y = labels))
  expect_identical(encoded$dataset$classes, 500L)
  expect_identical(encoded$dataset$attributes$x$code, rep(0:499, 3))
})

test_that("data must be a data frame with rows, and not too many", {
  bad <- "cvmoments_error_argument"
  expect_error(pop_data(y ~ .), "`data`", class = bad)
  expect_error(pop_data(y ~ ., diag(2)), "`data`.*data frame", class = bad)
  expect_data_error(pop_data(Species ~ ., iris[0, ]), "at least one row")
  expect_error(
    pop_data(y ~ ., data.frame(y = seq_len(1e7 + 1))),
    "10,000,000",
    class = "cvmoments_error_limit"
  )
  expect_error(predict(id3(am ~ wt, mtcars), 1:2), "`newdata`", class = bad)
})

test_that("an altered blueprint is refused", {
  tree <- id3(y ~ x, data.frame(y = c("p", "q"), x = 1:2))
  changes <- list(
    list(columns = NULL), list(terms = "x"), list(env = NULL),
    list(columns = list(x = list(type = "other"))), list(terms = list(x = 1)),
    list(columns = list(x = list(type = "factor")))
  )
  for (change in changes) {
    altered <- utils::modifyList(tree, list(blueprint = change))
    expect_error(
      predict(altered, data.frame(x = 1)), wrapped("of the columns"),
      class = "cvmoments_error_altered"
    )
  }
})

test_that("huge values are refused by column name", {
  data <- data.frame(
    y = 0:1, fine = c(-1e100, NA), text = c("a", "b"), huge = c(0, 1.1e100),
    endless = c(-Inf, 0)
  )
  check <- function(formula) {
    check_magnitudes(encode_data(formula, data)$dataset, "Naive Bayes")
  }
  expect_silent(check(y ~ fine + text))
  expect_data_error(check(y ~ huge), "Naive Bayes.*column `huge`")
  expect_data_error(check(y ~ .), "columns `huge` and `endless`")
})
