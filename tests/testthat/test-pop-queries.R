test_that("rows of a table come with its probabilities", {
  counts <- table(sample_rows(pop_table(Titanic), 1e5, seed = 1))
  expect_identical(dimnames(counts), dimnames(Titanic))
  possible <- Titanic > 0
  expect_true(all(counts[!possible] == 0))
  fit <- chisq.test(counts[possible], p = Titanic[possible], rescale.p = TRUE)
  expect_gt(fit$p.value, 0.001)
})

test_that("real rows are drawn without replacement, in every order", {
  data <- data.frame(id = 1:4, y = c("a", "b", "b", "a"))
  population <- pop_data(y ~ id, data)
  draws <- lapply(1:600, function(seed) sample_rows(population, 2, seed))
  pairs <- table(vapply(draws, function(rows) toString(rows$id), ""))
  expect_length(pairs, 12)
  expect_gt(chisq.test(pairs)$p.value, 0.001)
  all <- sample_rows(population, 4, seed = 1)
  expect_identical(as.character(all$y), data$y[all$id])
  expect_argument_error(sample_rows(population, 5), "`n`")
})

test_that("a plasmode keeps the predictors' types and draws classes by prob", {
  data <- data.frame(day = as.Date("2020-01-01") + 0:1, y = c("a", "b"))
  rows <- sample_rows(pop_plasmode(y ~ day, data, c(0.2, 1)), 20000, seed = 1)
  expect_s3_class(rows$day, "Date")
  counts <- table(rows)
  expect_identical(counts[2, "a"], 0L)
  expect_gt(chisq.test(counts[-2], p = c(0.4, 0.1, 0.5))$p.value, 0.001)
})

test_that("a seed repeats a sample and leaves R's generator alone", {
  population <- pop_benchmark(4, 3)
  withr::local_seed(1)
  state <- .Random.seed
  expect_identical(sample_rows(population, 9, 7), sample_rows(population, 9, 7))
  expect_identical(.Random.seed, state)
  first <- sample_rows(population, 9)
  expect_false(identical(sample_rows(population, 9), first))
  set.seed(1)
  expect_identical(sample_rows(population, 9), first)
})

test_that("sizes and seeds must be whole numbers within the limits", {
  population <- pop_table(Titanic)
  for (n in list(0, 2.5, NA, "3", 1:2, 1e7 + 1, Inf)) {
    expect_argument_error(sample_rows(population, n), "`n`")
  }
  expect_argument_error(sample_rows(population, 1, seed = 0.5), "`seed`")
  expect_argument_error(sample_rows(Titanic, 1), "pop_table")
})

test_that("dependence and Bayes error match hand calculations", {
  counts <- rbind(c(10, 30, 5), c(25, 10, 20), 0)
  population <- pop_table(counts)
  expect_equal(bayes_error(population), (15 + 30) / 100)
  expect_equal(
    class_dependence(population),
    unname(chisq.test(counts[1:2, ])$statistic) / 100
  )
  expect_argument_error(
    bayes_error(pop_data(Species ~ ., iris)), "known class probabilities"
  )
})

test_that("a plasmode's Bayes rule cannot tell equal predictors apart", {
  data <- data.frame(x = c(1, 1, NA, NA), z = 1:4, y = c("a", "b"))
  prob <- c(0.1, 0.7, 1, 0.8)
  expect_equal(bayes_error(pop_plasmode(y ~ x + z, data, prob)), 0.6 / 4)
  expect_equal(bayes_error(pop_plasmode(y ~ x, data, prob)), (0.4 + 0.1) / 2)
})
