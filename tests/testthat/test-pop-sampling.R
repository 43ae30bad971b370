first_rows <- function(population, n, reps = 30) {
  seen <- list()
  spy <- est_custom(function(x, y) length(seen <<- c(seen, list(cbind(x, y)))))
  estimator_moments(
    population, learner_majority(), n, spy, sampling = "stratified",
    reps = reps, seed = 1, threads = 1
  )
  seen
}

test_that("stratified samples have the population's shares, in random order", {
  rows <- data.frame(x = 1:400, y = rep(c("a", "b"), c(300, 100)))
  draw <- function(n) data.frame(x = rnorm(n), y = runif(n) < 0.25)
  populations <- list(
    pop_table(rbind(c(2, 1), c(4, 1))), pop_data(y ~ x, rows),
    pop_plasmode(y ~ x, rows, rep(0.25, 400)), pop_glm(c(-1.3, 1)),
    pop_gaussian(0:1, prior = c(0.75, 0.25)), pop_generator(y ~ x, draw)
  )
  for (population in populations) {
    rare <- sapply(
      first_rows(population, 8, 100), function(x) as.integer(x$y) == 2
    )
    expect_equal(colSums(rare), rep(2, 100))
    expect_gt(chisq.test(rowSums(rare))$p.value, 1e-3)
  }
  expect_false(
    any(
      sapply(first_rows(populations[[2]], 40), function(x) anyDuplicated(x$x))
    )
  )
})

test_that("a stratified row has its class's distribution", {
  rows <- do.call(rbind, first_rows(pop_glm(c(-2, 2)), 200))
  fresh <- sample_rows(pop_glm(c(-2, 2)), 3e4, seed = 2)
  expect_gt(ks.test(rows$x1[rows$y == 1], fresh$x1[fresh$y == 1])$p.value, 1e-3)
})

test_that("shares are rounded to add up", {
  counts <- function(shares, n) {
    rows <- first_rows(pop_table(matrix(shares, 1)), n, 2)[[1]]
    tabulate(rows$y, length(shares))
  }
  expect_identical(counts(c(0.5, 0.26, 0.24, 0), 10), c(5L, 3L, 2L, 0L))
  expect_identical(counts(rep(1 / 3, 3), 4), c(2L, 1L, 1L))
})

test_that("numbers and groups cannot be stratified", {
  run <- function(population, learner) {
    estimator_moments(population, learner, 10, sampling = "stratified")
  }
  expect_argument_error(
    run(pop_glm(0:1, "gaussian"), learner_linear()), "numbers"
  )
  expect_argument_error(
    run(pop_generator(y ~ x, twins, "id"), learner_lda()), "groups"
  )
})

test_that("twinned rows leak only when folds ignore their groups", {
  rows <- withr::with_seed(1, twins(3000))
  for (
    population in list(
      pop_data(y ~ x, rows, "id"), pop_generator(y ~ x, twins, "id")
    )
  ) {
    result <- estimator_moments(
      population, learner_knn(1), 30,
      list(
        est_cv(10), est_holdout(), est_bootstrap("out_of_bag", 10),
        by_row = est_cv(10, by_group = FALSE), est_holdout(by_group = FALSE),
        est_bootstrap("out_of_bag", 10, by_group = FALSE)
      ),
      reps = 60, seed = 1, threads = 1
    )
    expect_near_in_errors(result[1:3, ], "bias", 0)
    expect_lt(result$mean_estimate[[4]], 0.1)
    # A row is a coin toss only if its twin is left out of training too.
    twin_out <- c(19 / 59, (58 / 59)^60)
    expect_near_in_errors(result[5:6, ], "mean_estimate", twin_out / 2)
    expect_equal(result$mean_truth[[4]], 0.5, tolerance = 0.02)
  }
})

test_that("whole groups of real rows are drawn, and the rest give the truth", {
  size <- rep(1:4, 10)
  rows <- data.frame(
    ward = rep(paste0("w", 1:40), size), x = 1:100, y = sin(1:100)
  )
  population <- pop_data(y ~ ., rows[order(rows$y), ], group = "ward")
  sample <- sample_rows(population, 4, seed = 1)
  taken <- rows$ward %in% sample$ward
  expect_length(unique(sample$ward), 4)
  expect_setequal(sample$x, rows$x[taken])
  expect_equal(
    first_truths(population, learner_linear(), 4, "squared_error", 1),
    mean((rows$y - predict(lm(y ~ x, sample), rows))[!taken]^2)
  )
  run <- function(threads) {
    as.data.frame(estimator_moments(
      population, learner_knn(1), 4, list(est_cv(Inf), est_bootstrap()),
      reps = 30, seed = 1, threads = threads
    ))
  }
  expect_identical(run(1), run(2))
  expect_gt(
    learning_curve(
      population, learner_knn(1), 3, reps = 5, threads = 1
    )$mean_ge, 0
  )
})

test_that("groups that cannot work are refused", {
  rows <- withr::with_seed(1, twins(50))
  population <- pop_data(y ~ x, rows, "id")
  expect_argument_error(
    estimator_moments(population, learner_lda(), 50), "50 groups"
  )
  expect_argument_error(
    estimator_moments(population, learner_lda(), 4, est_cv(5)), "4 groups"
  )
  for (verb in list(cv_moments, holdout_moments)) {
    expect_argument_error(
      verb(population, learner_lda(), 4), "has groups.*estimator_moments"
    )
  }
  expect_error(
    pop_data(y ~ x, rows, "patient"), "patient", class = "cvmoments_error"
  )
  expect_error(pop_data(y ~ x, transform(rows, id = 1), "id"), "one value")
})
