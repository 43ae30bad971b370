# The first fold holds every row of the levels `a` and `d` of `g`, and of the
# level `w` of `h`.
lacking <- withr::with_seed(1, {
  data <- data.frame(
    x = rnorm(240, 1), g = sample(c("b", "c", "e"), 240, TRUE, 3:1),
    h = sample(c("u", "v"), 240, TRUE, 1:2)
  )
  data$g[c(1, 6, 11, 16, 21, 26)] <- c("a", "d")
  data$h[c(1, 6, 31, 36)] <- "w"
  data$y <- data$x * (data$g == "b") - (data$h == "u") + rnorm(240)
  transform(data, g = factor(g), h = factor(h), class = factor(y > 0))
})
first_fold <- in_turn(lacking) == 1

reordered <- function(data) {
  data$g <- factor(data$g, c("e", "d", "b", "a", "c"))
  data$h <- factor(data$h, c("w", "v", "u"))
  data
}

# The mean of `score` over the training levels, wherever a level is unseen.
mean_score <- function(score, training, rows, columns = c("g", "h")) {
  if (length(columns) == 0) {
    return(unname(score(rows)))
  }
  name <- columns[[1]]
  shares <- prop.table(table(training[[name]]))
  scores <- lapply(names(shares), function(level) {
    labels <- as.character(rows[[name]])
    labels[!labels %in% names(shares)] <- level
    rows[[name]] <- factor(labels, names(shares))
    shares[[level]] * mean_score(score, training, rows, columns[-1])
  })
  Reduce(`+`, scores)
}

expect_mean_rule <- function(response, learner, fit, score = predict) {
  training <- droplevels(lacking[!first_fold, ])
  sides <- c("x * g", "g * h", "x:g", "x + x:h", "g / x", "x * g * h")
  for (side in sides) {
    formula <- reformulate(side, response)
    model <- fit(formula, training)
    expected <- mean_score(
      function(rows) score(model, rows), training, lacking[first_fold, ]
    )
    for (data in list(lacking, reordered(lacking))) {
      found <- suppressWarnings(out_of_fold(formula, data, learner))
      if (is.matrix(found)) found <- log(found[, 2] / found[, 1])
      expect_equal(found[first_fold], expected, tolerance = 1e-6, info = side)
    }
  }
}

test_that("an unseen level gets the mean of lm()'s predictions", {
  expect_mean_rule("y", learner_linear(), lm)
})

test_that("an unseen level gets the mean of glm()'s logits", {
  expect_mean_rule("class", learner_logistic(), function(formula, data) {
    glm(formula, binomial, data)
  })
})

test_that("an unseen level gets the mean of lda()'s log odds", {
  skip_if_not_installed("MASS")
  expect_mean_rule("class", learner_lda(), MASS::lda, function(model, rows) {
    posterior <- predict(model, rows)$posterior
    log(posterior[, 2] / posterior[, 1])
  })
})

test_that("a penalised fit takes its reference from the training rows", {
  learner <- learner_linear(0.1)
  seen <- !first_fold | lacking$g != "a"
  folds <- in_turn(lacking)
  without <- out_of_fold(y ~ x * g, lacking[seen, ], learner, folds[seen])
  with <- out_of_fold(y ~ x * g, lacking, learner)
  expect_equal(with[seen & first_fold], without[first_fold[seen]])
})

test_that("a missing level in an interaction favours no level", {
  lacking$g[seq(2, 240, 7)] <- NA
  first <- function(data) out_of_fold(y ~ x * g, data, learner_linear())
  expected <- first(lacking)[first_fold]
  expect_equal(first(reordered(lacking))[first_fold], expected)
})

test_that("no learner's prediction depends on an unseen level's place", {
  moved <- transform(lacking, g = factor(g, c("d", "b", "a", "c", "e")))
  learners <- list(
    learner_histogram(), learner_naive_bayes(1), learner_knn(), learner_id3(),
    learner_ifn(0.1), learner_random_tree(), learner_cart(), learner_forest(20),
    learner_logistic(0.01), learner_screened(learner_logistic(), 2)
  )
  for (learner in learners) {
    first <- function(data) {
      suppressWarnings(out_of_fold(class ~ x + g, data, learner))[first_fold, ]
    }
    expect_equal(first(moved), first(lacking), info = learner$label)
  }
})
