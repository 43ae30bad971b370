skip_if_not_installed("parsnip")
skip_if_not_installed("rpart")

clinic <- clinic_rows()
clinic$sex <- ifelse(clinic$sex == "f", "f", "M")
# The top stage is seen only in the test rows of the first fold.
fold <- ifelse(clinic$stage == 4, 1, rep(2:3, 60))

expect_like_parsnip <- function(spec, formula, fit, data = clinic) {
  loop <- function(type) {
    looped(data, fold, function(train, test) {
      stats::predict(fit(train), test, type = type)
    })
  }
  learner <- learner_parsnip(spec)
  means <- refitted_means(formula, data, learner, fold)
  if (ncol(means) == 1) {
    return(expect_equal(means, loop("numeric")))
  }
  expect_equal(means, loop("prob"))
  expect_identical(
    refitted_classes(formula, data, learner, fold), c(loop("class"))
  )
}

expect_spec_like_parsnip <- function(spec, formula) {
  expect_like_parsnip(spec, formula, function(d) parsnip::fit(spec, formula, d))
}

test_that("glmnet equals a loop when an ordered factor's top is held out", {
  skip_if_not_installed("glmnet")
  lasso <- parsnip::logistic_reg(penalty = 0.01, engine = "glmnet")
  expect_spec_like_parsnip(lasso, state ~ age + stage + sex)
  ridge <- parsnip::linear_reg(penalty = 0.1, mixture = 0, engine = "glmnet")
  expect_spec_like_parsnip(ridge, cost ~ age + stage + sex)

  model <- learner_parsnip(lasso)$settings$spec[c("spec", "packages")]
  saved <- learner_custom(package_closure(function(x, y) 1, model = model), c)
  saved[c("adapted", "format_version")] <- list(TRUE, 1L)
  run <- function(x) refitted_classes(state ~ age + stage, clinic, x, fold)
  expect_identical(run(saved), run(learner_parsnip(lasso)))
})

test_that("other engines equal their loops", {
  tree <- parsnip::decision_tree("classification", min_n = 5)
  expect_spec_like_parsnip(tree, state ~ age + stage)
  expect_spec_like_parsnip(parsnip::linear_reg(), log(cost) ~ age + sex)
  expect_spec_like_parsnip(parsnip::logistic_reg(), state ~ age + sex)
  expect_like_parsnip(
    parsnip::decision_tree(), cost ~ age + stage,
    function(d) {
      parsnip::fit(parsnip::decision_tree("regression"), cost ~ age + stage, d)
    }
  )
})

test_that("a specification says what it predicts", {
  predicts <- function(spec) learner_predicts(learner_parsnip(spec))
  expect_identical(predicts(parsnip::linear_reg()), "numbers")
  expect_identical(predicts(parsnip::svm_linear("classification")), "classes")
  expect_identical(
    predicts(parsnip::decision_tree()),
    c("classes", "probabilities", "numbers")
  )
})

test_that("a workflow applies its formula, recipe or variables to each fold", {
  withr::local_envvar(TZ = "UTC")
  skip_if_not_installed("workflows")
  skip_if_not_installed("recipes")
  skip_unless_full()
  expect_flow <- function(preprocessor, spec, formula) {
    flow <- workflows::workflow(preprocessor, spec)
    expect_like_parsnip(flow, formula, function(d) generics::fit(flow, d))
  }
  logistic <- parsnip::logistic_reg()
  expect_flow(state ~ splines::ns(age, 3) + sex, logistic, state ~ .)
  formula <- log(cost) ~ poly(age, 2) + sex
  expect_flow(formula, parsnip::linear_reg(), formula)
  expect_flow(
    workflows::workflow_variables(state, c(age, years)), logistic, state ~ .
  )
  recipe <- recipes::recipe(state ~ age + years + sex, clinic) |>
    recipes::step_normalize(age, years) |>
    recipes::step_pca(age, years, num_comp = 1)
  expect_flow(recipe, logistic, state ~ .)

  clinic$rare <- c("y", rep("n", 119))
  clinic$state <- as.character(clinic$state)
  staged <- recipes::recipe(state ~ age + stage + rare, clinic)
  learner <- learner_parsnip(workflows::workflow(staged, logistic))
  expect_length(refitted_classes(state ~ ., clinic, learner, fold), 120)
  expect_argument_error(cv_error(dead ~ ., clinic, learner), "predicts `state`")
  expect_argument_error(cv_error(state ~ age, clinic, learner), "`stage`")
  expect_argument_error(learner_parsnip(workflows::workflow()), "needs a model")

  logged <- recipes::recipe(cost ~ age, clinic) |>
    recipes::step_log(cost, skip = TRUE)
  learner <- learner_parsnip(workflows::workflow(logged, parsnip::linear_reg()))
  expect_error(
    refitted_means(cost ~ ., clinic, learner, fold), "another\\s+scale",
    class = "cvmoments_error_learner"
  )
})
