test_that("a table keeps its names, and gets the ones it lacks", {
  expect_identical(dimnames(pop_table(Titanic)$p), dimnames(Titanic))
  expect_equal(c(pop_table(Titanic)$p), c(Titanic) / 2201)
  unnamed <- pop_table(identity(Titanic))
  expect_identical(pop_table(ftable(Titanic)), unnamed)
  expect_identical(
    pop_table(xtabs(Freq ~ ., as.data.frame(Titanic))), unnamed
  )
  expect_named(
    sample_rows(pop_table(array(1:12, c(2, 3, 2))), 1), c("x1", "x2", "class")
  )
  expect_named(sample_rows(pop_table(table(iris$Species)), 1), "class")
  expect_equal(c(pop_table(matrix(1e308, 2, 2))$p), rep(0.25, 4))
})

test_that("a table's missing class is dropped, and a missing value kept", {
  counts <- table(
    x = c("a", NA, "a", "b"), y = c(1, 2, NA, 2), useNA = "always"
  )
  expect_message(
    population <- pop_table(counts),
    class = "cvmoments_message_dropped"
  )
  expect_identical(
    dimnames(population$p), list(x = c("a", "b", "<NA>"), y = c("1", "2"))
  )
  expect_equal(c(population$p), c(1, 0, 0, 0, 1, 1) / 3)
})

test_that("bad tables are refused", {
  expect_argument_error(pop_table(matrix(c(1, -1, 1, 1), 2)), "negative")
  expect_argument_error(pop_table(matrix(c(1, NA, 1, 1), 2)), "missing")
  expect_argument_error(pop_table(matrix(c(1, Inf, 1, 1), 2)), "finite")
  expect_argument_error(pop_table(matrix(0, 2, 2)), "above zero")
  expect_argument_error(pop_table(matrix(0, 0, 2)), "above zero")
  expect_argument_error(pop_table(matrix(1, 2, 1)), "two classes")
  expect_argument_error(pop_table(iris), "`p`")
  expect_argument_error(pop_table(matrix("a", 2, 2)), "numeric")
})

test_that("the benchmark lists its cells with the first attribute slowest", {
  p <- pop_benchmark(2, 3, "medium")$p
  q <- 1 / 1.15
  expected <- rbind(c(q, q, q), c(q, 0.5, 1 - q), c(1 - q, 1 - q, 1 - q))
  expect_equal(unname(p[, , 1]) * 9, expected)
  expect_equal(unname(p[, , 2]) * 9, 1 - expected)
})

test_that("the benchmark's dependence is as documented", {
  levels <- c("low", "medium", "high")
  found <- sapply(levels, function(x) class_dependence(pop_benchmark(3, 2, x)))
  expect_equal(unname(signif(found, 3)), c(0.00277, 0.546, 0.819))
  expect_equal(class_dependence(pop_benchmark(3, 3, 0.03)), 0.03)
  expect_equal(class_dependence(pop_benchmark(1, 2, 1)), 1)
  expect_argument_error(pop_benchmark(1, 3, 0.9), "`dependence`")
  expect_argument_error(pop_benchmark(3, 2, "none"), "`dependence`")
  expect_argument_error(pop_benchmark(2.5, 2), "`attributes`")
  expect_argument_error(pop_benchmark(2, 1), "`values`")
})

test_that("too many cells are refused before they are made", {
  expect_error(pop_benchmark(15, 3), class = "cvmoments_error_limit")
  expect_error(pop_benchmark(1e9, 10), class = "cvmoments_error_limit")
})

test_that("a plasmode reads its probabilities in every usual form", {
  data <- data.frame(x = 1:3, y = c("no", "yes", "no"))
  yes <- c(0.1, 0.6, 0.3)
  prob_of <- function(prob, rows = data) pop_plasmode(y ~ x, rows, prob)$prob
  expected <- unname(cbind(1 - yes, yes))
  expect_equal(prob_of(yes), expected)
  expect_equal(prob_of(expected), expected)
  expect_equal(prob_of(cbind(yes, no = 1 - yes)), expected)
  expect_equal(
    prob_of(data.frame(.pred_yes = yes, .pred_no = 1 - yes)), expected
  )

  gap <- rbind(data.frame(x = 0, y = NA), data)
  expect_equal(suppressMessages(prob_of(yes, gap)), expected)
  expect_equal(suppressMessages(prob_of(c(NA, yes), gap)), expected)

  data$y <- factor(data$y, c("no", "maybe", "yes"))
  expect_equal(prob_of(yes), unname(cbind(1 - yes, 0, yes)))
})

