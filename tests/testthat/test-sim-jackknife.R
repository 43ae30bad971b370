sums_of <- function(values, splits = nrow(values)) {
  sums <- NULL
  for (rows in split(seq_len(nrow(values)), findInterval(
    seq_len(nrow(values)) - 1, splits
  ))) {
    records <- array(
      t(values[rows, ]), c(ncol(values), 1, length(rows)),
      list(colnames(values), NULL, NULL)
    )
    sums <- add_to_sums(sums, records, rows[[1]] - 1)
  }
  sums
}

test_that("moments and their jackknife match direct calculation", {
  withr::local_seed(1)
  values <- cbind(a = 1e6 + rexp(90), b = rnorm(90))
  moments <- setting_moments(sums_of(values), 1)
  left_out <- sapply(1:90, function(i) cov(values[-i, "a"], values[-i, "b"]))
  expect_equal(moments$cov("a", "b"), c(cov(values)[1, 2], left_out))
  expect_equal(
    jackknife_error(moments$mean("b"), moments$count),
    sd(values[, "b"]) / sqrt(90)
  )
})

test_that("the sums do not depend on how the records are split", {
  withr::local_seed(1)
  values <- cbind(a = runif(777), b = runif(777))
  expect_identical(sums_of(values, c(1, 250, 251)), sums_of(values))
})

test_that("a control gives the regression estimates", {
  withr::local_seed(1)
  control <- rnorm(500)
  values <- cbind(control, a = 2 * control + rnorm(500))
  moments <- controlled_moments(
    setting_moments(sums_of(values), 1), c(mean = 0, variance = 1)
  )
  fit <- lm(a ~ control, as.data.frame(values))
  expect_equal(moments$mean("a")[[1]], coef(fit)[[1]])
  expect_equal(moments$cov("a")[[1]], coef(fit)[[2]]^2 + var(resid(fit)))
})
