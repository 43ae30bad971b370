compare_on_random_frames <- function(seeds) {
  for (seed in seeds) {
    withr::local_seed(seed)
    data <- tied_frame(
      30, sample(0:3, 1), sample(0:2, 1, prob = c(2, 1, 1)), sample(2:4, 1),
      sample(c(0, 0.2), 1)
    )
    ties <- sample(c("random", "random", "first", "last"), 1)
    n <- sample(c(2, 7, 20), 1, prob = c(1, 3, 6))
    learners <- list(
      learner_majority(ties), learner_knn(sample(c(1:7, 25), 1), ties),
      learner_naive_bayes(sample(c(0, 0.5), 1), ties)
    )
    for (learner in learners) {
      expect_as_plain(learner, data, n, min(n, sample(c(3, 20), 1)), seed)
    }
  }
}

test_that("simple learners match plain R on data full of ties and gaps", {
  compare_on_random_frames(1:10)
})

test_that("simple learners match plain R on many more such data", {
  skip_unless_release()
  compare_on_random_frames(11:120)
})

test_that("numbers are binned as cut() bins them at quantile()", {
  withr::local_seed(1)
  for (bins in c(1, 2, 3, 4, 7)) {
    data <- tied_frame(41, 1, 2, 3, 0.1)
    plain <- data
    plain[2:3] <- lapply(data[2:3], function(x) {
      cuts <- quantile(x, seq_len(bins - 1) / bins, na.rm = TRUE)
      cut(x, unique(c(-Inf, cuts + 1e-9, Inf)))
    })
    expect_as_plain(learner_histogram(bins), data, 28, 4, bins, plain)
  }
})

test_that("neighbours are found among hundreds of levels or attributes", {
  withr::local_seed(1)
  many_levels <- tied_frame(24, 2, 0, 2, 0.1)
  many_levels$x1 <- factor(sample(c(1, 257, 300), 24, TRUE), 1:300)
  expect_as_plain(learner_knn(3), many_levels, 18, 3, 1)
  for (attributes in c(254, 255)) {
    wide <- tied_frame(12, attributes, 0, 2, 0)
    expect_as_plain(learner_knn(3), wide, 9, 3, 1)
  }
})

test_that("a vote among thousands of tied rows is hypergeometric", {
  data <- data.frame(class = factor(rep(c("a", "b"), c(3050, 2950))))
  population <- pop_data(class ~ 1, data)
  drawn <- table(sample_rows(population, 5000, 1)$class)
  left <- table(data$class) - drawn
  a_wins <- phyper(1200, drawn[["a"]], drawn[["b"]], 2401, lower.tail = FALSE)
  error <- (a_wins * left[["b"]] + (1 - a_wins) * left[["a"]]) / 1000
  record <- first_record(population, learner_knn(2401), 5000, 2, 1)
  expect_equal(record[["truth"]], error)

  levels(data$class) <- c("a", "b", "never")
  record <- first_record(
    pop_data(class ~ 1, data), learner_knn(2401), 5000, 2, 1
  )
  expect_equal(record[["truth"]], error)

  three <- data.frame(class = factor(rep_len(c(1, 2, 3, 1, 2), 122)))
  learner <- learner_knn(30)
  drawn <- sample_rows(pop_data(class ~ 1, three), 120, 1)
  left <- data.frame(class = rep(1:3, table(three) - table(drawn)))
  record <- first_record(pop_data(class ~ 1, three), learner, 120, 2, 1)
  expect_equal(record[["truth"]], plain_error(learner, drawn, left))
})

test_that("hundreds of classes share a tied vote fairly", {
  data <- data.frame(class = factor(rep(1:300, rep(c(8, 1), c(100, 200)))))
  population <- pop_data(class ~ 1, data)
  drawn <- c(table(sample_rows(population, 400, 1)$class))
  left <- c(table(data$class)) - drawn
  pairs <- choose(drawn, 2)
  outright <- choose(drawn, 3) + pairs * (400 - drawn)
  three_way <- drawn * (choose(400 - drawn, 2) - (sum(pairs) - pairs))
  wins <- (outright + three_way / 3) / choose(400, 3)
  record <- first_record(population, learner_knn(3), 400, 2, 1)
  expect_equal(1 - record[["truth"]], sum(wins * left) / 600)

  # With one row a class, three neighbours always tie, and the first of them
  # wins: class c does so with chance choose(12 - c, 2) / choose(12, 3).
  data <- data.frame(class = factor(c(1:12, rep(2, 4000))))
  folds <- rep(1:2, c(12, 4000))
  errors <- cv_error(class ~ 1, data, learner_knn(3, "first"), folds, seed = 1)
  expect_lt(abs(tidy(errors, "folds")$error[[2]] - (1 - 45 / 220)), 0.025)
})

test_that("naive Bayes does not underflow on thousands of attributes", {
  withr::local_seed(1)
  expect_as_plain(
    learner_naive_bayes(0.5), tied_frame(8, 900, 0, 2, 0), 6, 2, 1
  )
})

test_that("the units and origin of numbers change nothing", {
  learners <- list(learner_naive_bayes(), learner_knn(), learner_histogram())
  predictions <- function(scale, shift) {
    data <- cbind(iris[1:4] * scale + shift, iris[5])
    tidy(cv_error(Species ~ ., data, learners, seed = 1), "predictions")
  }
  expect_identical(predictions(1e90, 0), predictions(1, 0))
  expect_identical(predictions(1e-200, 0), predictions(1, 0))
  expect_identical(predictions(1, 1e6), predictions(1, 0))
})

