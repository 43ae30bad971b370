test_that("unequal folds of the user's give the errors worked by hand", {
  data <- data.frame(y = c("a", "a", "b", "a", "b", "a", "a"))
  folds <- c("k", "j", "k", "j", "j", "j", "k")
  result <- cv_error(y ~ 1, data, learner_majority(), folds)
  # Both models say "a", which misses one row of four and one of three.
  expect_equal(result$error, (1 / 4 + 1 / 3) / 2)
  expect_identical(result$folds, 2L)
  by_fold <- tidy(result, "folds")
  expect_identical(by_fold$fold, c("j", "k"))
  expect_identical(by_fold$n_test, c(4L, 3L))
  predictions <- tidy(result, "predictions")
  expect_identical(predictions$fold, folds)
  expect_identical(as.character(predictions$truth), data$y)
  expect_identical(as.character(predictions$prediction), rep("a", 7))
})

test_that("groups of unequal size are weighted by their rows", {
  data <- data.frame(
    y = c("a", "a", "b", "a", "b", "a", "a", "a", "a"),
    id = rep(c("p", "q", "r"), c(3, 2, 4))
  )
  run <- function(data, folds) {
    cv_error(y ~ ., data, learner_majority(), folds, group = "id", seed = 1)
  }
  # Every model says "a", which misses one row of three, one of two and none.
  result <- run(data, Inf)
  expect_equal(result$error, 2 / 9)
  expect_equal(result$error_by_row, 2 / 9)
  expect_setequal(tidy(result, "folds")$n_test, 2:4)
  expect_output(print(result), "error +error_by_row\n.* 0.2222 +0.2222")
  estimate <- cv_estimate(
    y ~ ., data, learner_majority(), est_cv(3, pool = FALSE),
    group = "id", seed = 1
  )
  expect_equal(c(estimate$estimate, estimate$estimate_by_row), c(5, 4) / 18)
  expect_output(print(estimate), "estimate_by_row")

  even <- transform(data, id = gl(3, 3))
  expect_false("error_by_row" %in% names(run(even, 3)))
  for (folds in c(4, 10)) {
    expect_argument_error(run(data, folds), paste("3 groups.*", folds, "folds"))
  }
})

test_that("with two rows a patient, folds by patient remove a false lead", {
  data <- withr::with_seed(1, twins(150))
  learners <- list(learner_knn(1), learner_naive_bayes())
  errors <- function(...) cv_error(y ~ x, data, learners, ..., seed = 1)$error
  expect_gt(diff(errors()), 0.3)
  expect_lt(max(abs(errors(group = "id") - 0.5)), 0.12)
  compare <- function(...) {
    cv_compare(y ~ x, data, learners[[1]], learners[[2]], ..., seed = 1)
  }
  expect_lt(compare()$upper, -0.2)
  expect_gt(compare(group = "id")$upper, 0)
})

test_that("rpart's error equals a loop over rsample's folds", {
  skip_if_not_installed("rpart")
  skip_if_not_installed("rsample")
  data <- rpart::kyphosis
  for (repeats in 1:2) {
    folds <- withr::with_seed(1, rsample::vfold_cv(data, 7, repeats))
    errors <- vapply(folds$splits, function(split) {
      tree <- rpart::rpart(Kyphosis ~ ., rsample::analysis(split))
      test <- rsample::assessment(split)
      mean(predict(tree, test, type = "class") != test$Kyphosis)
    }, numeric(1))
    result <- cv_error(Kyphosis ~ ., data, wrapped_rpart(), folds)
    expect_equal(tidy(result, "folds")$error, errors)
    expect_equal(result$error, mean(errors))
  }
  for (other in list(rsample::bootstraps(data, 3), rsample::vfold_cv(iris))) {
    expect_error(
      cv_error(Kyphosis ~ ., data, learner_knn(), other), "each of the 81 rows",
      class = "cvmoments_error_argument"
    )
  }
})

test_that("rpart's error equals mlr3's on the same folds", {
  skip_if_not_installed("rpart")
  skip_if_not_installed("mlr3")
  data <- rpart::kyphosis
  tree <- mlr3::lrn("classif.rpart")
  result <- cv_error(
    Kyphosis ~ ., data, list(wrapped_rpart(), learner_mlr3(tree)), 7,
    seed = 1
  )
  task <- mlr3::as_task_classif(data, target = "Kyphosis")
  folds <- factor(tidy(result, "predictions")$fold[1:81])
  resampling <- mlr3::rsmp("custom_cv")$instantiate(task, f = folds)
  utils::capture.output(resampled <- mlr3::resample(task, tree, resampling))
  expect_equal(result$error, rep(unname(resampled$aggregate()), 2))
})

