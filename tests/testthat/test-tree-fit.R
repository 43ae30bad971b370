expect_model_properties <- function(fit, seed) {
  withr::local_seed(seed)
  data <- awkward_frame(130)
  train <- data[seq_len(sample(c(1, 2, 10, 40, 100), 1)), ]
  model <- quietly(fit(y ~ ., train))
  classes <- predict(model, data)
  shares <- predict(model, data, type = "prob")
  expect_equal(levels(classes), levels(data$y))
  expect_equal(dim(shares), c(130, 4))
  expect_equal(rowSums(shares), rep(1, 130))
  expect_equal(shares[cbind(1:130, classes)], apply(shares, 1, max))

  shuffled <- train[sample(nrow(train)), ]
  expect_identical(quietly(fit(y ~ ., shuffled))$nodes, model$nodes)
  rows <- sample(130)
  expect_identical(predict(model, rev(data[rows, ])), classes[rows])
  alone <- quietly(predict(model, data[rows[[1]], ]))
  expect_identical(alone, classes[rows[[1]]])
  expect_identical(predict(model, droplevels(data[1:9, ])), classes[1:9])
  expect_equal(summary(model)$error, mean(predict(model, train) != train$y))
  expect_output(print(model), "training row")
}

for (name in names(model_fitters)) {
  fit <- model_fitters[[name]]

  test_that(paste(name, "keeps its properties on random data frames"), {
    for (seed in 1:20) expect_model_properties(fit, seed)
  })

  test_that(paste(name, "keeps them on many more"), {
    skip_unless_release()
    for (seed in 21:120) expect_model_properties(fit, seed)
  })

  test_that(paste(name, "does not depend on the container"), {
    skip_if_not_installed("dplyr")
    skip_if_not_installed("data.table")
    withr::local_seed(1)
    containers <- list(
      dplyr::as_tibble, data.table::as.data.table,
      function(data) dplyr::group_by(data, y)
    )
    for (i in 1:3) {
      data <- awkward_frame(80)
      model <- quietly(fit(y ~ ., data))
      for (contain in containers) {
        expect_identical(quietly(fit(y ~ ., contain(data)))$nodes, model$nodes)
        expect_identical(predict(model, contain(data)), predict(model, data))
      }
    }
  })
}

for (name in names(model_fitters)) {
  fit <- model_fitters[[name]]

  test_that(paste(name, "follows its formula"), {
    leaky <- data.frame(id = 1:150, iris)
    model <- fit(Species ~ . - id, leaky)
    expect_identical(model$nodes, fit(Species ~ ., iris)$nodes)
    expect_length(predict(model, iris[1:4]), 150)

    null <- fit(Species ~ 1, iris[-1, ])
    expect_equal(predicted(null, z = 1:2), rep("versicolor", 2))
    expect_identical(
      predict(fit(Species ~ log(Petal.Width), iris), iris),
      predict(fit(Species ~ Petal.Width, iris), iris)
    )
  })

  test_that(paste(name, "takes any kind of class, and drops blank ones"), {
    x <- rep(1:2, each = 10)
    for (y in list(x == 2, x * 5, c("no", "yes")[x])) {
      expect_identical(
        predict(fit(y ~ x, data.frame(x, y)), data.frame(x)), factor(y)
      )
    }
    blank <- data.frame(x = c(x, 1, 1), y = c(letters[x], NA, " "))
    expect_message(
      model <- fit(y ~ x, blank), "2 rows",
      class = "cvmoments_message_dropped"
    )
    expect_equal(summary(model)$rows, 20)
  })

  test_that(paste(name, "fits a fold with one class or one row"), {
    for (rows in list(51:60, 51)) {
      classes <- predict(fit(Species ~ ., iris[rows, ]), iris)
      expect_identical(classes, iris$Species[rep(51, 150)])
    }
  })

  test_that(paste(name, "takes hundreds of levels and classes"), {
    data <- data.frame(x = factor(rep(1:5000, 8)))
    data$y <- factor(as.integer(data$x) %% 3)
    expect_equal(rows_right(fit(y ~ x, data), data), 40000)
    data <- data.frame(x = factor(rep(1:300, 40)), y = factor(300:1))
    expect_equal(rows_right(fit(y ~ x, data), data), 12000)
  })

  test_that(paste(name, "matches new labels by name"), {
    data <- data.frame(
      x = rep(c("p", "q"), c(10, 20)), y = rep(c("a", "b"), c(10, 20))
    )
    model <- fit(y ~ x, data)
    new <- factor(c("p", "new", "q", NA), c("new", "q", "p"))
    expect_equal(predicted(model, x = new), c("a", "b", "b", "b"))
    expect_equal(
      predict(model, data.frame(x = new[1:2]), type = "prob"),
      cbind(a = c(1, 1 / 3), b = c(0, 2 / 3))
    )
    expect_identical(predict(model, data[0, ]), factor(NULL, c("a", "b")))
    expect_equal(dim(predict(model, data[0, ], type = "prob")), c(0, 2))
  })

  test_that(paste(name, "refuses suspicious and bad data"), {
    typed <- transform(iris, Petal.Width = chartr(".", ",", Petal.Width))
    refused <- "cvmoments_error_data"
    expect_error(fit(Species ~ ., typed), "Petal.Width", class = refused)
    listed <- iris
    listed$more <- as.list(1:150)
    expect_error(fit(Species ~ ., listed), "more", class = refused)
    expect_error(fit(Species ~ ., iris[0, ]), "data", class = refused)
    expect_error(fit(Sepal.Width ~ ., iris), "continuous", class = refused)
    constant <- droplevels(iris[1:50, ])
    expect_error(fit(Species ~ ., constant), "two classes", class = refused)
  })

  test_that(paste(name, "survives saving, without the training rows"), {
    fit_among_data <- function() {
      large <- iris[rep(1:150, 100), ]
      fit(Species ~ Petal.Width + sqrt(Petal.Length), large)
    }
    model <- fit_among_data()
    saved <- serialize(model, NULL)
    expect_lt(length(saved), 10000)
    expect_identical(model$format_version, 2L)
    expect_identical(predict(unserialize(saved), iris), predict(model, iris))
  })
}

