test_that("Wald's interval undercovers for majority, as its variance says", {
  fair <- pop_benchmark(1, 2, 0)
  majority <- learner_majority("first")
  result <- cv_coverage(fair, majority, 100, "wald", reps = 5000, seed = 1)
  expect_lt(result$coverage + 4 * result$se_coverage, 0.93)
  # Every model's true error is one half.
  expect_identical(result$coverage_mean, result$coverage)

  # The interval holds one half if the errors number 40 to 60. The estimate is
  # skewed, so a normal law with its true variance predicts that only roughly.
  exact <- cv_moments(fair, majority, 100, 10, method = "exact")
  predicted <- 2 * pnorm(0.105 / sqrt(exact$var_ce)) - 1
  expect_lt(predicted, 0.92)
  expect_lt(abs(result$coverage - predicted), 0.03)
})

test_that("a fixed rule's coverage and width are sums over the binomial", {
  errors <- 0:30 / 30
  margin <- qnorm(0.95) * sqrt(errors * (1 - errors) / 29)
  chance <- dbinom(0:30, 30, 0.2)
  exact <- vapply(errors, binomial_ends, numeric(2), 30, 0.9)
  lower <- pmax(0, pmin(errors - margin, exact[1, ]))
  upper <- pmin(1, pmax(errors + margin, exact[2, ]))
  width <- upper - lower
  result <- cv_coverage(
    pop_table(cbind(a = c(0.4, 0.4), b = 0.1)), first_class(), 30, "wald", 0.9,
    folds = 2, reps = 1000, seed = 1
  )
  covered <- sum(chance[lower <= 0.2 & 0.2 <= upper])
  expect_lt(abs(result$coverage - covered), 3 * result$se_coverage)
  expect_lt(abs(result$width - sum(chance * width)), 3 * result$se_width)
  expect_equal(
    result$se_coverage, sqrt(covered * (1 - covered) / 1000),
    tolerance = 0.2
  )
})

test_that("coverage agrees with a loop around cv_interval()", {
  skip_unless_release()
  population <- pop_benchmark(3, 2, "medium")
  cells <- as.data.frame(as.table(population$p))
  kinds <- c("nested", "corrected_t", "conservative_z", "wald")
  runs <- lapply(1:300, function(seed) {
    data <- sample_rows(population, 30, seed = seed)
    wrong <- predict(id3(class ~ ., data), cells) != cells$class
    ends <- cv_interval(
      class ~ ., data, learner_id3(), kinds, 0.8,
      seed = -seed
    )
    cbind(as.data.frame(ends), truth = sum(cells$Freq[wrong]))
  })
  loop <- do.call(rbind, runs)
  inside <- function(target) loop$lower <= target & target <= loop$upper
  observed <- list(
    coverage = inside(loop$truth), coverage_mean = inside(mean(loop$truth)),
    width = loop$upper - loop$lower
  )
  result <- cv_coverage(population, learner_id3(), 30, kinds, 0.8, seed = 1)
  for (name in names(observed)) {
    values <- matrix(observed[[name]], 4)
    variance <- apply(values, 1, var) / 300 + result[[paste0("se_", name)]]^2
    expect_lt(max(abs(rowMeans(values) - result[[name]]) / sqrt(variance)), 4)
  }
})

test_that("standard errors match the spread over seeds", {
  skip_unless_release()
  data <- study_rows()
  population <- pop_plasmode(y ~ u + g, data, pnorm(data$u))
  runs <- lapply(1:200, function(seed) {
    tidy(cv_coverage(
      population, learner_id3(max_depth = 2), 30,
      level = 0.8, repeats = 2, splits = 4, halvings = 2, reps = 200,
      seed = seed
    ))
  })
  spread <- apply(sapply(runs, `[[`, "estimate"), 1, sd)
  reported <- sqrt(rowMeans(sapply(runs, `[[`, "std_error")^2))
  expect_lt(max(abs(spread / reported - 1)), 0.2)
})

test_that("all four intervals are the default, alike on any threads", {
  run <- function(threads, ...) {
    cv_coverage(
      pop_table(Titanic), learner_random_tree(), c(20, 30), ...,
      reps = 20, seed = 1, threads = threads
    )
  }
  result <- run(1)
  kinds <- c("nested", "corrected_t", "conservative_z", "wald")
  expect_identical(result$interval, rep(kinds, 2))
  expect_true(all(tidy(result)$std_error > 0))
  expect_identical(run(2), result)
  expect_identical(run(1, "wald")$width, result$width[c(4, 8)])
})

