of_error_rate <- function(verb, table) {
  metrics <- data.frame(metric = "error", kind = "error", title = "error rate")
  new_result(verb, cbind(table, metric = "error"), list(metrics = metrics))
}

fold_table <- function(root, error = 0, folds = c(2, 5, 10, 50), n = 50) {
  of_error_rate("cv_moments", data.frame(
    population = "p", learner = "l", n = n, folds = folds,
    mse = root^2, se_mse = 2 * root * error, repeats = 1L, stratify = FALSE
  ))
}

split_table <- function(mean_ge, mse, se_mean_ge = 0, se_mse = 0) {
  tenths <- seq_along(mse)
  of_error_rate("holdout_moments", data.frame(
    population = "p", learner = "l", n = 50, test_fraction = tenths / 10,
    n_test = 5 * tenths, mean_ge, mse, se_mean_ge, se_mse, sampling = "fresh"
  ))
}

reason <- function(x, ...) result_detail(recommend(x, ...), "reasons")$reason

test_that("the fewest folds within the tolerance of the best are chosen", {
  table <- fold_table(c(0.13, 0.106, 0.104, 0.1))
  chosen <- function(x, ...) recommend(x, ...)$folds
  expect_identical(chosen(table), 10)
  expect_identical(chosen(table[4:1, ]), 10)
  expect_identical(chosen(table, 0), 50)
  expect_identical(chosen(table, 0.06), 5)
  expect_identical(chosen(table, 1), 2)
  expect_identical(chosen(fold_table(c(0.1, 0, 0, 0))), 5)
  expect_s3_class(recommend(table), "cv_moments")
})

test_that("each population, learner and size gets its own choice", {
  table <- rbind(
    fold_table(c(0.2, 0.1, 0.1, 0.1)),
    fold_table(c(0.4, 0.4, 0.3, 0.4), n = 60)
  )
  result <- recommend(table[c(1, 5, 2, 6, 3, 7, 4, 8), ])
  expect_identical(result$folds, c(5, 10))
  expect_output(print(result), "n = 50.*Use 5 folds.*n = 60.*Use 10 folds")
})

test_that("the reason for the folds is in plain words", {
  table <- fold_table(c(0.13, 0.106, 0.104, 0.1))
  expect_identical(reason(table), paste(
    "Use 10 folds. The estimate then misses the true error by about 0.1040",
    "(root mse). These are the fewest folds within 5% of the best: 4.0% worse",
    "than leave-one-out."
  ))
  expect_match(reason(table, 0.01), "Use leave-one-out.*by over 1% more")
  expect_match(reason(fold_table(1:4 / 10)), "also the cheapest")
  expect_match(reason(table[2, ]), "No other number")
})

test_that("doubt about folds is stated when, and only when, noise matters", {
  doubted <- function(root, error) {
    text <- reason(fold_table(root, error))
    if (grepl("noise", text)) sub(".*choice from (.*);.*", "\\1", text) else ""
  }
  expect_identical(doubted(c(0.13, 0.1051, 0.1049, 0.1), 0), "")
  # Close to each other, but far from the limit.
  expect_identical(doubted(c(0.13, 0.1001, 0.1, 0.1), 0.001), "")
  # Just outside it, and just inside it.
  expect_identical(doubted(c(0.13, 0.106, 0.1, 0.1), 0.001), "5 folds")
  expect_identical(doubted(c(0.13, 0.104, 0.1, 0.1), 0.001), "10 folds")
  # Near the limit, but with more folds than a sure choice.
  expect_identical(doubted(c(0.13, 0.1, 0.105, 0.105), 0.001), "")
  expect_identical(
    doubted(c(0.13, 0.1, 0.1, 0.1), 0.02),
    "2 folds or 10 folds or leave-one-out"
  )
})

test_that("the best-estimated split among those that cost little is chosen", {
  table <- split_table(c(0.2, 0.205, 0.209, 0.22), c(9, 4, 2, 1) / 1000)
  expect_identical(recommend(table)$test_fraction, 0.3)
  expect_identical(recommend(table, 0.03)$test_fraction, 0.2)
  expect_identical(recommend(table, 0.1)$test_fraction, 0.4)
  expect_match(reason(table), "30% of the rows \\(15 of 50\\).*0.2090.*0.04472")
  expect_match(reason(table, 0.01), "Every other split raises")
  expect_match(reason(table[2, ]), "No other split")
})

test_that("doubt about a split is stated when, and only when, noise matters", {
  doubted <- function(third, mse, ...) {
    text <- reason(split_table(c(0.2, 0.2, third, 0.3), mse / 1000, ...))
    if (grepl("noise", text)) sub(".*from a (.*) test.*", "\\1", text) else ""
  }
  expect_identical(doubted(0.2, c(9, 4, 2, 1), 0.001, 1e-4), "")
  expect_identical(doubted(0.2, c(9, 2.1, 2, 2), 0.001, 1e-4), "20%")
  expect_identical(doubted(0.209, c(9, 4, 2, 1), 0.001, 1e-4), "20%")
  expect_identical(doubted(0.211, c(9, 4, 2, 1), 0.001, 1e-4), "30%")
  expect_identical(doubted(0.211, c(9, 4, 5, 1), 0.001, 1e-4), "")
  expect_identical(doubted(0.2, c(9, 2, 2, 1)), "")
})

