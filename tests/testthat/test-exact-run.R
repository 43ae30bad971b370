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
      for (kind in table_learners) {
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

test_that("cutting off the tails loses nothing that enumeration keeps", {
  p <- array(c(5, 2, 4, 3), c(2, 2))
  for (kind in table_learners) {
    arguments <- list(
      p = p, learner = kind, n = 70, folds = c(4, 70), ties = "last", k = 8,
      laplace = 1, statistics = closed_form_columns(kind)
    )
    expect_within(
      do.call(by_route, c("closed", arguments)),
      do.call(by_route, c("enumeration", arguments)), 1e-10, kind
    )
  }
})

test_that("two paths down one deep tree get their joint chance", {
  withr::local_seed(2)
  for (extents in list(c(2, 2, 2, 2, 2), c(3, 2, 3, 2))) {
    for (ties in c("random", "first")) {
      arguments <- list(
        p = rough_table(extents), learner = "random_tree", n = 3, folds = 3,
        ties = ties
      )
      expect_within(
        do.call(by_route, c("closed", arguments)),
        do.call(by_route, c("enumeration", arguments)), 1e-10
      )
    }
  }
})

test_that("naive Bayes ties as its learner does, whatever the smoothing", {
  withr::local_seed(3)
  for (laplace in c(0, 1e-6, 0.1, 1 / 3, 0.5, 1, 7, 1e6)) {
    arguments <- list(
      p = rough_table(c(2, 2, 2)), learner = "naive_bayes", n = 14, folds = 2,
      ties = "first", laplace = laplace, statistics = exact_mean_columns
    )
    expect_within(
      do.call(by_route, c("closed", arguments)),
      do.call(by_route, c("enumeration", arguments)), 1e-12, format(laplace)
    )
  }
})

test_that("degenerate tables agree on both routes", {
  tables <- list(
    one_class = array(c(1, 2, 3, 4, 0, 0, 0, 0), c(2, 2, 2)),
    one_cell = array(c(0, 1, 0, 0, 0, 2, 0, 0), c(2, 2, 2)),
    one_outcome = array(c(0, 0, 0, 0, 0, 0, 1, 0), c(2, 2, 2)),
    separable = array(c(1, 0, 0, 1, 0, 1, 1, 0), c(2, 2, 2)),
    uniform = array(1, c(2, 2, 2)),
    rare = array(c(1, 1e-12, 1e-300, 1e-5), c(2, 2))
  )
  for (name in names(tables)) {
    for (kind in table_learners) {
      for (n in c(2, 7)) {
        arguments <- list(
          p = tables[[name]], learner = kind, n = n, folds = unique(c(2, n)),
          ties = "last", k = 2,
          statistics = setdiff(closed_form_columns(kind), "cor_ce_ge")
        )
        expect_within(
          do.call(by_route, c("closed", arguments)),
          do.call(by_route, c("enumeration", arguments)),
          2e-12, paste(name, kind, n)
        )
      }
    }
  }
})

test_that("both routes give the same bits on one thread and on two", {
  skip_if(choose_threads(2) < 2)
  withr::local_seed(4)
  p <- rough_table(c(2, 3, 2))
  for (kind in table_learners) {
    for (route in c("closed", "enumeration")) {
      n <- if (route == "closed") 45 else 7
      columns <- closed_form_columns(if (route == "closed") kind else "all")
      on <- function(threads) {
        by_route(
          route, p, kind, n, c(2, 4),
          k = 3, statistics = columns, threads = threads
        )
      }
      expect_identical(on(1), on(2))
    }
  }
})

test_that("C refuses arguments that would take it out of bounds", {
  table <- exact_table(array(1:8 / 36, c(2, 2, 2)), list(kind = "random_tree"))
  good <- c(table, list(
    rows = 5L, threads = 1L, pairing = basic_variance(5L)
  ))
  altered <- function(...) utils::modifyList(good, list(...))
  expect_error(.Call(ffi_closed_means, altered(rows = 3:2)), "`rows`")
  expect_error(.Call(ffi_closed_means, altered(levels = 2:3)), "`mass`")
  expect_error(.Call(ffi_closed_means, altered(mass = rep(NaN, 8))), "`mass`")
  expect_error(
    .Call(ffi_closed_product, altered(pairing = list(shared = 6))), "`shared`"
  )
  bayes <- list(kind = "naive_bayes", settings = list(laplace = 0))
  expect_error(.Call(ffi_closed_product, altered(learner = bayes)), "`kind`")
  huge <- list(rows = 1000L, pairings = list(), threads = 1L)
  expect_error(.Call(ffi_enumerate, c(occupied_cells(table), huge)), "`rows`")
})

test_that("enumeration takes a learner that gives only probabilities", {
  table <- exact_table(array(1:4 / 10, c(2, 2)), list(kind = "majority"))
  arguments <- c(
    occupied_cells(table),
    list(rows = 1L, pairings = list(), threads = 1L)
  )
  arguments$learner <- list(kind = "lda", settings = list())
  # A fit to one row names that row's class, whose share is 0.3 or 0.7.
  expect_equal(.Call(ffi_enumerate, arguments), c(0.4^2, 0.4^2))
})