test_that("each built-in prediction is that of a refit without its fold", {
  data <- study_rows()
  for (learner in list(learner_naive_bayes(), learner_knn(1), learner_id3())) {
    result <- cv_error(y ~ u, data, learner, 4, repeats = 2, seed = 1)
    found <- tidy(result, "predictions")
    for (part in split(found, found[c("repetition", "fold")])) {
      held_out <- seq_len(60) %in% part$row
      again <- tidy(cv_error(y ~ u, data, learner, held_out), "predictions")
      expect_identical(part$prediction, again$prediction[part$row])
    }
  }
  tree <- id3(y ~ u, data[!held_out, ])
  expect_identical(part$prediction, predict(tree, data[part$row, ]))
})

test_that("stratified folds are a balanced partition, rare classes too", {
  withr::local_seed(1)
  spread <- function(counts) diff(range(counts))
  for (trial in 1:15) {
    counts <- c(1, sample(20, sample(3, 1), replace = TRUE) + 1)
    data <- data.frame(y = sample(rep(letters[seq_along(counts)], counts)))
    folds <- min(nrow(data), sample(2:12, 1))
    expect_warning(
      result <- cv_error(
        y ~ 1, data, learner_majority(), folds,
        stratify = TRUE
      ),
      if (folds < nrow(data)) "\"a\".*fewer rows" else NA
    )
    found <- tidy(result, "predictions")
    by_class <- table(factor(found$fold, seq_len(folds)), found$truth)
    expect_identical(found$row, seq_len(nrow(data)))
    expect_lte(max(spread(rowSums(by_class)), apply(by_class, 2, spread)), 1)
  }
})

test_that("learners share their folds, and repeats do not", {
  learners <- list(learner_knn(), first_class())
  result <- cv_error(y ~ u, study_rows(), learners, repeats = 2, seed = 1)
  folds <- matrix(tidy(result, "predictions")$fold, 60)
  expect_identical(folds[, 1:2], folds[, 3:4])
  expect_false(identical(folds[, 1], folds[, 2]))
})

test_that("majority's leave-one-out on balanced classes is always wrong", {
  result <- cv_error(Species ~ ., iris, learner_majority(), Inf)
  expect_identical(c(result$folds, result$error), c(150, 1))
})

test_that("random ties are fair, and alike on any number of threads", {
  data <- data.frame(x = factor(1:600), y = c("a", "b", "c"))
  run <- function(threads) {
    suppressWarnings(
      cv_error(y ~ x, data, learner_histogram(), seed = 1, threads = threads),
      classes = "cvmoments_warning_identifier"
    )
  }
  counts <- table(tidy(run(1), "predictions")$prediction)
  expect_gt(stats::chisq.test(counts)$p.value, 0.001)
  expect_identical(run(2), run(1))
})

test_that("rows without a class leave the user's folds in place", {
  data <- study_rows()
  data$y[c(2, 9)] <- NA
  folds <- replace(rep(1:3, 20), 2, NA)
  expect_message(
    result <- cv_error(y ~ u, data, learner_id3(), folds),
    class = "cvmoments_message_dropped"
  )
  found <- tidy(result, "predictions")
  expect_identical(found$row, setdiff(1:60, c(2, 9)))
  expect_identical(found$fold, folds[found$row])
})

test_that("bad arguments are refused by name", {
  refused <- function(pattern, ...) {
    expect_error(
      cv_error(y ~ u, study_rows(), learner_knn(), ...), pattern,
      class = "cvmoments_error_argument"
    )
  }
  bad_folds <- list(
    1, 2.5, 61, NA, NULL, "ten", c(5, 10), rep(1, 60), c(NA, rep(1:2, 30)[-1]),
    as.list(1:60), complex(real = 1:60), matrix(1:2, 30, 2)
  )
  for (folds in bad_folds) {
    refused("`folds`", folds = folds)
  }
  refused("`repeats`", repeats = 0)
  refused("`repeats`", repeats = 1e9)
  refused("`stratify`", stratify = "y")
  refused("your own", folds = rep(1:2, 30), repeats = 2)
  refused("`repets`", repets = 2)
  refused("must be named", 5, 2)
})

test_that("fold labels of different types bind as text", {
  run <- function(learner, folds) {
    cv_error(am ~ qsec, mtcars, learner, folds, seed = 1)
  }
  bound <- rbind(
    run(learner_lda(), 2), NULL, run(learner_knn(), rep(c("a", "b"), 16))
  )
  expect_identical(tidy(bound, "folds")$fold, c("1", "2", "a", "b"))
})
