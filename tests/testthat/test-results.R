results <- example_results()

test_that("every result is a data frame with its verb's class and keys", {
  for (verb in names(results)) {
    expect_s3_class(results[[verb]], c(verb, "cvmoments_result", "data.frame"))
    layout <- result_layouts[[verb]]
    expect_identical(
      names(results[[verb]])[seq_along(layout$keys)], layout$keys
    )
    expect_true(all(layout$statistics %in% names(results[[verb]])))
    expect_named(
      attributes(as.data.frame(results[[verb]])),
      c("names", "class", "row.names"),
      ignore.order = TRUE
    )
  }
})

test_that("tidy() gives one row for each setting and statistic", {
  x <- results$cv_moments
  long <- tidy(x)
  expect_named(long, c(names(x)[1:4], "statistic", "estimate", "std_error"))
  expect_identical(nrow(long), 4L * 12L)
  expect_identical(long$estimate[long$statistic == "mse"], x$mse)
  expect_identical(long$std_error[long$statistic == "bias"], x$se_bias)
  expect_identical(long$folds[long$statistic == "mse"], x$folds)
  expect_identical(nrow(tidy(x[0, ])), 0L)
  expect_argument_error(tidy(x, "folds"), "`what`")
  expect_argument_error(tidy(x, conf.int = TRUE), "conf.int")
})

test_that("results survive saving, and a later format is refused", {
  file <- withr::local_tempfile()
  saveRDS(results, file)
  expect_identical(readRDS(file), results)
  x <- structure(results$cv_moments, format_version = 99L)
  expect_error(tidy(x), class = "cvmoments_error_format")
})
