check_exact_rows <- function(rows, reps, methods = c("simulate", "auto")) {
  for (i in seq_along(rows)) {
    row <- rows[[i]]
    for (method in methods) {
      result <- cv_moments(
        pop_table(row$p), learner_from(row$kind, row$param, row$ties), row$n,
        row$folds,
        statistics = names(row$values), method = method, reps = reps, seed = i
      )
      expect_agrees(result, as.list(row$values), label = names(rows)[[i]])
    }
  }
}

check_simulated_rows <- function(chosen, reps) {
  table <- utils::read.csv(testthat::test_path("reference", "simulated.csv"))
  columns <- c("mean_ce", "var_he", "cov_he", "var_ce")
  groups <- split(table, table[1:6], drop = TRUE)
  for (i in which(vapply(groups, chosen, logical(1)))) {
    rows <- groups[[i]]
    population <- do.call(pop_benchmark, rows[1, names(formals(pop_benchmark))])
    learner <- learner_from(rows$learner[[1]], rows$param[[1]])
    for (method in c("simulate", "auto")) {
      result <- cv_moments(
        population, learner, rows$n[[1]], rows$folds,
        statistics = columns, method = method, reps = reps, seed = i
      )
      errors <- rows[paste0("se_", columns)]
      expect_agrees(result, rows[columns], errors, names(groups)[[i]])
    }
  }
}

test_that("simulation agrees with a part of each reference table", {
  enumerated <- exact_reference("enumerated.csv")
  check_exact_rows(enumerated[seq(4, 96, 7)], 20000, "simulate")
  closed <- exact_reference("closed-form.csv")
  check_exact_rows(closed[c(1, 5, 9, 13)], 4000, "simulate")
  check_simulated_rows(function(x) x$n[[1]] == 100 && x$values[[1]] == 2, 2000)
})

test_that("simulation and auto agree with all three reference tables", {
  skip_unless_release()
  check_exact_rows(exact_reference("enumerated.csv"), 100000)
  check_exact_rows(exact_reference("closed-form.csv"), 10000)
  check_simulated_rows(function(x) x$n[[1]] == 100, 10000)
  check_simulated_rows(function(x) x$n[[1]] == 1000, 2000)
})

test_that("averaged ties and the control leave every column unbiased", {
  table <- pop_benchmark(2, 2, 0.3)
  learners <- list(
    learner_histogram(), learner_knn(2), learner_random_tree(),
    learner_naive_bayes()
  )
  exact <- cv_moments(table, learners, 7, c(2, 3, 7), method = "exact")
  auto <- cv_moments(as_plasmode(table), learners, 7, c(2, 3, 7),
    reps = 60000, seed = 1
  )
  expect_agrees(auto, exact[cv_statistics])
})

test_that("fresh rows leave no noise in the moments of the true error", {
  # Every cell is alike, so majority behaves as it does with no attributes.
  shares <- c(0.6, 0.4)
  large <- pop_table(outer(array(1, c(70, 70)), shares))
  small <- pop_table(as.array(shares))
  expect_gt(fresh_rows(list(population = large, n = 9))[[1]], 0)
  exact <- cv_moments(small, learner_majority(), 9, 3, method = "exact")
  result <- cv_moments(large, learner_majority(), 9, 3,
    method = "simulate", reps = 3000, seed = 1
  )
  expect_agrees(result, exact[cv_statistics])

  # Here the true error is constant, and all that varies is the rows' noise.
  halves <- pop_benchmark(13, 2, "high")
  result <- cv_moments(halves, learner_majority("first"), 9, 3,
    method = "simulate", reps = 3000, seed = 1
  )
  expect_agrees(result, list(mean_ge = 0.5, var_ge = 0, cov_fold_ge = 0))
  expect_lt(result$se_var_ge, 1e-5)
})

