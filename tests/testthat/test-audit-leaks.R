leak_audit <- function(formula, data, learner = learner_knn(1),
                       estimator = est_cv(5), ...) {
  cv_audit(formula, data, learner, estimator, ..., reps = 10, seed = 1)
}

expect_leak <- function(code, pattern) {
  error <- testthat::expect_error(code, class = "cvmoments_error_leak")
  testthat::expect_match(squish(conditionMessage(error)), pattern)
  error
}

# Each of 50 people is seen three times. The predictors say nothing of `y`.
visits <- withr::with_seed(2, {
  people <- data.frame(
    patient = 1:50, u = rnorm(50), v = rnorm(50), w = rnorm(50),
    y = rep(c("ill", "well"), 25)
  )
  visits <- people[sample(rep(1:50, 3)), ]
  visits[2:4] <- visits[2:4] + rnorm(450, sd = 0.005)
  visits
})

test_that("a leak that matters stops the audit, with both figures", {
  error <- expect_leak(
    leak_audit(y ~ u + v + w, visits, metric = "error"),
    "same patient.* 0.0[0-9]+ if.* 0.[3-6].*group = \"patient\".*group = FALSE"
  )
  expect_identical(error$column, "patient")
  expect_lt(error$by_row, 0.05)
  expect_gt(error$by_group, 0.35)
})

test_that("either answer lets it go on", {
  answer <- function(group) {
    leak_audit(y ~ u + v + w, visits, metric = "error", group = group)
  }
  expect_gt(answer("patient")$estimate$estimate, 0.35)
  independent <- answer(FALSE)
  expect_lt(independent$estimate$estimate, 0.1)
  expect_no_match(independent$cautions, "group")
  expect_identical(
    cv_estimate(y ~ u, visits, learner_lda(), group = FALSE, seed = 1),
    cv_estimate(y ~ u, visits, learner_lda(), seed = 1)
  )
})

test_that("groups are found by any name, in the formula, or with no column", {
  renamed <- rlang::set_names(visits, c("eye", names(visits)[-1]))
  expect_leak(leak_audit(y ~ u, renamed), "group = \"eye\"")
  expect_leak(leak_audit(y ~ u + patient, visits), "out of the formula")
  expect_leak(leak_audit(y ~ ., visits[-1]), "near twin")
  copies <- visits[rep(which(!duplicated(visits$patient)), 2), -1]
  expect_leak(leak_audit(y ~ ., copies), "50 of 100 have the same predictors")
  expect_leak(leak_audit(y ~ u, copies), "Remove any copies")
})

test_that("groups that cross the given ones are tested too", {
  visits$visit <- rep(1:15, 10)
  crossed <- function(data) {
    leak_audit(y ~ u + v + w, data, metric = "error", group = "visit")
  }
  error <- expect_leak(crossed(visits), "split by visit.*group = \"patient\"")
  expect_gt(error$by_group, 0.35)
  expect_leak(crossed(visits[-1]), "near twin")
})

test_that("a predictor that repeats and fixes the response is suspected", {
  aged <- withr::with_seed(1, data.frame(
    age = 50 + sin(visits$patient), noise = rnorm(150), y = visits$y
  ))
  expect_leak(
    leak_audit(y ~ ., aged, learner_cart(min_split = 2, min_leaf = 1)),
    "same age .50 values. have the same response"
  )
  aged$y <- aged$age > 50
  expect_s3_class(leak_audit(y ~ ., aged, metric = "error"), "cv_audit")
})

test_that("twins are found and joined however far apart their rows are", {
  twins <- withr::with_seed(1, {
    x <- matrix(rnorm(9000), 3000)
    data.frame(rbind(x, x) + rnorm(18000, sd = 0.001), y = runif(3000) < 0.5)
  })
  error <- expect_leak(leak_audit(y ~ ., twins, metric = "auc"), "near twin")
  expect_equal(error$by_group, 0.5, tolerance = 0.06)
  label <- twin_grouping(twins[1:3])$label
  expect_gt(mean(label[1:3000] == label[3001:6000]), 0.995)
  expect_gt(max(label), 2700)
})

test_that("groups that a user's splits keep whole are adopted", {
  chicks <- as.data.frame(ChickWeight)
  audit <- function(folds, ..., formula = weight ~ Time + Diet) {
    leak_audit(formula, chicks, learner_linear(), est_splits(folds), ...)
  }
  folds <- as.integer(chicks$Chick) %% 5
  adopted <- audit(folds)
  expect_identical(tidy(adopted), tidy(audit(folds, group = "Chick")))
  expect_match(adopted$cautions, "same Chick.*for new groups", all = FALSE)
  expect_match(adopted$methods, "in 50 groups")
  expect_no_match(audit(folds, group = FALSE)$methods, "in 50 groups")

  chicks <- data.frame(
    weight = chicks$weight + 30 * folds, Time = chicks$Time, site = folds
  )
  few <- audit(folds, formula = weight ~ Time)
  expect_identical(few$estimate$upper, NA_real_)
  expect_match(few$cautions, "at least 10 groups", all = FALSE)
})

test_that("a learner that cannot predict a new group is stopped too", {
  strict <- learner_custom(
    function(x, y) x$patient,
    function(model, x) {
      stopifnot(any(x$patient %in% model))
      rep("ill", nrow(x))
    }
  )
  expect_leak(leak_audit(y ~ ., visits, strict), "failed when.*group = FALSE")
})

test_that("splits that keep the groups whole have no leak", {
  audit <- function(folds) {
    leak_audit(y ~ u + v + w, visits, estimator = est_splits(folds))
  }
  expect_gt(tidy(audit(visits$patient %% 5))$estimate[[4]], 0.35)
  expect_leak(audit(rep(1:5, 30)), "patient")
})

test_that("groups that do not matter raise no alarm", {
  doses <- withr::with_seed(1, data.frame(x = rep(1:12, 15), e = rnorm(180)))
  doses$y <- 3 * sin(doses$x) + doses$e
  doses$band <- cut(doses$e, stats::quantile(doses$e, 0:10 / 10))
  audits <- list(
    leak_audit(case ~ spontaneous + induced + parity, infert, learner_lda()),
    leak_audit(y ~ x + I(x^2) + I(x^3), doses[c("x", "y")]),
    leak_audit(y ~ factor(x), doses[c("x", "y")], learner_linear()),
    leak_audit(y ~ e, doses[-1], learner_cart()),
    leak_audit(waiting ~ eruptions, faithful),
    leak_audit(mag ~ lat + long + depth, quakes[1:400, ])
  )
  for (audit in audits) {
    expect_false(any(grepl("group|Repeated", audit$cautions)))
  }
})

test_that("groups that would only widen the interval draw a caution", {
  chicks <- leak_audit(weight ~ Time + Diet, ChickWeight, learner_linear())
  expect_match(chicks$cautions, "times as wide.*\"Chick\"", all = FALSE)
})

test_that("copies in different groups draw a caution", {
  copies <- visits[c(1:150, 1:150), ]
  cautions <- function(data) {
    leak_audit(y ~ u + v, data, learner_lda(), group = "patient")$cautions
  }
  expect_false(any(grepl("Repeated", cautions(copies))))
  copies$patient[1:150] <- copies$patient[1:150] + 50
  expect_match(cautions(copies), "Repeated rows: 150", all = FALSE)
})
