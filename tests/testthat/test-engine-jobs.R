every_verb <- function(threads) {
  rows <- pop_data(Species ~ ., iris)
  table <- pop_benchmark(4, 3, "medium")
  common <- list(seed = 1, threads = threads)
  calls <- list(
    list(cv_moments, table, all_learners(), 40, precision = 0.08, repeats = 2),
    list(cv_moments, rows, all_learners(), 15, reps = 99, stratify = TRUE),
    list(holdout_moments, rows, all_learners(), 40, reps = 99, keep = TRUE),
    list(learning_curve, table, all_learners(), 9, reps = 99),
    list(cv_coverage, table, learner_random_tree(), 20, reps = 20),
    list(cv_error, Species ~ ., iris, all_learners(), repeats = 3),
    list(cv_interval, Species ~ ., iris, all_learners(), repeats = 3)
  )
  lapply(calls, function(call) do.call(call[[1]], c(call[-1], common)))
}

test_that("one seed gives one result on any number of threads", {
  expect_identical(every_verb(2), every_verb(1))
})

test_that("a fork gives the same result after its parent used threads", {
  skip_on_os("windows")
  run <- function(i) {
    cv_moments(pop_table(Titanic), learner_knn(), 30,
      reps = 500, seed = 1, threads = 2
    )
  }
  parent <- run()
  expect_identical(
    parallel::mclapply(1:2, run, mc.cores = 2), list(parent, parent)
  )
})

test_that("set.seed() repeats a result, and a seed leaves the state alone", {
  run <- function(...) {
    cv_moments(pop_table(Titanic), learner_id3(), 10, 2, reps = 20, ...)
  }
  withr::local_seed(1)
  first <- run()
  expect_false(identical(run(), first))
  set.seed(1)
  expect_identical(run(), first)
  state <- .Random.seed
  expect_false(identical(run(seed = 1), run(seed = -1)))
  expect_identical(.Random.seed, state)
})

test_that("a record is the same in any range", {
  request <- list(method = "auto", keep = FALSE)
  for (population in list(pop_data(Species ~ ., iris), pop_benchmark(2, 2))) {
    for (learner in all_learners()) {
      case <- study_cases(population, learner, 12, 2)[[1]]
      study <- cv_study(case, c(5, Inf), 2L, FALSE, request)
      design <- study$simulate(1:2, cv_statistics)$engine_spec
      job <- new_job(case, design, list(seed = 1))
      expect_identical(
        run_range(job, 17, 3, 1, NULL)$records,
        run_range(job, 0, 20, 1, NULL)$records[, , 18:20]
      )
    }
  }
})

# A time limit reaches C exactly as an interrupt does. Each of these would run
# for hours if it were not heard.
test_that("work stops when R asks it to, even inside one replicate", {
  withr::local_seed(1)
  rows <- data.frame(matrix(runif(4e5), ncol = 4), y = runif(1e5) < 0.5)
  population <- pop_plasmode(y ~ ., rows, rep(0.5, 1e5))
  stopped <- function(learner, threads) {
    on.exit(setTimeLimit())
    setTimeLimit(elapsed = 0.4, transient = TRUE)
    cv_moments(
      population, learner, 1e5, Inf,
      repeats = 1e4, reps = 8, threads = threads
    )
  }
  for (learner in all_learners()) {
    expect_error(stopped(learner, 2), "time limit")
  }
  expect_error(stopped(learner_knn(), 1), "time limit")
  population <- pop_table(array(1, c(1, 3)))
  expect_error(stopped(learner_knn(9e4), 1), "time limit")
  expect_identical(
    cv_error(Species ~ 1, iris, learner_majority(), Inf)$error, 1
  )
})

test_that("estimators stop when R asks them to, and go on working", {
  data <- clinical_rows(2e4)
  population <- pop_plasmode(y ~ ., data, plogis(data$age))
  stopped <- function(work) {
    on.exit(setTimeLimit())
    setTimeLimit(elapsed = 1, transient = TRUE)
    work
  }
  metrics <- c("auc", "brier", "calibration_slope")
  endless <- list(est_cv(2, 1e6, pool = TRUE), est_bootstrap("optimism", 1e6))
  for (estimator in endless) {
    expect_error(
      stopped(
        estimator_moments(
          population, learner_lda(), 2e4, estimator,
          metric = metrics
        )
      ),
      "time limit"
    )
  }
  expect_error(
    stopped(cv_estimate(y ~ ., data, learner_forest(200), est_cv(Inf))),
    "time limit"
  )
  expect_identical(
    cv_estimate(Species ~ 1, iris, learner_majority(), est_cv(Inf))$estimate, 1
  )
})

test_that("long work shows its progress", {
  withr::local_options(cli.progress_show_after = 0, cli.dynamic = FALSE)
  messages <- capture_messages(
    cv_moments(pop_table(Titanic), learner_id3(), 10, 2, reps = 20)
  )
  expect_match(messages, "Resampling.*%", all = FALSE)
})

test_that("the threads asked for are held to what is allowed", {
  withr::local_envvar(OMP_NUM_THREADS = NA)
  expect_identical(choose_threads(1e6), .Call(ffi_thread_limit))
  withr::with_envvar(
    c(OMP_NUM_THREADS = "1,4"), expect_identical(choose_threads(2), 1L)
  )
  withr::local_options(cvmoments.threads = 1)
  expect_identical(choose_threads(NULL), 1L)
})

test_that("a model from mgcv does not take the threads away", {
  skip_if_not_installed("mgcv")
  before <- choose_threads(2)
  mgcv::gam(am ~ s(wt, k = 4), stats::binomial, mtcars)
  expect_identical(choose_threads(2), before)
})