test_that("repeats and strata agree with a listing of every sample and deal", {
  labels <- as.matrix(expand.grid(rep(list(1:2), 4)))
  chance <- apply(labels, 1, function(y) prod(c(0.7, 0.3)[y]))
  deals <- list(c(1, 1, 2, 2), c(1, 2, 1, 2), c(1, 2, 2, 1))
  error <- function(fold, y) {
    vote <- function(i) which.max(tabulate(y[fold != i], 2))
    mean(y != vapply(fold, vote, numeric(1)))
  }
  balanced <- function(fold, y) abs(diff(tabulate(fold[y == 1], 2))) <= 1
  for (stratify in c(FALSE, TRUE)) {
    given <- apply(labels, 1, function(y) {
      allowed <- Filter(function(fold) !stratify || balanced(fold, y), deals)
      errors <- vapply(allowed, error, numeric(1), y)
      c(mean(errors), mean(errors^2) - mean(errors)^2)
    })
    mean_ce <- sum(chance * given[1, ])
    between <- sum(chance * given[1, ]^2) - mean_ce^2
    within <- sum(chance * given[2, ])
    for (method in c("simulate", "auto")) {
      result <- cv_moments(
        pop_table(as.array(c(0.7, 0.3))), learner_majority("first"), 4, 2,
        repeats = 3, stratify = stratify, method = method, reps = 40000,
        seed = 1
      )
      expect_agrees(
        result, list(mean_ce = mean_ce, var_ce = between + within / 3)
      )
      one_repeat <- (result$var_he + result$cov_he) / 2
      expect_equal(one_repeat, between + within, tolerance = 0.02)
    }
  }
})

test_that("with repeats, fold variances still describe one repeat", {
  table <- pop_benchmark(2, 2, 0.3)
  columns <- c("mean_ce", "var_he", "cov_he", "cov_fold_ge", "cov_ce_ge")
  exact <- cv_moments(table, learner_knn(2), 7, 3, method = "exact")
  results <- lapply(c("simulate", "auto"), function(method) {
    cv_moments(as_plasmode(table), learner_knn(2), 7, 3,
      repeats = 4, method = method, reps = 30000, seed = nchar(method)
    )
  })
  for (result in results) {
    expect_agrees(result, exact[columns])
  }
  expect_agrees(results[[2]], results[[1]]["var_ce"], results[[1]]$se_var_ce)
})

test_that("columns agree with each other, and with the kept replicates", {
  for (method in c("simulate", "auto")) {
    x <- cv_moments(pop_table(Titanic), learner_knn(), 23, c(4, Inf),
      method = method, reps = 450, keep = TRUE, seed = 1
    )
    expect_equal(x$var_ce, (x$var_he + x$cov_he * (x$folds - 1)) / x$folds)
    expect_equal(x$second_moment, x$mean_ce^2 + x$var_ce)
    expect_equal(x$bias, x$mean_ce - x$mean_ge)
    expect_equal(x$cor_ce_ge, x$cov_ce_ge / sqrt(x$var_ce * x$var_ge))
    errors <- 23 * replicates(x[2, ])$estimate
    expect_equal(errors, round(errors))
  }
  x <- cv_moments(pop_table(Titanic), learner_knn(), 23, 4,
    method = "simulate", reps = 450, keep = TRUE, seed = 1
  )
  pairs <- replicates(x)
  expect_identical(pairs$replicate, 1:450)
  expect_equal(x$mean_ce, mean(pairs$estimate))
  expect_equal(x$var_ce, var(pairs$estimate))
  expect_equal(x$var_ge, var(pairs$true_error))
  expect_equal(x$cor_ce_ge, cor(pairs$estimate, pairs$true_error))
  expect_equal(x$mse, mean((pairs$estimate - pairs$true_error)^2))
})

