mixed <- function(n) {
  data.frame(
    x = rexp(n), day = as.Date("2020-01-01") + sample(9, n, TRUE),
    text = sample(c("p", "q"), n, TRUE), flag = runif(n) < 0.5,
    kind = factor(sample(c("u", "v", "w"), n, TRUE, c(9, 9, 1))),
    grade = factor(sample(3, n, TRUE), 1:3, ordered = TRUE),
    y = factor(sample(c("no", "yes"), n, TRUE, c(4, 1)))
  )
}

# A generator that changes its rows once the trial draws are over.
changing <- function(change) {
  pop_generator(y ~ ., function(n) if (n == 7) change(mixed(n)) else mixed(n))
}

test_that("rows keep their types and levels, whatever a draw lacks", {
  rows <- sample_rows(pop_generator(y ~ ., mixed), 1, seed = 1)
  expect_identical(lapply(rows, class), lapply(mixed(1), class))
  expect_identical(levels(rows$kind), c("u", "v", "w"))
  expect_identical(levels(rows$y), c("no", "yes"))
  expect_identical(levels(rows$grade), c("1", "2", "3"))
})

test_that("terms are computed on each draw", {
  draw <- function(n) transform(data.frame(x = rexp(n), z = rnorm(n)), y = x)
  rows <- sample_rows(pop_generator(log(y) ~ log(x) * z, draw), 5, seed = 1)
  expect_equal(rows[["log(x)"]], rows[["log(y)"]])
  expect_equal(rows[["log(x):z"]], rows[["log(x)"]] * rows$z)
})

test_that("the seed decides, and R's generator is left alone", {
  withr::local_seed(1)
  before <- .Random.seed
  population <- pop_generator(y ~ ., mixed)
  run <- function(population, ...) {
    as.data.frame(
      cv_moments(population, learner_histogram(), 12, 3, reps = 4, ...)
    )
  }
  first <- run(population, seed = 1, threads = 1)
  sample_rows(population, 3, seed = 1)
  expect_identical(.Random.seed, before)
  saved <- unserialize(serialize(population, NULL))
  expect_identical(run(saved, seed = 1, threads = 2), first)
  expect_false(identical(run(population, seed = 2, threads = 1), first))
  alone <- run(population, seed = 1, threads = 1, statistics = "mean_ce")
  expect_identical(alone$mean_ce, first$mean_ce)
})

test_that("a generator of numbers gives least squares its known error", {
  draw <- function(n) {
    transform(data.frame(x = sort(rnorm(n))), y = x + rnorm(n))
  }
  result <- estimator_moments(
    pop_generator(y ~ x, draw), learner_linear(), 20, est_apparent(),
    reps = 200, seed = 1, threads = 1
  )
  expect_near_in_errors(result, "mean_truth", 21 * 18 / (20 * 17))
  expect_near_in_errors(result, "mean_estimate", 18 / 20)
  expect_true(
    is.unsorted(sample_rows(pop_generator(y ~ x, draw), 20, seed = 1)$x)
  )
})

test_that("a fitted model is refitted to the generator's own columns", {
  draw <- function(n) {
    rows <- data.frame(x = rexp(n), g = sample(c("a", "b"), n, TRUE))
    transform(rows, y = log(x) + rnorm(n))
  }
  model <- lm(y ~ log(x) + g, withr::with_seed(1, draw(20)))
  result <- estimator_moments(
    pop_generator(y ~ log(x) + g, draw),
    list(learner_model(model), learner_linear()),
    40, est_cv(2), reps = 3, seed = 1, threads = 1
  )
  expect_equal(result$mean_truth[[1]], result$mean_truth[[2]])
  expect_equal(result$mean_estimate[[1]], result$mean_estimate[[2]])
})

test_that("the noise of new groups is taken out of the truth's spread", {
  clusters <- function(n) {
    id <- rep(seq_len(n), sample(c(2, 18), n, TRUE))
    data.frame(id, x = rnorm(length(id)), y = rnorm(n)[id])
  }
  fixed <- learner_custom(
    function(x, y) 0, function(model, x) x$x, type = "numeric"
  )
  result <- estimator_moments(
    pop_generator(y ~ x, clusters, "id"), fixed, 5, est_apparent(),
    metric = c("squared_error", "calibration_intercept"),
    reps = 200, keep = TRUE, seed = 1, threads = 1
  )
  noise <- tapply(replicates(result)$true_error, replicates(result)$metric, var)
  expect_lt(max(result$sd_truth^2 / noise[result$metric]), 0.35)
  expect_near_in_errors(result, "mean_truth", c(2, 0))
})

