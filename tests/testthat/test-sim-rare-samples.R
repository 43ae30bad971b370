test_that("a variance that comes from rare samples has an honest error", {
  population <- pop_table(array(c(1, 0, 0, 1), c(2, 2)))
  exact <- cv_moments(population, learner_histogram(), 24, 2, method = "exact")
  z <- vapply(1:20, function(seed) {
    x <- cv_moments(population, learner_histogram(), 24, 2,
      statistics = "var_ce", method = "simulate", reps = 1000, seed = seed
    )
    z_scores(x, exact["var_ce"])
  }, numeric(1))
  expect_lt(max(abs(z)), 4)
})

test_that("rare flips of the whole model are allowed for", {
  cases <- rare_cases()[c("flip", "holdout_flip", "curve_flip")]
  for (case in cases) {
    expect_identical(max(far_shares(case, 1:12)), 0)
  }
})

test_that("so are rare samples of every other kind", {
  skip_unless_release()
  for (case in rare_cases()) {
    expect_identical(max(far_shares(case, 1:4)), 0)
  }
})

test_that("at most 2% of seeds lie beyond four standard errors", {
  skip_unless_release()
  for (case in rare_cases()[c("pure", "flip_auto", "holdout_flip")]) {
    expect_lte(max(far_shares(case, 1:200)), 0.02)
  }
})

test_that("a true error that cannot vary gets no allowance", {
  x <- learning_curve(pop_benchmark(2, 2, 0), learner_id3(), 10,
    method = "simulate", reps = 1000, seed = 1
  )
  expect_equal(x$se_mean_ge, 1 / 10 / 1000)
})

test_that("intervals that seldom have a width get honest errors", {
  run <- function(reps, seed) {
    cv_coverage(pop_benchmark(1, 2, 1), learner_id3(), 14, "wald",
      reps = reps, seed = seed
    )
  }
  long <- run(20000, 100)
  expect_gt(long$width, 0)
  columns <- c("coverage", "coverage_mean", "width")
  for (seed in 1:5) {
    expect_agrees(run(200, seed), long[columns], long[paste0("se_", columns)])
  }
})

test_that("errors scale with the metric, whose range may pass 1", {
  summarise <- function(unit) {
    values <- unit * rep(c(0.9, 0.1), c(3, 397))
    sums <- add_to_sums(NULL, array(values, c(1, 1, 400), list("truth")), 0)
    scale <- list(lowest = 0, highest = unit, unit = unit)
    wanted <- c("mean_ge", "var_ge")
    simulation <- list(
      formulas = function(moments, ...) {
        list(mean_ge = moments$mean("truth"), var_ge = moments$cov("truth"))
      },
      steps = function(setting) statistic_steps(wanted, 0.1, 0.1),
      watches = function(setting) list(watch_estimate("truth", NULL, scale)),
      scale = scale
    )
    summarise_setting(sums, simulation, 1, numeric(), wanted)
  }
  expect_equal(summarise(100)$value, c(100, 1e4) * summarise(1)$value)
  expect_equal(summarise(100)$error, c(100, 1e4) * summarise(1)$error)
})
