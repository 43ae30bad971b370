meddler <- function(fail = FALSE) {
  first_class(function(x, y) {
    set.seed(1, "Wichmann-Hill")
    if (fail) stop("failed")
  })
}

test_that("a given seed leaves the generator and its kind alone", {
  withr::local_seed(5, .rng_kind = "Knuth-TAOCP")
  before <- .Random.seed
  every_verb(meddler(), pop_benchmark(1, 2))
  expect_error(cv_error(y ~ u, study_rows(), meddler(TRUE), seed = 1), "failed")
  expect_identical(.Random.seed, before)
  expect_identical(RNGkind()[[1]], "Knuth-TAOCP")
})

test_that("a session without a random state gets none", {
  withr::local_seed(1)
  kinds <- RNGkind()
  rm(".Random.seed", envir = globalenv())
  cv_error(Species ~ ., iris, meddler(), seed = 1)
  expect_false(exists(".Random.seed", globalenv()))
  expect_identical(RNGkind(), kinds)
})

test_that("without a seed, one is drawn from R", {
  folds <- function() tidy(cv_error(Species ~ ., iris, meddler()), "folds")
  twice <- withr::with_seed(1, list(folds(), folds()))
  expect_identical(withr::with_seed(1, folds()), twice[[1]])
  expect_false(identical(twice[[1]], twice[[2]]))
})

test_that("a seed must be one whole number", {
  for (seed in list(1.5, NA, "1", 1:2, 2^31)) {
    expect_error(
      cv_error(Species ~ ., iris, learner_knn(), seed = seed), "`seed`",
      class = "cvmoments_error_argument"
    )
  }
})
