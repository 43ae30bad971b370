cars <- transform(mtcars, id = seq_along(am))

test_that("a term that reads the response is refused, however it does so", {
  gearbox <- ifelse(cars$am == 1, "manual", "automatic")
  by_row <- function(id) cars$am[id]
  tools <- list(mean = function(g) ave(cars[["am"]], g))
  store <- list2env(list(answers = cars$am))
  numbers <- as.matrix(cars)
  thrifty <- cars$mpg > 20
  leaks <- c(
    am ~ am, am ~ wt:am, am ~ ave(am, cyl), am ~ I(am > 0), am ~ . + log1p(am),
    am ~ I(wt - mean(am)), am ~ cars$am, am ~ ave(cars[["am"]], cyl),
    am ~ paste(gearbox, cyl), am ~ by_row(id), am ~ tools$mean(cyl),
    am ~ I(wt * store$answers), am ~ ave(numbers[, "am"], cyl),
    I(mpg > 20) ~ mpg, I(mpg > 20) ~ I(wt * thrifty), log(mpg) ~ poly(mpg, 2),
    I(mpg - wt) ~ mpg + wt, I(mpg - wt) ~ ave(mpg, cyl)
  )
  for (formula in leaks) {
    expect_error(
      cv_error(formula, cars, learner_knn()), wrapped("reads? the response"),
      class = "cvmoments_error_argument", info = deparse1(formula)
    )
  }
})

test_that("a global function that reads the response is refused", {
  local_globals({
    my_cars <- mtcars
    my_inner <- function(g) ave(my_cars$mpg, g)
    my_outer <- function(g) my_inner(g)
  })
  formula <- stats::as.formula("mpg ~ my_outer(cyl)", globalenv())
  expect_error(pop_data(formula, mtcars), wrapped("reads the response"))
  expect_identical(globalenv()$my_cars, mtcars)
})

test_that("terms that only come near the response are kept", {
  weight <- function(id) cars$wt[id]
  curve <- list(wt = c(0, 9), am = c(1, 2))
  kept <- c(
    I(mpg - wt) ~ wt, I(mpg - wt) ~ cut(wt, 3), I(mpg - wt) ~ I(wt - mean(wt)),
    I(mpg - wt) ~ poly(wt, 2) * hp, am ~ ave(wt, cyl), am ~ weight(id),
    am ~ cars$wt, am ~ jitter(cars$wt), am ~ I(wt / nrow(cars)),
    am ~ I(approx(curve$wt, curve$am, wt)$y)
  )
  for (formula in kept) {
    expect_silent(pop_data(formula, cars))
  }
})
