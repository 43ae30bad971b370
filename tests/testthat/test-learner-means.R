held_out_means <- function(data, learner, fold) {
  estimate <- quietly(cv_estimate(
    class ~ ., data, learner, est_splits(fold),
    metric = if (is.factor(data$class)) "brier" else "squared_error",
    seed = 1, threads = 1
  ))
  predictions <- tidy(estimate, "predictions")
  wanted <- if (is.factor(data$class)) "^prob_" else "^prediction$"
  means <- as.matrix(predictions[grep(wanted, names(predictions))])
  unname(means[order(predictions$row), , drop = FALSE])
}

expect_means <- function(data, learner, fold, plain) {
  x <- data[names(data) != "class"]
  expected <- lapply(seq_along(fold), function(i) {
    training <- fold != fold[[i]]
    plain(
      x[training, , drop = FALSE], data$class[training], x[i, , drop = FALSE],
      learner$settings
    )
  })
  testthat::expect_equal(
    held_out_means(data, learner, fold), unname(do.call(rbind, expected)),
    tolerance = 1e-10, label = learner$label
  )
}

test_that("probabilities match plain R on data full of ties and gaps", {
  for (seed in 1:6) {
    withr::local_seed(seed)
    data <- tied_frame(20, 2, seed %% 3, 2 + seed %% 4, 0.15)
    fold <- sample(rep_len(seq_len(c(2, 20)[[seed %% 2 + 1]]), 20))
    expect_means(data, learner_knn(2 * seed - 1), fold, plain_knn_mean)
    expect_means(
      data, learner_naive_bayes(seed %/% 4), fold, plain_naive_bayes_mean
    )
    expect_means(
      Filter(is.factor, data), learner_histogram(), fold, plain_histogram_mean
    )
  }
})

test_that("learner_id3() and learner_ifn() give their models' probabilities", {
  withr::local_seed(1)
  data <- tied_frame(60, 2, 2, 3, 0.1)
  test <- seq_len(60) > 40
  expect_as_model <- function(learner, model) {
    expect_equal(
      held_out_means(data, learner, 1 + test)[test, ],
      unname(as.matrix(predict(model, data[test, ], type = "prob")))
    )
  }
  training <- data[!test, ]
  expect_as_model(learner_id3(), id3(class ~ ., training))
  expect_as_model(
    learner_id3(max_depth = 2), id3(class ~ ., training, max_depth = 2)
  )
  expect_as_model(learner_ifn(0.3), ifn(class ~ ., training, alpha = 0.3))
})

test_that("empty cells, zero scores and absent classes have probabilities", {
  data <- data.frame(
    u = c("p", "p", "p", "q", "p", "r"), v = c("p", "p", "p", "q", "q", "r"),
    class = factor(c("a", "a", "a", "b", "c", "c"))
  )
  fold <- c(1, 1, 1, 1, 2, 2)
  means <- function(learner) held_out_means(data, learner, fold)[5:6, ]
  expect_equal(means(learner_histogram()), matrix(1 / 3, 2, 3))
  expect_equal(means(learner_naive_bayes()), cbind(c(0.5, 0.5), 0.5, 0))
  expect_equal(means(learner_knn(2)), cbind(c(0.75, 0.75), 0.25, 0))
  expect_equal(means(learner_random_tree())[2, ], c(0.75, 0.25, 0))
})

test_that("a random tree gives the shares of a cell that has rows", {
  withr::local_seed(1)
  data <- tied_frame(90, 1, 0, 3, 0)
  expect_means(data, learner_random_tree(), rep(1:3, 30), plain_histogram_mean)
})

test_that("neighbours predict the mean, with boundary ties in proportion", {
  data <- data.frame(x = c(5, 4.9, 5.1, 5.1, 7, 5), class = c(1:4, 100, 0) * 10)
  means <- held_out_means(data, learner_knn(3), c(1, 1, 1, 1, 1, 2))
  expect_equal(means[[6]], (10 + 2 * mean(c(20, 30, 40))) / 3)

  for (seed in 1:6) {
    withr::local_seed(seed)
    data <- tied_frame(24, seed %% 2 + 1, seed %% 3, 2, 0.15)
    data$class <- stats::rnorm(24)
    fold <- sample(rep_len(seq_len(c(3, 24)[[seed %/% 4 + 1]]), 24))
    expect_means(data, learner_knn(seed^2), fold, plain_knn_mean)
  }
})

test_that("a huge response leaves no trace once its row is held out", {
  data <- data.frame(x = c(1, 1, 1, 2), class = c(0.1, 1e30, 0.3, 5))
  expect_equal(held_out_means(data, learner_knn(2), 1:4)[[2]], 0.2)
})
