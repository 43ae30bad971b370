for (fixture in recorded_fixtures()) {
  saved <- read_fixture(fixture)

  for (name in names(saved$results)) {
    test_that(paste(name, "of", fixture, "prints, tidies, plots and binds"), {
      recorded <- saved$results[[name]]
      result <- recorded$object
      expect_keeps(as.data.frame(result), recorded$table, "the table")
      expect_output(print(result), recorded$table$learner[[1]], fixed = TRUE)
      expect_draws(result)
      for (view in names(recorded$tidied)) {
        expect_keeps(tidy(result, view), recorded$tidied[[view]], view)
      }
      if (!is.null(recorded$replicates)) {
        expect_keeps(replicates(result), recorded$replicates, "replicates")
      }

      rejoined <- rbind(result[1, ], result[-1, ])
      expect_s3_class(rejoined, class(result)[[1]])
      expect_keeps(tidy(rejoined), recorded$tidied$statistics, "the parts")
    })
  }
}

for (fixture in recorded_fixtures()) {
  saved <- read_fixture(fixture)

  test_that(paste("results of", fixture, "bind with new ones"), {
    for (name in names(saved$results)) {
      verb <- sub("^(default|brier)[.]", "", name)
      if (verb == name) next
      recorded <- saved$results[[name]]
      metric <- if (startsWith(name, "brier")) "brier"
      new <- make_result(verb, saved$rows, learner_id3(), metric)
      both <- rbind(recorded$object, new)
      old <- seq_len(nrow(recorded$table))
      expect_s3_class(both, class(new)[[1]])
      expect_keeps(both[old, ], recorded$table, name)
      expect_keeps(both[-old, ], new, name)
      expect_output(print(both), "naive_bayes.*id3")
    }
  })

  test_that(paste("results of", fixture, "give advice and differences"), {
    moments <- saved$results$default.cv_moments$object
    expect_keeps(
      recommend(moments), saved$results$recommendation$table, "the advice"
    )
    gaps <- differences(moments, reference = 2)
    gap <- gaps[gaps$folds == 3 & gaps$statistic == "mean_ce", ]
    expect_equal(gap$estimate, diff(moments$mean_ce))
    expect_gt(gap$std_error, 0)
    expect_draws(replicates(moments))
  })

  for (name in names(saved$audits)) {
    test_that(paste("the", name, "audit of", fixture, "opens whole"), {
      recorded <- saved$audits[[name]]
      audit <- recorded$object
      expect_keeps(tidy(audit), recorded$metrics, "the metrics")
      expect_keeps(tidy(audit, "estimators"), recorded$estimators, "the misses")
      expect_output(print(audit), "72 rows")
      expect_draws(audit)
      expect_output(print(audit$estimators), "apparent")
      expect_output(print(audit$observed), "apparent")
      expect_gte(nrow(sample_rows(audit$population, 5, seed = 1)), 5)
    })
  }
}
