crossed <- withr::with_seed(1, data.frame(
  y = rbinom(120, 1, 0.5), a = rnorm(120), b = runif(120), c = rnorm(120),
  f = factor(sample(c("p", "q", "r"), 120, TRUE), c("none", "p", "q", "r")),
  g = sample(c("u", "v"), 120, TRUE), l = runif(120) < 0.5,
  o = ordered(sample(3, 120, TRUE))
))

expect_same_span <- function(formula, data = crossed) {
  ours <- model.matrix(~., encode_data(formula, data)$x)
  theirs <- model.matrix(lm(formula, data))
  rank <- qr(theirs)$rank
  ranks <- c(qr(ours)$rank, qr(cbind(ours, theirs))$rank)
  expect_identical(ranks, c(rank, rank), info = deparse1(formula))
}

decoded <- function(dataset) {
  unname(lapply(dataset$attributes, function(x) {
    (x$value %||% seq_len(x$levels))[x$code + 1]
  }))
}

expect_predicts_alike <- function(formula, data) {
  encoded <- encode_data(formula, data)
  blueprint <- unserialize(serialize(encoded$blueprint, NULL))
  for (rows in list(1:9, 1, 2, integer())) {
    new <- encode_new_data(blueprint, droplevels(data[rows, ]))
    expect_equal(decoded(new), lapply(decoded(encoded$dataset), `[`, rows))
  }
}

test_that("interactions span what model.matrix() does", {
  formulas <- c(
    y ~ a * b, y ~ f * a, y ~ f * g, y ~ a:b, y ~ f:a, y ~ f:g, y ~ f + f:g,
    y ~ (a + f + l)^2, y ~ (a + b + f + g)^3, y ~ .^2, y ~ f / a, y ~ o * a,
    y ~ a %in% f, y ~ (a + g) / f, y ~ a * f - a, y ~ a * b - b:a, y ~ a * .,
    y ~ a:b + a:f, y ~ a:f + a:b, y ~ 0 + f * a, y ~ log(b):g
  )
  for (formula in formulas) expect_same_span(formula)
})

test_that("random sums of products span what model.matrix() does", {
  withr::local_seed(2)
  term <- function(size) {
    paste(sample(c("a", "b", "f", "g", "l"), size), collapse = ":")
  }
  for (i in 1:40) {
    expect_same_span(reformulate(vapply(sample(3, 4, TRUE), term, ""), "y"))
  }
})

test_that("derived columns are plain, and named as in model.matrix()", {
  formula <- y ~ poly(a, 2) * g + b:f
  encoded <- encode_data(formula, crossed)
  expected <- model.matrix(formula, droplevels(crossed))[, -c(1, 4)]
  expect_identical(encoded$x$g, crossed$g)
  expect_equal(as.list(encoded$x[-3]), as.list(as.data.frame(expected)))
  expect_identical(encoded$variables, crossed[c("a", "b", "f")])
  withr::local_options(contrasts = c("contr.sum", "contr.poly"))
  expect_identical(encode_data(formula, crossed)$x, encoded$x)
})

test_that("missing values propagate, in training and in new rows", {
  crossed$a[[1]] <- NA
  crossed$f[[2]] <- NA
  x <- encode_data(y ~ f:poly(a, 2), crossed)$x
  expect_true(all(is.na(x[1:2, ])))
  expect_false(anyNA(x[-(1:2), ]))
  expect_predicts_alike(y ~ f * poly(a, 2) + g:l + o:b, crossed)
})

test_that("splines span what they do in lm(), and keep their knots", {
  skip_if_not_installed("splines")
  crossed$a[[1]] <- NA
  for (formula in c(y ~ splines::ns(a, 3) * g, y ~ splines::bs(a, 5) + b)) {
    expect_same_span(formula)
    expect_predicts_alike(formula, crossed)
  }
})

test_that("so do restricted cubic splines", {
  skip_unless_full()
  skip_if_not_installed("rms")
  crossed$a[[1]] <- NA
  expect_same_span(y ~ rms::rcs(a, 4) * g)
  expect_predicts_alike(y ~ rms::rcs(a, 4) * g, crossed)
})

test_that("a tree splits on a product, and predicts new rows from it", {
  data <- transform(crossed, y = a * c > 0)
  tree <- id3(y ~ a * c + poly(b, 2), data, max_depth = 1)
  expect_output(print(tree), "a:c")
  new <- data.frame(a = c(2, -2), c = 1, b = 0.5)
  expect_identical(as.character(predict(tree, new)), c("TRUE", "FALSE"))
  tree$blueprint$expansion$main <- 99L
  expect_error(predict(tree, new), class = "cvmoments_error_altered")
})

