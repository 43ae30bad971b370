giving <- function(predict, data = study_rows(), folds = 3) {
  learner <- learner_custom(
    function(x, y) NULL, function(model, x) predict(x),
    type = "prob"
  )
  cv_error(y ~ u, data, learner, folds, seed = 1)
}

# The callbacks of a learner, on four rows with these labels.
callbacks_for <- function(learner, classes = NULL, response = NULL) {
  population <- list(
    kind = "data", x = data.frame(u = 1:4), classes = classes,
    response_kind = if (is.null(classes)) "numbers" else "classes",
    dataset = list(response = response)
  )
  job <- list(
    population = population, whole_data = FALSE,
    specification = list(design = list(kind = "holdout"))
  )
  learner_callbacks(learner, job, new.env(), NULL)
}

test_that("each type says what it predicts", {
  predicts <- function(type) learner_predicts(learner_custom(c, c, type = type))
  expect_identical(predicts("class"), "classes")
  expect_identical(predicts("prob"), c("classes", "probabilities"))
  expect_identical(predicts("numeric"), "numbers")
  expect_argument_error(predicts("response"), "`type`")
})

test_that("the most probable class is named, from any container", {
  data <- study_rows()
  containers <- list(
    identity, as.array, function(p) cbind(s0 = p), function(p) cbind(yes = p),
    function(p) cbind(yes = p, no = 1 - p),
    function(p) data.frame(.pred_no = 1 - p, .pred_yes = p)
  )
  for (contain in containers) {
    result <- giving(function(x) contain(stats::plogis(x$u)))
    expect_equal(result$error, mean((data$u > 0) != (data$y == "yes")))
  }
})

test_that("tied probabilities are settled at random", {
  even <- learner_custom(
    function(x, y) NULL, function(model, x) rep(0.5, nrow(x)),
    type = "prob"
  )
  curve <- learning_curve(pop_table(Titanic), even, 200, reps = 2, seed = 1)
  expect_equal(curve$mean_ge, 0.5)
})

test_that("what is not a probability for each class is refused", {
  refused <- function(predict, pattern, ...) {
    expect_error(
      giving(predict, ...), pattern,
      class = "cvmoments_error_learner"
    )
  }
  half <- rep(0.5, 20)
  refused(function(x) -half, "-0.5, which is not a probability")
  refused(function(x) 3 * half, "1.5, which is not a probability")
  refused(function(x) replace(half, 3, NaN), "returned NA")
  refused(function(x) cbind(no = half, yes = 0.4), "sum to 0.9")
  refused(function(x) cbind(no = half), "sum to 0.5")
  refused(function(x) cbind(no = half, `{x}` = half), "unknown class \"[{]x")
  refused(function(x) cbind(no = half, no = half), "two columns")
  refused(function(x) matrix(0.5, 20, 2), "without the names")
  refused(function(x) rbind(no = half, yes = half), "size 2 x 20")
  refused(function(x) array(0.5, c(20, 2, 2)), "size 20 x 2 x 2")
  refused(function(x) 0.5, "length 1 for 20 rows")
  refused(function(x) NULL, "length 0")
  refused(function(x) rep("yes", 20), "not numbers")
  three <- transform(study_rows(), y = g)
  refused(function(x) half, "without the names", three)
})

test_that("absent classes get 0, and predict runs once for the same points", {
  calls <- 0
  shares <- learner_custom(
    function(x, y) prop.table(table(droplevels(y))),
    function(model, x) {
      calls <<- calls + 1
      outer(rep(1, nrow(x)), model)
    },
    type = "prob"
  )
  callbacks <- callbacks_for(shares, c("a", "b", "c"))
  callbacks$fit(1:4, c(3L, 3L, 1L, 3L), 1L, 1L, NULL)
  for (points in list(1:2, 3:4, 1:2)) {
    expect_equal(c(callbacks$predict_mean(points)), rep(c(0.25, 0, 0.75), 2))
  }
  expect_identical(calls, 2)
  callbacks$fit(1:2, 1:2, 1L, 1L, NULL)
  expect_equal(c(callbacks$predict_mean(1:2)), rep(c(0.5, 0.5, 0), 2))
})

test_that("glm's probability is not misread after one class in training", {
  logistic <- learner_custom(
    function(x, y) stats::glm(y ~ ., stats::binomial, x),
    function(model, x) stats::predict(model, x, type = "response"),
    type = "prob"
  )
  callbacks <- callbacks_for(logistic, c("a", "b"))
  callbacks$fit(1:3, rep(2L, 3), 1L, 1L, NULL)
  expect_identical(c(callbacks$predict_mean(4L)), c(0, 1))
})

test_that("a numeric learner gets numbers, and must return finite ones", {
  predicted <- function(predict, labels = c(3L, 1L)) {
    learner <- learner_custom(function(x, y) mean(y), predict, type = "numeric")
    callbacks <- callbacks_for(learner, response = c(-1, 0.5, 7))
    callbacks$fit(1:2, labels, 1L, 1L, NULL)
    callbacks$predict_mean(3:4)
  }
  expect_identical(predicted(function(model, x) model + x$u), c(6, 7))
  expect_identical(predicted(function(m, x) m + x, c(3L, 3L)), c(10, 11))
  for (bad in list(1, c(1, NA), c(1, Inf), c("1", "2"), factor(1:2))) {
    expect_error(
      predicted(function(model, x) bad), "one finite number a row",
      class = "cvmoments_error_learner"
    )
  }
})