test_that("bad probabilities are refused", {
  data <- data.frame(x = 1:3, y = c("no", "yes", "no"))
  refused <- function(prob, pattern) {
    expect_argument_error(pop_plasmode(y ~ x, data, prob), pattern)
  }
  refused(c(0.1, 0.2), "3 rows")
  refused(c(0.1, 0.2, 1.2), "probabilities")
  refused(c(0.1, 0.2, NA), "missing")
  refused(matrix(0.4, 3, 2), "add up to 1")
  refused(matrix(1 / 3, 3, 3), "one column for each class")
  refused(cbind(yes = 1:3 / 4, perhaps = 3:1 / 4), "one column for each class")
  refused("high", "numeric")
})

test_that("probabilities that are all but 0 and 1 draw a warning", {
  warns <- function(...) {
    expect_warning(
      pop_plasmode(...), "pop_like",
      class = "cvmoments_warning_certain_classes"
    )
  }
  separated <- suppressWarnings(glm(am ~ ., binomial, mtcars))
  warns(am ~ ., mtcars, fitted(separated))
  warns(Species ~ ., iris, 0.001 + 0.997 * diag(3)[iris$Species, ])
  strong <- glm(am ~ wt + hp, binomial, mtcars)
  expect_silent(pop_plasmode(am ~ ., mtcars, fitted(strong)))
  rare <- 1:32 / 1e5
  expect_silent(pop_plasmode(am ~ ., mtcars, rare))
})

test_that("a lone column of probabilities belongs to the class it names", {
  data <- data.frame(x = 1:2, y = c("a", "b"))
  share_of_a <- function(prob) pop_plasmode(y ~ x, data, prob)$prob[, 1]
  expect_equal(share_of_a(data.frame(.pred_a = c(0.9, 0.8))), c(0.9, 0.8))
  expect_equal(share_of_a(cbind(b = c(0.9, 0.8))), c(0.1, 0.2))
  expect_equal(share_of_a(cbind(s0 = c(0.9, 0.8))), c(0.1, 0.2))
})

test_that("populations of rows read data through the one encoder", {
  makers <- list(
    pop_data,
    function(formula, data) pop_plasmode(formula, data, rep(0.5, nrow(data)))
  )
  data <- data.frame(x = c(1, NA, 3, 4), id = 1:4, y = c("a", "b", "a", "b"))
  for (make in makers) {
    expect_identical(make(y ~ . - id, data), make(y ~ x, data))
    expect_data_error(make(y ~ x, data[0, ]), "row")
    expect_data_error(make(y ~ x, transform(data, y = "a")), "y")
    expect_data_error(make(y ~ x, transform(data, y = id / 0)), "y")
    expect_data_error(
      make(y ~ x, transform(data, x = c("a", "A", "b", "b"))), "letter case"
    )
  }
})

test_that("populations print what they are", {
  expect_output(print(pop_table(Titanic)), "No 67.7%, Yes 32.3%")
  expect_output(print(pop_data(Species ~ 1, iris)), "150 real rows")
  expect_output(print(pop_benchmark(10, 2)), "x8, and 2 more")
  expect_output(print(pop_table(table(1:3))), "of 1 cell\\.")
  expect_output(print(pop_table(outer(1:7, 1:3) / 7)), "dependence 0$")
})

test_that("an altered population is refused, in R or in C", {
  refused <- function(population, edit) {
    expect_error(
      learning_curve(edit(population), learner_id3(), 5, reps = 2),
      class = "cvmoments_error_altered"
    )
  }
  table <- pop_table(Titanic)
  refused(table, function(x) replace(x, "p", list(x$p * 2)))
  refused(table, function(x) replace(x, "p", list(c(x$p))))
  refused(table, function(x) replace(x, "classes", "one"))
  refused(table, function(x) replace(x, "kind", "plasmode"))
  refused(table, function(x) replace(x, "format_version", list(NULL)))

  rows <- pop_data(Species ~ ., iris)
  with_column <- function(...) {
    function(x) {
      column <- utils::modifyList(x$dataset$attributes[[1]], list(...))
      x$dataset$attributes[[1]] <- column
      x
    }
  }
  refused(rows, function(x) replace(x, "y", list(x$y[-1])))
  refused(rows, with_column(code = rep(999L, 150)))
  refused(rows, with_column(code = rep(NA_integer_, 150)))
  refused(rows, with_column(code = 1L))
  refused(rows, with_column(levels = 2L))
  refused(rows, with_column(value = rev(sort(unique(iris[[1]])))))
})

test_that("a population prints the name of its data, and keeps its label", {
  expect_output(print(pop_table(Titanic)), "Population Titanic: table\\(4x2")
  expect_identical(pop_table(datasets::Titanic)$title, "Titanic")
  expect_identical(pop_table(Titanic)$label, "table(4x2x2x2)")
  expect_identical(pop_data(Species ~ ., iris)$title, "iris")
  expect_identical(pop_plasmode(am ~ wt, mtcars, 1:32 / 33)$title, "mtcars")
  expect_null(pop_table(Titanic + 1)$title)
  expect_null(do.call(pop_data, list(Species ~ ., iris))$title)
})
