expect_network <- function(data, attribute, nodes, right) {
  network <- ifn(class ~ ., data)
  expect_equal(tidy(network)$attribute, attribute)
  expect_equal(tidy(network)$nodes, nodes)
  expect_equal(rows_right(network, data), right)
}

test_that("ifn() matches the outside result on iris", {
  flowers <- data.frame(iris[1:4], class = iris$Species)
  expect_network(flowers, "Petal.Length", 4, 143)
  expect_equal(
    tidy(ifn(class ~ ., flowers), "nodes")$branch[-1],
    c("< 3", "in [3, 4.8)", "in [4.8, 5.2)", ">= 5.2")
  )
})

test_that("ifn() matches the outside result on contact lenses", {
  lenses <- readRDS(shared_data("contact-lenses.rds"))
  expect_network(lenses, "tear-prod-rate", 2, 17)
})

test_that("ifn() matches the outside result on Chess", {
  layers <- c(
    rimmx = 2, bxqsq = 2, wknck = 2, wkna8 = 2, bkxbq = 2, wkpos = 2,
    katri = 6, bkblk = 6, hdchk = 4
  )
  expect_network(shared_chess(), names(layers), unname(layers), 3124)
})

test_that("ifn() matches the outside result on Mushroom", {
  skip_if_not_installed("cba")
  layers <- c("odor", "spore-print-color", "habitat", "population")
  expect_network(benchmark_data("mushroom"), layers, c(9, 8, 5, 4), 8124)
})

expect_plain_ifn <- function(seed) {
  withr::local_seed(seed)
  data <- tie_prone_frame(200)
  train <- data[seq_len(sample(c(8, 30, 60, 120), 1)), ]
  alpha <- sample(c(0.001, 0.05, 0.3), 1)
  network <- ifn(y ~ ., train, alpha)
  plain <- plain_ifn(train[1:4], train$y, data, alpha)
  layers <- tidy(network)
  expect_equal(layers$attribute, as.character(plain$attributes), info = seed)
  expect_equal(layers$nodes, as.integer(plain$nodes), info = seed)
  expect_equal(
    as.character(predict(network, data)), plain$prediction,
    info = seed
  )
}

test_that("ifn() agrees with a plain implementation", {
  for (seed in 1:25) expect_plain_ifn(seed)
})

test_that("ifn() agrees with it on many more data sets", {
  skip_unless_full()
  for (seed in 26:300) expect_plain_ifn(seed)
})

test_that("a split is significant exactly when pchisq() says so", {
  withr::local_seed(1)
  # Levels, classes and rows: from 1 to 89,401 degrees of freedom.
  shapes <- list(
    c(2, 2, 40), c(3, 2, 40), c(4, 2, 500), c(6, 4, 200), c(2, 2, 5000),
    c(64, 2, 900), c(257, 2, 3000), c(40, 30, 9000), c(300, 300, 90000)
  )
  for (shape in shapes) {
    x <- sample(shape[[1]], shape[[3]], replace = TRUE)
    y <- sample(shape[[2]], shape[[3]], replace = TRUE)
    linked <- stats::runif(length(x)) < if (shape[[3]] == 5000) 0.4 else 0
    y[linked] <- x[linked]
    data <- data.frame(x = factor(x), y = factor(y))
    freedom <- (nlevels(data$x) - 1) * (nlevels(data$y) - 1)
    p <- stats::pchisq(2 * plain_gain(x, y), freedom, lower.tail = FALSE)
    margin <- 1e-4 * min(p, 1 - p)
    expect_equal(nrow(tidy(ifn(y ~ x, data, p + margin))), 1, info = freedom)
    expect_equal(nrow(tidy(ifn(y ~ x, data, p - margin))), 0, info = freedom)
  }
})

test_that("extreme levels of significance work", {
  layers <- function(alpha) nrow(tidy(ifn(Species ~ ., iris, alpha)))
  expect_equal(layers(5e-324), 0)
  expect_gt(layers(1 - 1e-15), 1)
  # The tail probabilities of 10^8 degrees of freedom underflow on the way.
  sparse <- data.frame(x = factor(rep(1:10000, 4)), y = factor(1:10000))
  expect_equal(nrow(tidy(ifn(y ~ x, sparse, 5e-324))), 0)
})

test_that("equal scores go to the earliest attribute, of either type", {
  data <- data.frame(number = rep(1:3, c(20, 31, 17)))
  data$y <- data$label <- letters[data$number]
  expect_equal(tidy(ifn(y ~ number + label, data))$attribute, "number")
  expect_equal(tidy(ifn(y ~ label + number, data))$attribute, "label")
})

test_that("missing numbers sort lowest, below even -Inf", {
  data <- data.frame(
    x = rep(c(NA, -Inf, 0, Inf), c(20, 20, 30, 20)),
    y = rep(c("a", "b", "c", "d"), c(20, 20, 30, 20))
  )
  expect_equal(
    predicted(ifn(y ~ x, data), x = c(NA, -Inf, -1, 0, 1e308, Inf)),
    c("a", "b", "b", "c", "c", "d")
  )
  expect_equal(predicted(ifn(y ~ x, data[-(1:20), ]), x = NA), "b")
})

test_that("a value with no child takes its node's class, the first on ties", {
  data <- data.frame(
    x = factor(rep(c("p", "q", "r"), c(10, 20, 20)), c("p", "q", "r", "s")),
    y = rep(c("a", "c", "b"), c(10, 20, 20))
  )
  expect_equal(
    predicted(ifn(y ~ x, data), x = c("p", "s", "new", NA)),
    c("a", "b", "b", "b")
  )
})

test_that("a number may be cut into hundreds of intervals", {
  data <- data.frame(x = 1:9000, y = factor(rep(1:300, each = 30)))
  network <- ifn(y ~ x, data, alpha = 0.01)
  expect_equal(tidy(network)$nodes, 300)
  expect_equal(rows_right(network, data), 9000)
})

test_that("ifn() refuses a bad alpha by name", {
  for (bad in list(0, 1, -1, NA, "0.1", c(0.1, 0.2))) {
    expect_error(
      ifn(Species ~ ., iris, bad), "alpha",
      class = "cvmoments_error_argument"
    )
  }
})