test_that("predict() refuses bad arguments by name", {
  model <- id3(Species ~ ., iris)
  refused <- "cvmoments_error_argument"
  expect_error(predict(model), "newdata", class = refused)
  expect_error(predict(model, iris, "response"), "type", class = refused)
  expect_error(predict(model, new_data = iris), "new_data", class = refused)
  expect_error(
    predict(model, iris[-3]), "Petal.Length",
    class = "cvmoments_error"
  )
})

test_that("a model too large to hold is refused", {
  data <- data.frame(x = factor(1:11000), y = factor(1:11000))
  expect_error(
    quietly(id3(y ~ x, data)), "11,000 classes",
    class = "cvmoments_error_limit"
  )
})

test_that("a model from a newer release is refused", {
  model <- id3(Species ~ ., iris)
  model$format_version <- 99L
  expect_error(predict(model, iris), class = "cvmoments_error_format")
  expect_error(print(model), class = "cvmoments_error_format")
})

test_that("an altered model is refused by every method", {
  model <- id3(Species ~ ., iris)
  alter <- function(field, at, value) {
    model$nodes[[field]][at] <- value
    model
  }
  without <- function(...) {
    model[[c(...)]] <- NULL
    model
  }
  altered <- c(
    lapply(names(model), without),
    lapply(names(model$nodes), function(field) without("nodes", field)),
    list(
      without("blueprint", "classes"), without("blueprint", "columns"),
      alter("parent", 1, 1L), alter("parent", 2, 2L), alter("parent", 3, NA),
      alter("parent", 17, 1L), alter("parent", 2, 1.5),
      alter("attribute", 1, 5L), alter("attribute", 1, NA),
      alter("attribute", 2, 1L), alter("level", 2, 1L),
      alter("upper", 2, NA), alter("missing", 2, NA), alter("class", 2, 4L),
      alter("counts", 1, -1L), alter("counts", 2, 49L), alter("lower", 18, 1)
    )
  )
  refused <- "cvmoments_error_altered"
  for (broken in altered) {
    expect_error(predict(broken, iris), class = refused)
    expect_error(print(broken), class = refused)
  }
  for (method in list(summary, tidy, autoplot)) {
    expect_error(method(alter("parent", 2, 2L)), class = refused)
  }
})

test_that("overlapping branches are refused", {
  model <- id3(Species ~ ., iris)
  model$nodes$upper[[2]] <- 5
  expect_error(predict(model, iris), class = "cvmoments_error_altered")
})

test_that("random damage gives a classed error or a prediction for each row", {
  withr::local_seed(1)
  data <- tie_prone_frame(150)
  values <- c(NA, -1L, 0:6, 40L, .Machine$integer.max)
  for (fit in model_fitters) {
    model <- fit(y ~ ., data)
    sound <- replicate(40, {
      field <- sample(names(model$nodes), 1)
      column <- model$nodes[[field]]
      column[sample(length(column), 1)] <-
        as.vector(sample(values, 1), typeof(column))
      model$nodes[[field]] <- column
      tryCatch(
        sum(!is.na(predict(model, data))) == 150,
        cvmoments_error_altered = function(error) TRUE
      )
    })
    expect_true(all(sound))
  }
})

test_that("a long fit can be stopped", {
  # Unstopped, this takes minutes: each split peels off one row.
  data <- data.frame(x = 1:400000, y = factor(1:2))
  withr::defer(setTimeLimit())
  expect_error(
    {
      setTimeLimit(elapsed = 0.5, transient = TRUE)
      id3(y ~ x, data)
    },
    gettext("reached elapsed time limit", domain = "R")
  )
})
