like <- function(..., size = NULL, seed = 1, threads = 1) {
  pop_like(..., size = size, seed = seed, threads = threads)
}

two_normals <- function(rows, gap, columns = 3) {
  y <- gl(2, 1, rows)
  x <- matrix(rnorm(rows * columns), rows)
  x[, 1] <- x[, 1] + gap * (y == 2)
  data.frame(x, y)
}

visits <- function(subjects) {
  id <- rep(seq_len(subjects), each = 4)
  traits <- matrix(rnorm(subjects * 3), subjects)
  data.frame(
    traits[id, ] + rnorm(length(id) * 3, sd = 0.1),
    sex = gl(2, 1, subjects)[id], id,
    y = (traits[, 1] + rnorm(subjects))[id] + rnorm(length(id), sd = 0.2)
  )
}

withr::with_seed(1, {
  normals <- two_normals(120, 1.5)
  grouped <- visits(40)
})
population <- like(y ~ ., normals, learner_knn(1), metric = "error")

test_that("a learner that memorises does as well there as on the real rows", {
  real <- cv_error(y ~ ., normals, learner_knn(1), repeats = 20, seed = 5)
  made <- cv_moments(
    population, learner_knn(1), 120,
    folds = 10, reps = 1000, seed = 5
  )
  expect_lt(abs(made$mean_ce - real$error), 0.025)
  expect_true(all(population$check$matched))
  expect_identical(anyDuplicated(population$x[1:120, ]), 0L)
})

test_that("its typical misses are near those of the true population", {
  truth <- pop_gaussian(rbind(c(0, 0, 0), c(1.5, 0, 0)))
  misses <- function(population) {
    estimator_moments(
      population, learner_knn(1), 120, list(est_cv(2), est_holdout()),
      reps = 300, seed = 2
    )$rmse
  }
  expect_lt(max(abs(log(misses(population) / misses(truth)))), log(1.25))
})

test_that("noise gives a population with nothing to learn", {
  noise <- withr::with_seed(2, two_normals(60, 0, columns = 20))
  curve <- learning_curve(
    like(y ~ ., noise, learner_lda()), learner_lda(), 60,
    reps = 30, seed = 1
  )
  expect_gt(curve$mean_ge, 0.42)
})

test_that("a regression is matched without copying the real rows", {
  wide <- pop_glm(c(0, rep(1, 3), rep(0, 37)), "gaussian")
  made <- like(y ~ ., sample_rows(wide, 40, seed = 1), learner_linear(0.2))
  expect_true(made$check$matched)
  expect_gt(made$blur, 0.5)
})

test_that("plain columns are encoded as they would be afresh", {
  data <- transform(airquality[-1], Month = month.abb[Month], hot = Temp > 80)
  made <- like(Wind ~ ., data, learner_cart(), size = 400)
  afresh <- pop_data(Wind ~ ., cbind(made$x, Wind = made$y))
  expect_identical(made$dataset, afresh$dataset)
})

test_that("columns keep their types, distributions and missing values", {
  data <- transform(
    airquality[!is.na(airquality$Ozone), ],
    Month = month.abb[Month], hot = Temp > 80, Day = as.Date("2020-01-01") + Day
  )
  made <- like(Ozone ~ ., data, learner_cart(), size = 3 * nrow(data))
  real <- pop_data(Ozone ~ ., data)
  sorted <- function(x) sort(x, na.last = TRUE)
  thrice <- function(x) sorted(rep(x, 3))
  expect_identical(lapply(made$x, sorted), lapply(real$x, thrice))
  expect_identical(sorted(made$y), thrice(real$y))
})

test_that("derived terms agree with the columns that they come from", {
  formula <- log(mpg) ~ wt * hp + I(wt^2)
  made <- like(formula, mtcars, learner_linear(), size = 400)
  expect_equal(made$x[["wt:hp"]], made$x$wt * made$x$hp)
  expect_equal(made$x[["I(wt^2)"]], made$x$wt^2)
  expect_setequal(made$y, log(mtcars$mpg))
})

test_that("made-up groups leak as the real ones do", {
  made <- like(y ~ ., grouped, learner_knn(1), group = "id")
  estimators <- list(est_cv(), est_cv(by_group = FALSE))
  real <- cv_estimate(
    y ~ ., grouped, learner_knn(1), estimators,
    group = "id", seed = 1
  )
  moments <- estimator_moments(
    made, learner_knn(1), 40, estimators,
    reps = 30, seed = 1
  )
  expect_lt(real$estimate[[2]], real$estimate[[1]] / 4)
  expect_lt(moments$mean_estimate[[2]], moments$mean_estimate[[1]] / 4)
  expect_equal(moments$mean_estimate[[1]], real$estimate[[1]], tolerance = 0.2)

  rows <- sample_rows(made, 10, seed = 1)
  expect_equal(as.vector(table(rows$id)), rep(4, 10))
  expect_equal(nrow(unique(rows[c("id", "sex")])), 10)
})

test_that("a population that cannot match says so", {
  # This learner is right only on real rows, and a made-up row is never one.
  answers <- data.frame(key = normals$X1 + normals$X2, y = normals$y)
  knows_real_rows <- learner_custom(
    function(x, y) NULL,
    function(model, x) {
      real <- answers$y[match(x$X1 + x$X2, answers$key)]
      replace(real, is.na(real), "1")
    }
  )
  expect_warning(
    made <- like(y ~ ., normals, knows_real_rows, size = 1200),
    "error is 0 on the real rows",
    class = "cvmoments_warning_mismatch"
  )
  expect_output(print(made), "does not\\s+match")
})

test_that("one seed gives one population, and leaves R's generator alone", {
  withr::local_seed(3)
  state <- .Random.seed
  again <- like(y ~ ., normals, learner_knn(1), metric = "error", threads = 2)
  expect_identical(again, population)
  expect_identical(.Random.seed, state)
})

test_that("it prints, saves and works in the other verbs", {
  file <- withr::local_tempfile()
  saveRDS(population, file)
  saved <- readRDS(file)
  expect_output(print(saved), "4,000 made-up rows, like 120 real ones")
  expect_identical(sample_rows(saved, 9, 1), sample_rows(population, 9, 1))
  lda <- learner_lda()
  expect_s3_class(holdout_moments(saved, lda, 50, reps = 5), "holdout_moments")
  expect_s3_class(cv_coverage(saved, lda, 50, "wald", reps = 5), "cv_coverage")
})

test_that("data with no predictors, or more than rows, are served", {
  expect_true(like(mpg ~ 1, mtcars, learner_linear(), size = 400)$check$matched)
  wide <- withr::with_seed(4, two_normals(20, 3, columns = 40))
  made <- like(y ~ ., wide, learner_knn(3), size = 300)
  expect_identical(dim(made$x), c(300L, 40L))
  expect_gt(qr(scale(as.matrix(made$x)))$rank, 20)
})

test_that("bad arguments are refused by name", {
  refused <- function(pattern, ...) {
    expect_error(like(...), pattern, class = "cvmoments_error")
  }
  refused("one learner", y ~ ., normals, list(learner_lda(), learner_knn()))
  refused("at least 10 rows", y ~ ., normals[1:9, ], learner_lda())
  refused("10 groups", y ~ ., grouped[1:20, ], learner_linear(), group = "id")
  refused("size", y ~ ., normals, learner_lda(), size = 100)
  refused("metric", y ~ ., normals, learner_lda(), metric = "squared_error")
})