test_that("real results are chosen by the same rule", {
  exact <- cv_moments(pop_benchmark(2, 2, "medium"), learner_histogram(), 20)
  near <- sqrt(exact$mse) <= 1.05 * sqrt(min(exact$mse))
  expect_identical(recommend(exact)$folds, min(exact$folds[near]))
  expect_false(grepl("noise", reason(exact)))
  titanic <- pop_table(Titanic)
  rough <- cv_moments(titanic, learner_id3(), 30, reps = 20, seed = 1)
  expect_output(print(recommend(rough)), "noise")
})

test_that("a sample of over a tenth of real rows draws a warning", {
  population <- pop_data(Species ~ ., iris)
  result <- holdout_moments(population, learner_id3(), c(15, 90), reps = 20)
  expect_warning(
    recommend(result), "pop_plasmode",
    class = "cvmoments_warning_large_sample"
  )
  expect_silent(recommend(result[result$n == 15, ]))
})

test_that("bad arguments are refused by name", {
  table <- fold_table(1:4 / 10)
  expect_argument_error(recommend(), "`x` is missing")
  expect_argument_error(recommend(iris), "`x`")
  expect_argument_error(recommend(table[0, ]), "must have rows")
  expect_argument_error(recommend(fold_table(c(NA, 1, 1, 1))), "`mse`")
  expect_argument_error(recommend(table, -1), "`tolerance`")
  without_mse <- cv_moments(
    pop_benchmark(1, 2), learner_majority(), 10,
    statistics = "var_ce"
  )
  expect_argument_error(recommend(without_mse), "`statistics`")
})

test_that("repeats count in the cost, and the advice names them", {
  dealt <- function(root, repeats, stratify = FALSE) {
    table <- fold_table(root, folds = c(5, 10))
    table[c("repeats", "stratify")] <- list(repeats, stratify)
    table
  }
  once <- dealt(c(0.2, 0.104), 1L)
  both <- rbind(dealt(c(0.1, 0.1), 20L), once)
  expect_identical(recommend(both)$repeats, 1L)
  expect_match(reason(both), "fewest fits.*than 5 folds \\(20 repeats\\)")
  expect_match(reason(both, 0.01), "^Use 5 folds \\(20 repeats\\).*fewer fits")
  stratified <- rbind(once, dealt(c(0.2, 0.103), 1L, TRUE))
  expect_match(reason(stratified), "^Use 10 folds \\(stratified\\)")
})

test_that("a holdout says when the error rate cannot tell the splits apart", {
  run <- function(intercept, slope, n) {
    holdout_moments(
      pop_glm(c(intercept, rep(slope, 5))), learner_lda(), n, c(0.1, 0.3, 0.6),
      reps = 100, seed = 1
    )
  }
  expect_match(
    reason(run(-3, 0.3, 600)),
    "^The error rate cannot tell.*no predictors.*Cross-validation would"
  )
  expect_match(reason(run(0, 1, 1500)), "cannot tell.*half the rows")
  expect_match(reason(run(0, 1, 40)), "^Test on")
})

test_that("splits are called alike only if several are within the tolerance", {
  mse <- c(9, 4, 2) / 1000
  expect_match(
    reason(split_table(c(0.2, 0.201, 0.202), mse)),
    "cannot tell.*all of them.*Cross-validation would"
  )
  useless <- split_table(c(0.2, 0.25, 0.3), mse)
  attr(useless, "details")$cases <- data.frame(n = 50, baseline = 0.1)
  expect_match(reason(useless), "^The error rate is little or no better")
})

test_that("a holdout on GUSTO-I's rare deaths points to cross-validation", {
  counts <- read.csv(shared_data("gusto-counts.csv"))
  rows <- rep(seq_len(nrow(counts)), counts$patients)
  gusto <- pop_data(died ~ . - patients, counts[rows, ])
  result <- holdout_moments(
    gusto, learner_logistic(), 2000, c(0.1, 0.3, 0.7),
    reps = 30, seed = 1
  )
  expect_match(reason(result), "cannot tell.*no predictors.*Cross-validation")
})

test_that("a split is chosen when costs are negative", {
  run <- function(costs) {
    recommend(holdout_moments(
      pop_table(Titanic), learner_id3(), 30,
      metric = metric_cost(costs), reps = 100, seed = 1
    ))
  }
  expect_identical(run(-diag(2))$n_test, run(1 - diag(2))$n_test)
})
