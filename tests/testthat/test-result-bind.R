results <- example_results()

test_that("replicates follow their rows through subsetting and binding", {
  x <- results$cv_moments
  all <- replicates(x)
  keys <- c(names(x)[1:4], "repeats", "stratify", "metric")
  expect_named(all, c(keys, "replicate", "estimate", "true_error"))
  expect_identical(replicates(x[2, ])$estimate, all$estimate[61:120])
  expect_identical(replicates(x[c(names(x)[1:4], "mse")]), all)
  expect_identical(replicates(subset(x, folds == 3))$folds, rep(3L, 120))
  expect_identical(rbind(x[1, ], NULL, x[-1, ]), x)
  expect_argument_error(replicates(results$holdout_moments), "keep = TRUE")
  expect_argument_error(replicates(results$cv_error), "cv_moments")
})

test_that("rbind() fills the statistics that a result lacks", {
  x <- results$cv_moments
  few <- x[1:2, c(names(x)[1:4], "mse", "se_mse", "reps")]
  both <- do.call(rbind, list(a = few, b = x[3:4, ], c = data.frame()))
  expect_s3_class(both, "cv_moments")
  expect_named(both, names(x))
  expect_identical(both$mse, x$mse)
  expect_identical(both$bias, c(NA, NA, x$bias[3:4]))
  expect_identical(replicates(both), replicates(x))
  text <- paste(capture.output(both), collapse = " ")
  expect_match(text, "made without it")
  expect_false(grepl("constant", text))
  expect_identical(class(rbind(x, as.data.frame(x))), "data.frame")
})

test_that("binding never mixes replicates, or loses them in silence", {
  x <- results$cv_moments
  rerun <- cv_moments(pop_table(Titanic), learner_id3(), 12, 3,
    reps = 10, keep = TRUE, seed = 1
  )
  both <- rbind(x, rerun)
  expect_argument_error(replicates(both[5, ]), "distinct keys")
  expect_warning(
    kept <- replicates(both), "2 of its rows",
    class = "cvmoments_warning_incomplete"
  )
  expect_identical(kept, replicates(x[-3, ]))

  errors <- results$cv_error
  errors$learner[[2]] <- "renamed"
  expect_warning(tidy(errors, "folds"), class = "cvmoments_warning_incomplete")
  expect_argument_error(tidy(errors[2, ], "predictions"), "no predictions")
})

test_that("rows match on all their columns together", {
  table <- data.frame(a = factor(c("x", "y")), b = c(1e5, 2), c = 0)
  x <- data.frame(a = c("x", "x", "y", "z"), b = c(100000L, 2L, 2L, 2L))
  expect_identical(rows_in(x, table, names(x)), c(TRUE, FALSE, TRUE, FALSE))
  expect_identical(rows_in(x, table[0, ], names(x)), logical(4))
})

test_that("a result without its keys is a plain data frame", {
  x <- results$cv_moments
  expect_identical(
    x[c("folds", "mse")], data.frame(folds = x$folds, mse = x$mse)
  )
  expect_identical(x[, "mse"], x$mse)
  expect_identical(class(x[1:4]), "data.frame")
  x$folds <- NULL
  expect_output(print(x), "se_mean_ce")
  expect_argument_error(tidy(x), "key columns")
})

test_that("dplyr works on results", {
  skip_if_not_installed("dplyr")
  x <- results$cv_moments
  kept <- dplyr::arrange(dplyr::filter(x, folds == 3), dplyr::desc(learner))
  expect_identical(nrow(replicates(kept)), 120L)
  expect_output(print(dplyr::mutate(kept, root = sqrt(mse))), "root")
  expect_output(print(dplyr::select(x, folds, mse)), "mse")
  expect_draws(dplyr::bind_rows(x[1:2, ], x[3:4, ]))
  best <- dplyr::summarise(dplyr::group_by(x, learner), mse = min(mse))
  expect_identical(sort(best$mse), sort(c(min(x$mse[1:2]), min(x$mse[3:4]))))
})

binders <- function() {
  testthat::skip_if_not_installed("dplyr")
  list(rbind = rbind, dplyr = dplyr::bind_rows, vctrs = vctrs::vec_rbind)
}

dealt <- function(..., folds = c(2, 5), n = 20) {
  cv_moments(pop_table(Titanic), learner_knn(), n, folds, ...,
    method = "simulate", reps = 30, keep = TRUE, seed = 1
  )
}

test_that("every way to bind keeps how the folds were dealt", {
  plain <- dealt()
  repeated <- dealt(repeats = 3)
  stratified <- dealt(stratify = TRUE)
  for (bind in binders()) {
    x <- bind(plain, repeated, stratified)
    expect_s3_class(x, "cv_moments")
    expect_identical(x$repeats, rep(c(1L, 3L, 1L), each = 2))
    expect_identical(x$stratify, rep(c(FALSE, FALSE, TRUE), each = 2))
    expect_identical(bind(repeated, plain)$repeats, c(3L, 3L, 1L, 1L))
    expect_identical(unique(tidy(x[3:4, ])$repeats), 3L)
    expect_output(print(x[3, ]), "3 repeats")
    expect_identical(class(x[names(x) != "repeats"]), "data.frame")
    expect_named(bind(plain, dealt(n = 21)), names(plain))
    same <- bind(repeated, dealt(repeats = 3, n = 21))
    expect_output(print(same), "n = 21, 3 repeats")
  }
  expect_identical(
    replicates(rbind(plain, repeated)[3:4, ])$estimate,
    replicates(repeated)$estimate
  )
  plain[2, ] <- repeated[2, ]
  expect_identical(plain$repeats, c(1L, 3L))
  repeated$learner <- "renamed"
  expect_output(print(repeated[1, ]), "3 repeats")
  foreign <- as.data.frame(stratified)
  expect_identical(nrow(recommend(dplyr::bind_rows(repeated, foreign))), 2L)
  foreign$repeats <- NULL
  expect_argument_error(
    recommend(dplyr::bind_rows(repeated, foreign)), "`repeats`"
  )
})

