expect_reference <- function(route, case, statistics) {
  found <- by_route(
    route, case$p, case$kind, case$n, case$folds,
    ties = case$ties, k = max(1, case$param), laplace = case$param,
    statistics = statistics
  )
  expect_within(
    found, case$values[statistics], 1e-9,
    paste(route, case$kind, case$param, case$ties, case$n, case$folds)
  )
}

test_that("enumeration gives every value of the enumerated reference", {
  for (case in exact_reference("enumerated.csv")) {
    expect_reference("enumeration", case, names(case$values))
  }
})

test_that("the closed forms give the enumerated reference for two classes", {
  for (case in exact_reference("enumerated.csv")) {
    if (rev(dim(case$p))[[1]] == 2) {
      closed <- intersect(closed_form_columns(case$kind), names(case$values))
      expect_reference("closed", case, closed)
    }
  }
})

test_that("the closed forms give the closed-form reference", {
  for (case in exact_reference("closed-form.csv")) {
    expect_reference("closed", case, names(case$values))
  }
})

test_that("closed forms match enumeration on rough tables", {
  withr::local_seed(1)
  shapes <- list(2, c(1, 2), c(4, 2), c(2, 1, 3, 2), c(2, 2, 2, 2))
  for (extents in shapes) {
    for (ties in c("random", "first", "last")) {
      for (kind in counting_learners) {
        statistics <- closed_form_columns(kind)
        arguments <- list(
          p = rough_table(extents), learner = kind, n = 5, folds = c(2, 3, 5),
          ties = ties, k = sample(6, 1), laplace = sample(c(0, 0.1, 0.5, 2), 1),
          statistics = statistics
        )
        expect_within(
          do.call(by_route, c("closed", arguments)),
          do.call(by_route, c("enumeration", arguments)),
          1e-10, paste(kind, ties, toString(extents))
        )
      }
    }
  }
})
