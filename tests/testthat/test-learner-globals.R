test_that("globals are found through helpers, lists, formulas and methods", {
  skip_if_not_installed("globals")
  local_globals({
    my_cut <- 1
    my_degree <- 2
    my_unused <- 3
    my_formula <- y ~ poly(u, my_degree)
    my_steps <- list(inner = list(function(x) my_again(x) > my_cut))
    my_again <- function(x) if (x > 9) my_again(x - 1) else x
    predict.my_model <- function(object, x) my_steps
    my_learner <- learner_custom(
      function(x, y) lm(my_formula, x), function(model, x) predict(model, x)
    )
  })
  needs <- learner_globals(list(globalenv()$my_learner, learner_knn()))
  expect_setequal(names(needs$globals), c(
    "my_cut", "my_degree", "my_formula", "my_steps", "my_again",
    "predict.my_model"
  ))
  expect_true("stats" %in% needs$packages)
})

test_that("a local variable does not replace a global of the same name", {
  skip_if_not_installed("globals")
  local_globals({
    my_cut <- "global"
    my_helper <- function() my_cut
    my_learner <- local({
      my_cut <- "local"
      learner_custom(function(x, y) c(my_cut, my_helper()), function(m, x) m)
    })
  })
  needs <- learner_globals(list(globalenv()$my_learner))
  expect_identical(needs$globals$my_cut, "global")
})