test_that("a row does not depend on what else the call asks for", {
  run <- function(...) {
    cv_moments(..., method = "simulate", reps = 300, seed = 1)
  }
  population <- pop_benchmark(4, 3, "medium")
  all <- run(list(population, pop_table(Titanic)), all_learners(), c(12, 30))
  for (learner in all_learners()) {
    for (statistic in c("var_ce", "cov_fold_ge", "mean_ge", "mse")) {
      alone <- run(population, learner, 30, 5, statistics = statistic)
      expect_identical(
        alone[[statistic]], merge(alone[1:4], all)[[statistic]],
        label = paste(learner$label, statistic)
      )
    }
  }
  expect_named(alone, c(
    names(all)[1:4], "mse", "se_mse", "reps", "repeats", "stratify", "metric"
  ))
})

test_that("learners share their samples, and populations do not", {
  x <- cv_moments(
    list(a = pop_table(Titanic), b = pop_table(Titanic)),
    list(one = learner_id3(), two = learner_id3()), 20, 5,
    reps = 100, seed = 1
  )
  expect_identical(x$population, c("a", "a", "b", "b"))
  expect_identical(x$mean_ce[[1]], x$mean_ce[[2]])
  expect_false(x$mean_ce[[1]] == x$mean_ce[[3]])
})

test_that("fold counts go as far as n allows", {
  folds <- function(...) {
    cv_moments(pop_table(Titanic), learner_id3(), ..., reps = 2)$folds
  }
  expect_identical(folds(100), c(2L, 5L, 10L, 20L, 100L))
  expect_identical(folds(c(2, 7)), c(2L, 2L, 5L, 7L))
  expect_identical(folds(9, c(3, 9, Inf)), c(3L, 9L))
  expect_argument_error(folds(c(5, 50), 10), "at most the number of rows, 5")
})

test_that("a correlation with a constant is NA, and no estimate has error 0", {
  x <- cv_moments(pop_benchmark(2, 2, 0), learner_id3(), 10, 2, reps = 50)
  expect_identical(x$cor_ce_ge, NA_real_)
  expect_output(print(x), "correlation is NA")
  perfect <- cv_moments(pop_benchmark(1, 2, 1), learner_id3(), 99, 3, reps = 50)
  expect_identical(perfect$mean_ce, 0)
  expect_gte(perfect$se_mean_ce, 1 / 99 / 50)
  errors <- tidy(perfect)
  expect_true(all(errors$std_error > 0 | errors$statistic == "cor_ce_ge"))
})

test_that("a sample of much of a finite population draws a warning", {
  population <- pop_data(Species ~ ., iris)
  run <- function(n) cv_moments(population, learner_id3(), n, 2, reps = 2)
  expect_silent(run(15))
  expect_warning(run(16), "plasmode", class = "cvmoments_warning_large_sample")
  expect_argument_error(run(150), "leaves none")
})

test_that("bad arguments are refused by name", {
  refused <- function(pattern, ...) {
    arguments <- list(
      population = pop_table(Titanic), learner = learner_knn(), n = 20
    )
    arguments[...names()] <- list(...)
    expect_argument_error(do.call(cv_moments, arguments), pattern)
  }
  refused("`population`", population = Titanic)
  refused("`population`", population = list())
  refused("`learner`", learner = learner_knn)
  refused("more than one", learner = list(learner_knn(), learner_knn()))
  for (n in list(1, 20.5, NA, numeric(), "20", 1e7 + 1)) {
    refused("`n`", n = n)
  }
  for (folds in list(1, 2.5, 21, NA, -Inf)) {
    refused("`folds`", folds = folds)
  }
  refused("`repeats`", repeats = 0)
  refused("`stratify`", stratify = NA)
  refused("`statistics`", statistics = "variance")
  refused("`statistics`", statistics = character())
  refused("`method`", method = "quick")
  refused("`reps`", reps = 1)
  refused("`precision`", precision = 0)
  refused("`keep`", keep = "yes")
  refused("`keep`", keep = TRUE, method = "exact")
  refused("`seed`", seed = "a")
  refused("`threads`", threads = 0)
  refused("`stratified`", stratified = TRUE)
  expect_argument_error(
    cv_moments(pop_table(Titanic), learner_knn(), 20, 2, 5), "must be named"
  )
})