test_that("binding keeps the sampling of holdouts and the repeats of errors", {
  split <- function(...) {
    holdout_moments(pop_table(Titanic), learner_knn(), 20, 0.5, ..., reps = 9)
  }
  error <- function(...) cv_error(Species ~ ., iris, learner_id3(), 3, ...)
  for (bind in binders()) {
    x <- bind(split(), split(sampling = "fixed"))
    expect_identical(x$sampling, c("fresh", "fixed"))
    expect_identical(nrow(recommend(x)), 2L)
    expect_identical(bind(error(), error(repeats = 2))$repeats, 1:2)
  }
})

test_that("no row is given the details of another run", {
  run <- function(seed) {
    learners <- list(learner_id3(), learner_knn())
    cv_error(Species ~ ., iris, learners, 3, seed = seed)
  }
  first <- run(1)
  second <- run(2)
  own_or_none <- function(row) {
    found <- tryCatch(tidy(row, "predictions"), cvmoments_error = function(e) 0)
    own <- tidy(second[2, ], "predictions")
    identical(found, 0) || identical(found[names(own)], own)
  }
  for (bind in c(binders(), rbind.data.frame)) {
    both <- bind(first, second)
    expect_true(own_or_none(both[4, ]))
    expect_true(own_or_none(dplyr::slice(both, 4)))
    expect_true(own_or_none(bind(first[1, ], second[2, ])[2, ]))
    labelled <- Map(dplyr::mutate, list(first, second), repeats = 1:2)
    expect_true(own_or_none(do.call(bind, labelled)[4, ]))
  }
  expect_true(own_or_none(vctrs::vec_slice(dplyr::bind_rows(first, second), 4)))
  first[2, ] <- second[2, ]
  expect_true(own_or_none(first[2, ]))
  expect_identical(tidy(first[1, ], "folds"), tidy(run(1)[1, ], "folds"))
})

test_that("a selection keeps the last keys in which its rows agree", {
  columns <- c("population", "learner", "n", "folds", "mse", "se_mse")
  repeated <- dealt(repeats = 3, metric = "brier")[columns]
  expect_named(repeated, columns)
  expect_output(print(repeated[1, ]), "3 repeats, Brier score")
  expect_identical(recommend(repeated)$repeats, 3L)
  for (bind in binders()) {
    both <- bind(repeated, dealt()[columns])
    expect_identical(both$repeats, c(3L, 3L, 1L, 1L))
    expect_identical(both$metric, rep(c("brier", "error"), each = 2))
  }
})

test_that("results of release 1 keep how their folds were dealt", {
  saved <- read_fixture("format-1")$results$cv_moments[1, ]
  attr(saved, "details")$dealing <-
    cbind(as.data.frame(saved)[1:4], how = "stratified, 12 repeats")
  expect_output(print(saved), "stratified, 12 repeats")
  for (bind in binders()) {
    expect_identical(bind(dealt(), saved)$repeats, c(1L, 1L, 12L))
    expect_identical(bind(saved, dealt())$stratify, c(TRUE, FALSE, FALSE))
  }
})

test_that("every result of release 2 binds with a new one", {
  saved <- read_fixture("release-2")
  other <- list(other = learner_naive_bayes(2))
  names <- grep("^(default|brier)[.]", names(saved$results), value = TRUE)
  for (name in names) {
    old <- saved$results[[name]]$object
    metric <- if (startsWith(name, "brier")) "brier"
    new <- make_result(sub(".*[.]", "", name), saved$rows, other, metric)
    last_keys <- intersect(
      c("metric", "repeats", "stratify", "sampling"), names(tidy(new))
    )
    for (bind in binders()) {
      for (both in list(bind(old, new), bind(new, old), bind(old, old[0, ]))) {
        expect_identical(class(both), class(new))
        expect_identical(
          unique(tidy(both)[last_keys]), unique(tidy(new)[last_keys])
        )
      }
    }
    expect_identical(capture.output(rbind(old)), capture.output(old))
    expect_identical(tidy(old[nrow(old), ]), tidy(rbind(old)[nrow(old), ]))
  }
})

test_that("errors of classes and of numbers bind, with any fold labels", {
  classes <- cv_error(am ~ qsec, mtcars, learner_lda(), rep(c("a", "b"), 16))
  numbers <- cv_error(mpg ~ wt, mtcars, learner_linear(), 4)
  both <- rbind(classes, numbers)
  expect_identical(tidy(both, "folds")$fold, c("a", "b", "1", "2", "3", "4"))
  expect_identical(tidy(both, "predictions")$truth, c(mtcars$am, mtcars$mpg))
})

test_that("advice knows the apparent value by any label, however it is bound", {
  run <- function(estimator) {
    estimator_moments(
      pop_table(Titanic), learner_majority(), 100, estimator,
      reps = 50, seed = 1
    )
  }
  held_out <- run(list(apparent = est_holdout(0.05)))
  resubstituted <- run(list(`10-fold` = est_apparent()))
  expect_lt(resubstituted$rmse, held_out$rmse)
  for (bind in binders()) {
    chosen <- recommend(bind(held_out, resubstituted))
    expect_identical(chosen$estimator, "apparent")
    expect_output(print(chosen), "No\\s+repeated\\s+splits")
  }
})