test_that("a sample of over a tenth of real rows draws a warning", {
  run <- function(n) {
    population <- pop_data(Species ~ ., iris)
    cv_coverage(population, learner_id3(), n, "wald", reps = 5)
  }
  expect_silent(run(15))
  expect_warning(
    run(16), "pop_plasmode",
    class = "cvmoments_warning_large_sample"
  )
  expect_error(run(150), "leaves none", class = "cvmoments_error_argument")
})

test_that("a missing argument is refused by name", {
  titanic <- pop_table(Titanic)
  expect_argument_error(cv_coverage(), "`population` is missing")
  expect_argument_error(cv_coverage(titanic), "`learner` is missing")
  expect_argument_error(cv_coverage(titanic, learner_knn()), "`n` is missing")
})

test_that("each metric has its own intervals, and is the same alone", {
  run <- function(metric, threads) {
    plain_frame(cv_coverage(
      pop_glm(c(0, 1)), learner_lda(), 40,
      metric = metric, repeats = if ("error" %in% metric) 2, reps = 10,
      seed = 1, threads = threads
    ))
  }
  both <- run(c("auc", "error"), 2)
  kinds <- c("corrected_t", "conservative_z", "nested")
  expect_identical(both$interval[1:3], kinds)
  expect_equal(both, bind_frames(list(run("auc", 1), run("error", 1))))
})

test_that("a fixed rule's squared error is covered as chi-square says", {
  zero <- learner_custom(
    function(x, y) NULL, function(model, x) numeric(nrow(x)),
    type = "numeric"
  )
  result <- cv_coverage(
    pop_glm(c(0, 0), "gaussian", sigma = 3), zero, 20, "wald",
    folds = 2, reps = 200, seed = 1
  )
  losses <- withr::with_seed(1, matrix(9 * rchisq(2e5, 1), 20))
  margin <- qnorm(0.975) * apply(losses, 2, sd) / sqrt(20)
  covered <- mean(abs(colMeans(losses) - 9) <= margin)
  expect_lt(abs(result$coverage - covered), 3 * result$se_coverage)
  expect_lt(abs(result$coverage_mean - covered), 3 * result$se_coverage_mean)
  expect_lt(abs(result$width - 2 * mean(margin)), 3 * result$se_width)
  rmse <- result_detail(result, "centres")$rmse
  expect_equal(rmse, 9 * sqrt(2 / 20), tolerance = 0.2)
  expect_match(printed(result), "squared error")
})

test_that("samples with no interval are left out and counted", {
  result <- suppressWarnings(
    cv_coverage(
      pop_glm(c(-3, 0)), learner_majority(), 20, "auto",
      metric = "auc", splits = 40, reps = 400, seed = 1
    )
  )
  lacking <- result_detail(result, "centres")$no_interval
  expect_lt(abs(lacking - plogis(3)^20), 0.08)
  expect_equal(result$coverage, 1)
  expect_match(printed(result), "samples had no interval")
})

test_that("in a population with groups, the groups are the units", {
  rows <- withr::with_seed(1, data.frame(id = 1:400, x = rnorm(400)))
  rows$y <- rows$x + sin(rows$id)
  run <- function(copies) {
    data <- rows[rep(1:400, each = copies), ]
    cv_coverage(
      pop_data(y ~ x, data, group = "id"), learner_linear(), 30,
      c("wald", "bootstrap"),
      times = 10, splits = 5, reps = 20, seed = 1
    )
  }
  expect_equal(run(3)$width, run(1)$width)
})

test_that("a failure keeps the replicates that had finished", {
  run <- function(fits, reps) {
    tiring <- first_class(function(x, y) {
      if ((fits <<- fits - 1) < 0) stop("tired")
    })
    cv_coverage(
      pop_table(Titanic), tiring, 20, "wald",
      folds = 2, reps = reps, seed = 1
    )
  }
  # Forty fits find the mean, and each replicate takes three.
  expect_error(run(40 + 3 * 7, 10), class = "cvmoments_error_learner")
  partial <- partial_result()
  expect_identical(partial$reps, 7L)
  expect_identical(partial$width, run(Inf, 7)$width)
})

test_that("the print-out names a population by its data", {
  result <- cv_coverage(
    pop_table(Titanic), learner_majority(), 20, "wald",
    reps = 10, seed = 1
  )
  expect_output(print(result), "Titanic")
})