test_that("too many interactions are refused before they are made", {
  wide <- as.data.frame(matrix(0:1, 2, 1000))
  expect_error(pop_data(V1 ~ .^2, wide), class = "cvmoments_error_limit")
  levels <- data.frame(y = 0:1, f = factor(1:500), g = factor(1:500))
  expect_error(pop_data(y ~ f:g, levels), class = "cvmoments_error_limit")
})

test_that("a removed intercept is noted unless a nominal term spans it", {
  check <- function(formula) {
    cv_error(formula, crossed, learner_logistic(), 3, seed = 1)
  }
  for (formula in c(y ~ 0 + a, y ~ a - 1, y ~ -1 + a:f, y ~ (0 + a) + (-b))) {
    expect_error(check(formula), "intercept", class = "cvmoments_error")
  }
  for (formula in c(y ~ a, y ~ 0 + a + 1, y ~ 0 + f + a, y ~ f:g - 1)) {
    expect_silent(check(formula))
  }
})

test_that("the logistic learner predicts held-out rows as glm() does", {
  folds <- rep_len(1:3, nrow(crossed))
  for (formula in c(y ~ f * a + poly(b, 2), y ~ (a + g + o)^2, y ~ f:a)) {
    expected <- logical(length(folds))
    for (fold in 1:3) {
      fit <- glm(formula, binomial, crossed[folds != fold, ])
      expected[folds == fold] <- predict(fit, crossed[folds == fold, ]) > 0
    }
    errors <- cv_error(formula, crossed, learner_logistic(), folds)
    found <- tidy(errors, "predictions")
    expect_identical(found$prediction == "1", expected[found$row])
  }
})

test_that("a formula without an intercept gives lm()'s fit, or is refused", {
  withr::local_seed(3)
  crossed$y <- rnorm(120)
  fits_like_lm <- function(formula) {
    found <- cv_estimate(formula, crossed, learner_linear(), est_apparent())
    expected <- mean(residuals(lm(formula, crossed))^2)
    expect_equal(found$estimate, expected, info = deparse1(formula))
    TRUE
  }
  for (formula in c(y ~ 0 + b:a + a:f + g:l, y ~ 0 + a + o, y ~ . - 1 + a:f)) {
    fits_like_lm(formula)
  }
  term <- function(size) {
    paste(sample(c("a", "b", "f", "g", "l"), size), collapse = ":")
  }
  fitted <- replicate(40, {
    terms <- vapply(sample(3, 3, TRUE, c(1, 5, 1)), term, "")
    tryCatch(
      fits_like_lm(reformulate(terms, "y", intercept = FALSE)),
      cvmoments_error_argument = function(error) FALSE
    )
  })
  expect_setequal(fitted, c(TRUE, FALSE))
})

test_that("a variable with one level may be in an interaction", {
  crossed$one <- "same"
  expect_named(encode_data(y ~ a * one, crossed)$x, c("a", "one"))
  expect_identical(encode_data(y ~ a:one, crossed)$x[["a:onesame"]], crossed$a)
})

test_that("parsnip gets the reference level that parsnip::fit() would use", {
  skip_if_not_installed("parsnip")
  skip_if_not_installed("glmnet")
  suppressWarnings(withr::local_collate("en_US.UTF-8"))
  if (capabilities("ICU")) {
    icuSetCollate(locale = "en_US")
    withr::defer(icuSetCollate(locale = "default"))
  }
  skip_if(sort(c("V", "u"))[[1]] == "V", "Text sorts by code point")
  data <- transform(crossed, h = c("u", "V", "w")[as.integer(o)])
  data$y <- data$a * (1 + 2 * (data$h == "V")) + data$c
  spec <- parsnip::linear_reg(penalty = 0.3, engine = "glmnet")
  for (formula in c(y ~ a * h, y ~ a + a:h, y ~ f * h + a)) {
    expected <- predict(parsnip::fit(spec, formula, data), data)$.pred
    found <- cv_estimate(formula, data, learner_parsnip(spec), est_apparent())
    expect_equal(found$estimate, mean((expected - data$y)^2))
  }
})

test_that("a wide `.` is crossed into the columns of model.matrix()", {
  wide <- cbind(wide_data(120, 210), crossed[c("f", "g", "a", "b")])
  for (formula in c(y ~ . * f, y ~ . + .:a - X7)) {
    x <- Filter(is.numeric, encode_data(formula, wide)$x)
    expected <- model.matrix(formula, droplevels(wide))
    expected <- expected[, !colnames(expected) %in% c("fq", "fr", "gv")][, -1]
    expect_equal(sort(unname(colSums(x))), sort(unname(colSums(expected))))
  }
})

test_that("a product is missing where new data have an unseen level", {
  blueprint <- encode_data(y ~ a:f, crossed)$blueprint
  new <- data.frame(a = 2, f = c("q", "none", "other"))
  expect_identical(
    decoded(encode_new_data(blueprint, new)),
    list(c(0, NA, NA), c(2, NA, NA), c(0, NA, NA))
  )
})
