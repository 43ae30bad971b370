interval_ends <- function(result) {
  unname(unlist(as.data.frame(result)[c("lower", "upper")]))
}

part_of <- function(splits, name) lapply(splits, `[[`, name)

# Rows in 24 clinics of one to four patients, with a class and a number.
clustered_rows <- function() {
  data <- study_rows(60)
  data$clinic <- rep(1:24, rep(1:4, 6))
  data$z <- 10 * data$u + 5 * sin(data$clinic) + cos(7 * data$id)
  data
}

# A rule that records the rows and the predictions of each split. It gives a
# probability for a class, and otherwise a number.
tracing_learner <- function(log, type = "prob", slope = 1) {
  log$splits <- list()
  learner_custom(
    function(x, y) list(centre = mean(x$u), train = x$id),
    function(model, x) {
      score <- slope * (x$u - model$centre)
      predicted <- if (type == "prob") plogis(score) else 8 * score
      split <- list(train = model$train, test = x$id, predicted = predicted)
      log$splits <- c(log$splits, list(split))
      predicted
    },
    paste("slope", slope),
    type = type
  )
}

traced_interval <- function(formula, ..., data = clustered_rows()) {
  log <- new.env()
  type <- if (all.vars(formula)[[1]] == "y") "prob" else "numeric"
  learner <- tracing_learner(log, type)
  result <- cv_interval(formula, data, learner, ..., seed = 1)
  list(result = result, ends = interval_ends(result), splits = log$splits)
}

split_aucs <- function(splits, data = clustered_rows()) {
  vapply(splits, function(split) {
    plain_auc(data$y[split$test] == "yes", split$predicted)
  }, 1)
}

squared_losses <- function(split, data = clustered_rows()) {
  (data$z[split$test] - split$predicted)^2
}

# The values whose distance from the estimate is the margin, once the margin's
# square is scaled by `variance`.
wilson_ends <- function(estimate, margin, variance, limits) {
  gap <- function(x) {
    (x - estimate)^2 - margin^2 * variance(x) / variance(estimate)
  }
  vapply(limits, function(limit) {
    uniroot(gap, sort(c(estimate, limit)), tol = 1e-13)$root
  }, 1)
}

proportion_ends <- function(estimate, margin) {
  wilson_ends(estimate, margin, function(p) p * (1 - p), 0:1)
}

positive_ends <- function(estimate, margin) {
  wilson_ends(estimate, margin, identity, c(0, 1e6))
}

printed <- function(x) {
  gsub("\\s+", " ", paste(capture.output(print(x)), collapse = " "))
}

# Clopper and Pearson's interval around a rate.
binomial_ends <- function(rate, n, level = 0.95) {
  x <- rate * n
  c(
    qbeta((1 - level) / 2, x, n - x + 1), qbeta((1 + level) / 2, x + 1, n - x)
  )
}

# The wider of two intervals on each side.
outer_ends <- function(a, b) c(min(a[[1]], b[[1]]), max(a[[2]], b[[2]]))

# The ends that an error rate gets from a margin, and from its `n` rows.
error_ends <- function(estimate, margin, n, level, basis = estimate) {
  gap <- function(x) {
    (x - estimate)^2 - margin^2 * x * (1 - x) / (basis * (1 - basis))
  }
  ends <- vapply(0:1, function(limit) {
    uniroot(gap, sort(c(estimate, limit)), tol = 1e-13)$root
  }, 1)
  outer_ends(ends, binomial_ends(estimate, n, level))
}
