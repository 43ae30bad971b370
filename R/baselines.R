# The two ends of a metric's scale in a population: the true values of a model
# with no predictors, and of the best possible model. Each metric's record says
# which of these formulas are its own.

# A model with no predictors predicts the population's class shares or its mean.
# With an offset it would still need fitting, so its true value is not known.
true_baselines <- function(case) {
  if (!is.null(offset_learner(case$learner))) {
    return(rep(NA_real_, length(case$metrics)))
  }
  vapply(case$metrics, function(metric) {
    baseline <- metric$baseline %||% function(...) NA_real_
    baseline(case$population, metric)
  }, numeric(1))
}

# Where the best value is not known, the end of the metric's range stands in.
best_possible <- function(metric, population) {
  known <- if (!is.null(metric$best)) metric$best(population, metric)
  end <- if (metric$better == "higher") "highest" else "lowest"
  known %||% metric$scale[[end]]
}

lowest_error <- function(population) {
  population_kind(population)$bayes_error(population)
}

if_response_varies <- function(population, value) {
  varies <- is.null(population$classes) || sum(class_shares(population) > 0) > 1
  if (varies) value else NA_real_
}

deviations <- function(population) {
  y <- response_values(population)
  y - mean(y)
}

of_known_cells <- function(population, formula, ...) {
  if (has_known_masses(population)) {
    mass <- cell_masses(population)
    formula(mass[rowSums(mass) > 0, , drop = FALSE], ...)
  }
}

# These four take a matrix of probabilities by cell and class, and give the
# value of a model that knows them.
least_brier <- function(mass) {
  (1 - sum(mass^2 / rowSums(mass))) / 2
}

least_log_loss <- function(mass) {
  -sum((mass * log(mass / rowSums(mass)))[mass > 0])
}

least_cost <- function(mass, costs) {
  -sum(row_maxima(-mass %*% matrix(costs, ncol(mass))))
}

greatest_auc <- function(mass) {
  if (ncol(mass) == 2 && all(colSums(mass) > 0)) {
    mass <- mass[order(mass[, 2] / rowSums(mass)), , drop = FALSE]
    sum(mass[, 2] * (cumsum(mass[, 1]) - mass[, 1] / 2)) / prod(colSums(mass))
  }
}

# A user's metric need not cope with constant predictions, so its failure only
# leaves the baseline unknown.
custom_baseline <- function(population, metric) {
  classes <- population$classes
  if (is.null(classes)) {
    y <- response_values(population)
    prediction <- rep(mean(y), length(y))
  } else {
    shares <- class_shares(population)
    rows <- if (draws_independently(population)) 1e5 else length(population$y)
    y <- factor(rep(classes, round(rows * shares)), classes)
    prediction <- if (metric$reads == "classes") {
      factor(rep(classes[[which.max(shares)]], length(y)), classes)
    } else {
      matrix(shares, length(y), length(classes), TRUE, list(NULL, classes))
    }
  }
  value <- with_random_state_kept(
    tryCatch(suppressWarnings(metric$measure(y, prediction)), error = ignore)
  )
  if (is_numbers(value, FALSE) && is.finite(value)) value else NA_real_
}
