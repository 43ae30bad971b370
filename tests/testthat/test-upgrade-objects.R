saved <- read_fixture("format-1")

test_that("populations of release 1 print and give samples", {
  rows <- iris[seq(1, 150, 5), ]
  rows$Size <- ifelse(rows$Sepal.Length > 5.5, "large", "small")
  formula <- Species ~ log(Petal.Length) + Petal.Width + Size
  prob <- 0.1 + 0.7 * diag(3)[rows$Species, ]
  twins <- list(
    table = pop_table(Titanic), benchmark = pop_benchmark(2, 3, "medium"),
    data = pop_data(formula, rows),
    plasmode = pop_plasmode(formula, rows, prob)
  )
  expect_identical(
    lapply(saved$populations, sample_rows, 20, seed = 1),
    lapply(twins, sample_rows, 20, seed = 1)
  )
  for (population in saved$populations) {
    expect_output(print(population), population$label, fixed = TRUE)
  }
})

test_that("learners of release 1 print and learn", {
  for (learner in saved$learners) {
    expect_output(print(learner), learner$label, fixed = TRUE)
  }
  run <- function(learners) {
    learning_curve(saved$populations, learners, 9, reps = 5, seed = 1)
  }
  expect_true(all(run(saved$learners)$mean_ge > 0))
  expect_identical(run(saved$learners[[4]]), run(learner_knn(3)))
})

test_that("models of release 1 print, plot and predict", {
  found <- lapply(saved$models, predict, saved$newdata, "prob")
  expect_equal(found, saved$expected$probabilities)
  for (model in saved$models) {
    expect_gt(mean(predict(model, saved$newdata) == iris$Species), 0.9)
    expect_output(print(model), "setosa")
    expect_draws(model)
  }
})

test_that("results of release 1 print, tidy and plot", {
  for (verb in names(saved$results)) {
    tidied <- tidy(saved$results[[verb]])
    expect_keeps(tidied, saved$expected$tidied[[verb]], verb)
  }
  kept <- replicates(saved$results$cv_moments)
  expect_keeps(kept, saved$expected$replicates, "replicates")
  for (result in saved$results) {
    expect_output(print(result), "naive_bayes")
    expect_draws(result)
  }
  expect_output(print(saved$results$recommendation), "root\\smse")
})

adapter_twins <- alist(
  parsnip = list(
    learner_parsnip(parsnip::logistic_reg()),
    learner_parsnip(parsnip::decision_tree(min_n = 9))
  ),
  mlr3 = list(learner_mlr3(mlr3::lrn("classif.rpart", minsplit = 9)))
)

for (package in names(adapter_twins)) {
  test_that(paste(package, "learners saved by release 1 equal new ones"), {
    skip_if_not_installed(package)
    skip_if_not_installed("rpart")
    saved <- read_fixture("release-1-adapters")[[package]]
    learners <- unserialize(saved$learners)
    expect_output(print(learners[[1]]), "Written in R")
    predictions <- function(learners) {
      errors <- cv_error(Species ~ ., saved$data, learners, 4, seed = 1)
      tidy(errors, "predictions")
    }
    twins <- eval(adapter_twins[[package]])
    expect_identical(predictions(learners), predictions(twins))
  })
}

test_that("a saved learner takes the default of an argument added since", {
  run <- function(learner) {
    cv_error(Species ~ ., iris, list(saved = learner), 3, seed = 1)
  }
  learners <- read_fixture("format-1")$learners
  older <- learners[[4]]
  older$settings$ties <- NULL
  expect_identical(check_learner(older), learner_knn(3))
  expect_identical(run(older), run(learner_knn(3)))

  older <- learners[[8]]
  older$settings$name <- NULL
  expect_identical(run(older), run(learners[[8]]))

  newer <- learners[[4]]
  newer$settings$unknown <- 1
  expect_error(run(newer), "parts do not fit", class = "cvmoments_error")
})

test_that("a generator of format 1 keeps its interactions", {
  population <- pop_generator(y ~ x * g, function(n) {
    data.frame(x = rnorm(n), g = sample(gl(2, 1), n, TRUE), y = rnorm(n))
  })
  older <- population
  older$format_version <- 1L
  older$blueprint$plan <- older$blueprint$expansion
  older$blueprint$expansion <- NULL
  rows <- sample_rows(older, 9, seed = 1)
  expect_named(rows, c("x", "g", "x:g2", "y"))
  expect_identical(rows, sample_rows(population, 9, seed = 1))
})

test_that("a saved list of splits holds test rows, however many", {
  older <- est_splits(list(11:32))
  older$format_version <- 1L
  fit <- lm(mpg ~ wt, mtcars[1:10, ])
  expect_equal(
    cv_estimate(mpg ~ wt, mtcars, learner_linear(), older)$estimate,
    mean((mtcars$mpg - predict(fit, mtcars))[11:32]^2)
  )
})

test_that("a saved error that has lost its details is given no metric", {
  older <- cv_error(mpg ~ wt, mtcars, learner_linear(), seed = 1)
  older <- structure(
    unclass(older)[c("learner", "folds", "error")],
    class = class(older), row.names = 1L, format_version = 1L, details = list()
  )
  expect_identical(tidy(older)$metric, NA_character_)
})
