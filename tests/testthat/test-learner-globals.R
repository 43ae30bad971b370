skip_if_not_installed("globals")

test_that("globals are found through helpers, lists, formulas and methods", {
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

globals_of <- function(fn, ...) {
  values <- list(...)
  rlang::local_bindings(!!!values, .env = globalenv())
  environment(fn) <- globalenv()
  sort(as.character(names(learner_globals(list(), list(fn))$globals)))
}

test_that("a global is sent if the code may read it", {
  sent <- function(fn) identical(globals_of(fn, my_k = 1), "my_k")
  parsed <- function(body) eval(str2lang(paste("function(x)", body)))
  reads <- c(
    "{ if (x) my_k <- 2; my_k }", "{ my_k <- my_k + 1 }", "my_k[1] <- 2",
    "{ for (i in x) my_k <- i; my_k }", "{ local(my_k <- 2); my_k }",
    "{ f <- function(my_k) 1; my_k }", "function(a = my_k) a", "x[, my_k]",
    "get('my_k')", "globalenv()$my_k", ".GlobalEnv$my_k", "y ~ poly(x, my_k)",
    "my_k <<- x"
  )
  hides <- c("function(my_k) my_k", "x$my_k", "{ my_k = 2; y ~ my_k }")
  for (body in reads) expect_true(sent(parsed(body)), label = body)
  for (body in hides) expect_false(sent(parsed(body)), label = body)
})

test_that("a called function is sent, whatever variable shares its name", {
  expect_identical(
    globals_of(function(my_f) my_f(my_f), my_f = function(x) x), "my_f"
  )
  expect_identical(
    globals_of(function(x) my_f(x) <- 1, `my_f<-` = function(x, value) x),
    "my_f<-"
  )
})

test_that("globals are found through environments, and for inner learners", {
  learner <- local_globals({
    my_cut <- 1
    my_tools <- new.env()
    my_tools$self <- my_tools
    my_tools$deeper <- list2env(list(rule = function(x) x > my_cut))
    makeActiveBinding("active", function() stop("read"), my_tools)
    learner_custom(function(x, y) my_tools$deeper$rule(x), c)
  })
  wrapper <- learner_knn()
  wrapper$inner <- list(learner_id3(), learner)
  expect_setequal(
    names(learner_globals(list(wrapper))$globals), c("my_tools", "my_cut")
  )
})

test_that("a model holds the functions in its formula, and not its data", {
  learner <- local_globals({
    m <- my_data <- infert
    my_power <- 2
    my_curve <- function(x) x^my_power
    learner_model(glm(case ~ my_curve(age), binomial, my_data))
  })
  expect_length(learner_globals(list(learner))$globals, 0)
  copy <- unserialize(serialize(learner, NULL))
  assign("my_power", 3, globalenv())
  found <- cv_estimate(case ~ ., infert, copy, est_apparent(), metric = "brier")
  expect_equal(
    found$estimate,
    mean(residuals(glm(case ~ I(age^2), binomial, infert), "response")^2)
  )
})
