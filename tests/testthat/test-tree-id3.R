test_that("id3() matches MLC++ on its own splits of two data sets", {
  expected <- list(monk1 = c(32, 350), hypothyroid = c(24, 1045))
  for (name in names(expected)) {
    data <- readRDS(shared_data(paste0(name, "-split.rds")))
    tree <- id3(class ~ ., data$train, criterion = "normalized")
    splits <- sum(!is.na(tidy(tree)$attribute))
    expect_equal(c(splits, rows_right(tree, data$test)), expected[[name]])
  }
})

test_that("id3() matches Weka on contact lenses", {
  lenses <- readRDS(shared_data("contact-lenses.rds"))
  tree <- id3(class ~ ., lenses)
  expect_equal(tidy(tree)$attribute[[1]], "tear-prod-rate")
  expect_equal(sum(is.na(tidy(tree)$attribute)), 9)
  expect_equal(rows_right(tree, lenses), 24)
})

test_that("id3() matches Weka on Chess", {
  nodes <- tidy(id3(class ~ ., shared_chess()))
  top <- nodes[!is.na(nodes$attribute) & nodes$depth < 3, ]
  expect_equal(top$attribute, c("rimmx", "bxqsq", "wknck"))
  expect_equal(sum(is.na(nodes$attribute)), 49)
  expect_equal(max(nodes$depth), 16)
})

expect_plain_id3 <- function(seed) {
  withr::local_seed(seed)
  data <- tie_prone_frame(150)
  train <- data[seq_len(sample(c(3, 10, 25, 50), 1)), ]
  criterion <- sample(c("gain", "normalized"), 1)
  depth <- sample(c(2, Inf, Inf), 1)
  tree <- quietly(id3(y ~ ., train, criterion, depth))
  plain <- plain_id3(train[1:4], train$y, data, criterion != "gain", depth)
  expect_equal(as.character(predict(tree, data)), plain$prediction, info = seed)
  expect_equal(sort(tidy(tree)$attribute), sort(plain$splits), info = seed)
}

test_that("id3() agrees with a plain implementation", {
  for (seed in 1:25) expect_plain_id3(seed)
})

test_that("id3() agrees with it on many more data sets", {
  skip_unless_full()
  for (seed in 26:300) expect_plain_id3(seed)
})

test_that("a zero gain still splits, on the earliest attribute", {
  data <- expand.grid(a = c(FALSE, TRUE), b = c(FALSE, TRUE))
  data$y <- xor(data$a, data$b)
  nodes <- tidy(id3(y ~ b + a, data))
  expect_equal(nodes$attribute, c("b", "a", NA, NA, "a", NA, NA))
  expect_equal(nodes$gain[1:2], c(0, 1))
})

test_that("gains that are equal in theory tie, however they are summed", {
  # Each level of `fine` has the class shares of one level of `coarse`.
  copies <- c(7, 11, 13, 3, 5, 23)
  counts <- outer(copies, c(1, 1)) * cbind(rep(c(1, 5), each = 3), 2)
  cells <- data.frame(
    coarse = factor(rep(1:2, each = 3)), fine = factor(1:6),
    y = factor(rep(1:2, each = 6))
  )
  data <- cells[rep(1:12, counts), ]
  expect_equal(tidy(id3(y ~ coarse + fine, data))$attribute[[1]], "coarse")
  expect_equal(tidy(id3(y ~ fine + coarse, data))$attribute[[1]], "fine")
})

test_that("normalized gains tie exactly too", {
  # log2(9) bits over log2(9) levels, against log2(3) over log2(3).
  data <- data.frame(nine = factor(1:9), three = factor(rep(1:3, 3)))
  data <- data[rep(1:9, 7), ]
  data$y <- data$nine
  root <- function(formula) tidy(id3(formula, data, "normalized"))$attribute[1]
  expect_equal(root(y ~ nine + three), "nine")
  expect_equal(root(y ~ three + nine), "three")
})

test_that("the normalized gain counts declared levels", {
  data <- data.frame(
    wide = factor(c(1, 1, 1, 2, 2, 2), 1:16),
    narrow = factor(c(1, 1, 2, 2, 2, 2)),
    y = rep(c("a", "b"), each = 3)
  )
  root <- function(...) tidy(id3(y ~ ., ...))$attribute[[1]]
  expect_equal(root(data), "wide")
  expect_equal(root(data, "normalized"), "narrow")
  expect_equal(root(droplevels(data), "normalized"), "wide")
})

test_that("tied cuts go to the one nearest the middle, then the lower", {
  first_cut <- function(x, y) tidy(id3(y ~ x, data.frame(x, y)))$branch[[2]]
  expect_equal(first_cut(1:4, c("a", "b", "b", "a")), "<= 3.5")
  # Every cut gains nothing; those with 4 and 6 rows below are 1 from 5.
  expect_equal(first_cut(rep(1:4, each = 2), c("a", "b")), "<= 2.5")
})

test_that("class ties go to the parent's class, then to the first", {
  data <- data.frame(
    x = rep(c("p", "q", "r"), c(2, 2, 3)),
    y = c("a", "c", "b", "a", "c", "c", "c")
  )
  expect_equal(predicted(id3(y ~ x, data), x = c("p", "q")), c("c", "a"))
})

test_that("missing values have a branch, which may be empty", {
  data <- data.frame(
    x = c(1, 2, 2, 2, NA, NA), y = c("a", "b", "b", "b", "c", "c")
  )
  expect_equal(predicted(id3(y ~ x, data), x = c(NA, 1.5)), c("c", "a"))
  expect_equal(predicted(id3(y ~ x, data[1:4, ]), x = NA), "b")
  expect_equal(nrow(tidy(id3(y ~ x, data[-1, ]))), 1)
  data$x <- factor(data$x)
  expect_equal(predicted(id3(y ~ x, data[-1, ]), x = c(NA, 1)), c("c", "b"))
})

test_that("cuts separate infinite, huge and neighbouring values", {
  most <- .Machine$double.xmax
  x <- c(-Inf, -most, -1e308, 0, 5e-324, 1 + 2^-52 * 0:2, 1e308, most, Inf)
  data <- data.frame(x, y = letters[seq_along(x)])
  tree <- id3(y ~ x, rbind(data, data))
  expect_equal(predicted(tree, x), data$y)
  expect_equal(predicted(tree, x = c(1.3e308, 1.5e308)), c("i", "j"))
  ends <- data.frame(x = c(-Inf, Inf), y = c("a", "b"))
  expect_equal(rows_right(id3(y ~ x, ends), ends), 2)
})

test_that("a tree may be as deep as the data", {
  data <- data.frame(x = 1:3000, y = c("a", "b"))
  tree <- id3(y ~ x, data)
  expect_equal(summary(tree)$depth, 2999)
  expect_equal(rows_right(tree, data), 3000)
  expect_lte(max(nchar(capture.output(print(tree)))), 80)
})

test_that("max_depth limits the tree", {
  depth <- function(most) summary(id3(Species ~ ., iris, "gain", most))$depth
  expect_equal(vapply(c(0, 1, 3, 99), depth, integer(1)), c(0, 1, 3, 5))
})

test_that("id3() refuses bad settings by name", {
  refused <- "cvmoments_error_argument"
  expect_error(id3(Species ~ ., iris, "gini"), "criterion", class = refused)
  for (bad in list(-1, 1.5, NA, "2", 1:2)) {
    expect_error(
      id3(Species ~ ., iris, max_depth = bad), "max_depth",
      class = refused
    )
  }
})