test_that("naive Bayes predicts as e1071 does", {
  skip_if_not_installed("e1071")
  withr::local_seed(1)
  class <- factor(sample(c("a", "b", "c"), 600, TRUE, c(3, 2, 1)))
  shift <- as.integer(class)
  data <- data.frame(
    class,
    length = rnorm(600, shift, shift), weight = rexp(600, shift),
    colour = factor(rbinom(600, 3, shift / 4)), open = factor(runif(600) < 0.4)
  )
  test <- seq_len(600) > 300
  for (laplace in c(0, 1)) {
    model <- e1071::naiveBayes(class ~ ., data[!test, ], laplace = laplace)
    expect_identical(
      held_out(data, learner_naive_bayes(laplace), test),
      predict(model, data[test, ], threshold = 0)
    )
  }
  data[-1] <- lapply(data[-1], function(x) replace(x, runif(600) < 0.1, NA))
  model <- e1071::naiveBayes(data[!test, -1], class[!test])
  expect_identical(
    held_out(data, learner_naive_bayes(), test),
    predict(model, data[test, ], threshold = 0)
  )
})

test_that("nearest neighbours predict as class::knn does", {
  skip_if_not_installed("class")
  withr::local_seed(1)
  x <- cbind(a = runif(400, 0, 50), b = rnorm(400))
  class <- factor(runif(400) < plogis(x[, "a"] / 10 - 2.5))
  test <- seq_len(400) > 200
  scaled <- scale(x, FALSE, apply(x[!test, ], 2, function(x) diff(range(x))))
  for (k in c(1, 5, 11)) {
    for (column in colnames(x)) {
      expect_identical(
        held_out(data.frame(class, x[, column]), learner_knn(k), test),
        class::knn(
          scaled[!test, column, drop = FALSE],
          scaled[test, column, drop = FALSE],
          class[!test], k
        )
      )
    }
  }
})

test_that("every learner copes with awkward data", {
  for (seed in 1:25) {
    withr::local_seed(seed)
    data <- awkward_frame(sample(c(3, 5, 30), 1))
    data[] <- lapply(data, function(x) {
      if (is.double(x)) replace(x, which(abs(unclass(x)) > 1e100), NA) else x
    })
    data$y <- c("one", "two", as.character(data$y[-(1:2)]))
    errors <- quietly(cv_error(y ~ ., data, all_learners(), Inf, seed = seed))
    predictions <- tidy(errors, "predictions")
    expect_false(anyNA(predictions$prediction))
    expect_identical(nrow(predictions), sum(errors$folds))
  }
})

test_that("deterministic learners do not depend on the order of rows", {
  learners <- list(
    learner_majority("first"), learner_histogram(ties = "last"),
    learner_naive_bayes(ties = "first"), learner_id3(), learner_ifn()
  )
  for (seed in 1:10) {
    withr::local_seed(seed)
    data <- tied_frame(25, 2, 2, 3, 0.1)
    order <- sample(25)
    predictions <- function(data) {
      errors <- cv_error(class ~ ., data, learners, Inf, seed = 1)
      matrix(tidy(errors, "predictions")$prediction, 25)
    }
    expect_identical(predictions(data[order, ]), predictions(data)[order, ])
  }
})

test_that("infinite values are extremes, or are refused by name", {
  data <- transform(iris, Petal.Width = replace(Petal.Width, 150, Inf))
  large <- transform(iris, Petal.Width = replace(Petal.Width, 150, 1e6))
  for (learner in list(learner_histogram(), learner_random_tree())) {
    expect_identical(
      cv_error(Species ~ ., data, learner, seed = 1),
      cv_error(Species ~ ., large, learner, seed = 1)
    )
  }
  for (learner in list(learner_naive_bayes(), learner_knn())) {
    expect_data_error(cv_error(Species ~ ., data, learner), "Petal.Width")
    expect_data_error(
      learning_curve(pop_data(Species ~ ., data), learner, 10), "Petal.Width"
    )
  }
})

test_that("learners are labelled by their settings, and print them", {
  expect_identical(learner_majority()$label, "majority")
  expect_identical(learner_knn()$label, "knn(k = 5)")
  expect_identical(
    learner_id3("normalized", 3)$label,
    "id3(criterion = normalized, max_depth = 3)"
  )
  expect_output(print(learner_histogram()), "bins = 4, ties = random")
})

test_that("bad settings are refused by name", {
  expect_argument_error(learner_knn(0), "`k`")
  expect_argument_error(learner_knn(2.5), "whole number")
  expect_argument_error(learner_knn(NULL), "`k`")
  expect_argument_error(learner_majority("any"), "\"first\"")
  expect_argument_error(learner_histogram(NA), "`bins`")
  expect_argument_error(learner_naive_bayes(-1), "`laplace`")
  expect_argument_error(learner_id3("ratio"), "`criterion`")
  expect_argument_error(learner_id3(max_depth = -1), "`max_depth`")
  expect_argument_error(learner_ifn(1), "`alpha`")
})

test_that("an altered learner is refused", {
  altered <- function(...) {
    learner <- utils::modifyList(learner_knn(), list(...))
    cv_error(Species ~ ., iris, learner)
  }
  expect_error(altered(kind = "jungle"), class = "cvmoments_error_altered")
  expect_error(altered(kind = "from"), class = "cvmoments_error_altered")
  expect_error(altered(settings = NULL), class = "cvmoments_error_altered")
  expect_argument_error(altered(settings = list(k = -1)), "`k`")
  expect_error(altered(format_version = 99), class = "cvmoments_error_format")
})