test_that("the noise of new rows is taken out of the rmse and correlation", {
  # The sample mean's true squared error is known, so this estimator is perfect.
  perfect <- est_custom(function(x, y) 1 + mean(y)^2)
  result <- estimator_moments(
    pop_generator(y ~ 1, function(n) list2DF(list(y = rnorm(n)))),
    learner_linear(), 50, perfect,
    reps = 400, keep = TRUE, seed = 1, threads = 1
  )
  kept <- replicates(result)
  expect_lt(result$rmse, 0.6 * sqrt(mean((kept$estimate - kept$true_error)^2)))
  expect_lt(cor(kept$estimate, kept$true_error), 0.65)
  expect_gt(result$cor, 0.75)
  expect_near_in_errors(result, "sd_truth", sqrt(2) / 50)
})

test_that("a predictor may take a label that the trial draw lacked", {
  late <- function(x) {
    x$text[[1]] <- "r"
    x$kind <- factor(replace(as.character(x$kind), 1:2, "z"))
    x
  }
  population <- changing(late)
  rows <- sample_rows(population, 7, seed = 1)
  expect_identical(levels(rows$kind), c("u", "v", "w", "(new)"))
  expect_equal(c(sum(rows$text == "(new)"), sum(rows$kind == "(new)")), 1:2)
  complete <- learner_custom(
    function(x, y) stopifnot(!anyNA(x)), function(model, x) rep("no", nrow(x))
  )
  learners <- list(learner_naive_bayes(1), learner_logistic(1), complete)
  curve <- learning_curve(population, learners, 7, reps = 2, seed = 1)
  expect_true(all(is.finite(curve$mean_ge)))
})

test_that("a count is read as numbers, however few values its trial draw has", {
  counts <- pop_generator(y ~ x, function(n) {
    data.frame(x = rnorm(n), y = rpois(n, 0.1))
  })
  # Three neighbours add a third of the variance, which is the mean.
  curve <- learning_curve(counts, learner_knn(3), 30, reps = 100, seed = 1)
  expect_lt(abs(curve$mean_ge - 0.1 * 4 / 3), 4 * curve$se_mean_ge)
  expect_error(learning_curve(counts, learner_lda(), 30), "factor")

  codes <- pop_generator(y ~ x, function(n) {
    data.frame(x = rnorm(n), y = sample(3, n, TRUE))
  })
  expect_s3_class(sample_rows(codes, 5)$y, "factor")
})

test_that("values that later draws will add to are refused at once", {
  made <- function(formula, values) {
    suppressWarnings(pop_generator(formula, function(n) {
      data.frame(x = rnorm(n), value = values(n))
    }))
  }
  refused <- function(...) {
    expect_error(
      made(...), wrapped("`value`.*declares every"),
      class = "cvmoments_error_generator"
    )
  }
  refused(value ~ x, function(n) factor(rgeom(n, 0.5)))
  refused(x ~ value, function(n) ordered(rgeom(n, 0.5)))
  refused(x ~ value, function(n) paste0("p", sample(1e6, n)))
  expect_no_error(made(value ~ x, function(n) factor(rgeom(n, 0.5), 0:60)))
})

test_that("a generator that misbehaves gets a clear error", {
  refused <- function(expr, pattern) {
    expect_error(expr, wrapped(pattern), class = "cvmoments_error_generator")
  }
  run <- function(change) {
    learning_curve(
      changing(change), learner_majority(), 7, reps = 2, threads = 1
    )
  }
  refused(pop_generator(y ~ ., function(n) stop("no {rows}")), "no \\{rows\\}")
  refused(pop_generator(y ~ ., function(n) 1:n), "data frame")
  refused(pop_generator(y ~ x, twins), "100 rows, not 200")
  refused(pop_generator(y ~ x, twins, "patient"), "`patient`")
  unnamed <- function(n) transform(twins(n), id = replace(id, 1, NA))
  refused(pop_generator(y ~ x, unnamed, "id"), "no value missing")
  refused(
    pop_generator(y ~ ., function(n) withr::with_seed(1, mixed(n))), "same rows"
  )
  expect_equal(refused(run(function(x) stop("late")), "late")$replicate, 1)
  refused(run(function(x) x[-1, ]), "7 rows, not 6")
  refused(run(function(x) x[-1]), "same columns")
  refused(run(function(x) transform(x, x = "a")), "same type")
  refused(run(function(x) transform(x, y = factor("maybe"))), "`y`")
  refused(run(function(x) transform(x, y = NA)), "missing")
  expect_error(
    run(function(x) transform(x, x = Inf)), class = "cvmoments_error_data"
  )
})

test_that("workers of a future plan get the generator's globals", {
  skip_if_not_installed("future")
  skip_on_cran()
  population <- local_globals({
    my_shift <- 2
    my_noise <- function(n) rnorm(n)
    pop_generator(y ~ x, function(n) {
      y <- runif(n) < 0.5
      data.frame(x = my_noise(n) + my_shift * y, y)
    })
  })
  run <- function() {
    as.data.frame(estimator_moments(
      list(population, pop_glm(0:1)), list(learner_lda(), first_class()), 10,
      est_cv(2), reps = 4, seed = 1, threads = 1
    ))
  }
  here <- run()
  before <- future::plan(future::multisession, workers = 2)
  withr::defer(future::plan(before))
  expect_identical(run(), here)
})
