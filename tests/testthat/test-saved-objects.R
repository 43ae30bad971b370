for (version in seq_len(format_version - 1)) {
  saved <- read_fixture(paste0("format-", version))

  test_that(paste("populations of format", version, "print and give samples"), {
    samples <- lapply(saved$populations, sample_rows, 5, seed = 1)
    expect_identical(samples, saved$expected$samples)
    for (population in saved$populations) {
      expect_output(print(population), population$label, fixed = TRUE)
    }
  })

  test_that(paste("learners of format", version, "print and learn"), {
    for (learner in saved$learners) {
      expect_output(print(learner), learner$label, fixed = TRUE)
    }
    run <- function(learners) {
      learning_curve(saved$populations, learners, 9, reps = 5, seed = 1)
    }
    expect_true(all(run(saved$learners)$mean_ge > 0))
    expect_identical(run(saved$learners[[4]]), run(learner_knn(3)))
  })

  test_that(paste("models of format", version, "print, plot and predict"), {
    found <- lapply(saved$models, predict, saved$newdata, "prob")
    expect_equal(found, saved$expected$probabilities)
    for (model in saved$models) {
      expect_gt(mean(predict(model, saved$newdata) == iris$Species), 0.9)
      expect_output(print(model), "setosa")
      expect_draws(model)
    }
  })

  test_that(paste("results of format", version, "print, tidy and plot"), {
    expect_identical(lapply(saved$results, tidy), saved$expected$tidied)
    expect_identical(
      as.data.frame(replicates(saved$results$cv_moments)),
      saved$expected$replicates
    )
    for (result in saved$results) {
      expect_output(print(result), "naive_bayes")
      expect_draws(result)
    }
    expect_output(print(saved$results$recommendation), "root\\smse")
  })
}

for (package in c("parsnip", "mlr3")) {
  test_that(paste(package, "learners saved by release 1 give their errors"), {
    skip_if_not_installed(package)
    skip_if_not_installed("rpart")
    saved <- read_fixture("release-1-adapters")[[package]]
    learners <- unserialize(saved$learners)
    expect_output(print(learners[[1]]), "Written in R")
    found <- cv_error(Species ~ ., saved$data, learners, 4, seed = 1)
    expect_as_released(readable_tables(found), saved$expected, package)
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
