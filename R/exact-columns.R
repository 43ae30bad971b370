# Every exact column is arithmetic on a few ingredients. An ingredient is the
# mean error of one model, or the covariance of the errors of two.

mean_ingredient <- function(rows) {
  list(kind = "mean", key = mean_key(rows), rows = rows)
}

mean_key <- function(rows) {
  paste("mean", rows)
}

# The covariance of the errors of two models, trained on `rows` rows of which
# `shared` are common. `crossed` says for each whether it is tested on a row
# that trains the other; if not, its error is its true error. With `one_fit`,
# the two are one and the same model.
pair_ingredient <- function(rows, shared, crossed, one_fit = FALSE) {
  list(
    kind = "pair",
    key = paste(c("pair", rows, shared, crossed, one_fit), collapse = " "),
    rows = rows, shared = shared, crossed = crossed, one_fit = one_fit
  )
}

variance_ingredient <- function(rows) {
  pair_ingredient(c(rows, rows), rows, c(0L, 0L), one_fit = TRUE)
}

# A recipe is a weighted sum of ingredients.
recipe <- function(ingredients, weights = 1) {
  list(ingredients = ingredients[weights > 0], weights = weights[weights > 0])
}

truth_recipes <- function(rows) {
  list(
    mean_ge = recipe(list(mean_ingredient(rows))),
    var_ge = recipe(list(variance_ingredient(rows)))
  )
}

# The sizes of the folds, and how many there are of each.
fold_layout <- function(n, folds) {
  count <- c(folds - n %% folds, n %% folds)
  list(size = (n %/% folds + 0:1)[count > 0], count = count[count > 0])
}

# A covariance averaged over all pairs of folds.
fold_pair_recipe <- function(n, folds, crossed) {
  layout <- fold_layout(n, folds)
  count <- as.double(layout$count)
  first <- if (length(count) == 1) 1 else c(1, 1, 2)
  second <- if (length(count) == 1) 1 else c(1, 2, 2)
  pairs <- ifelse(
    first == second, choose(count[first], 2), count[first] * count[second]
  )
  ingredients <- Map(
    function(s, t) pair_ingredient(n - c(s, t), n - s - t, crossed),
    layout$size[first], layout$size[second]
  )
  recipe(ingredients, pairs / sum(pairs))
}

cv_recipes <- function(n, folds) {
  layout <- fold_layout(n, folds)
  size <- layout$size
  share <- layout$count / folds
  with_whole <- function(rows) pair_ingredient(c(rows, n), rows, c(1L, 0L))
  c(truth_recipes(n), list(
    mean_ce = recipe(lapply(n - size, mean_ingredient), share),
    # The part of Var(HE) that comes from the variance of a fold's true error.
    var_he = recipe(
      lapply(n - size, variance_ingredient), share * (size - 1) / size
    ),
    cov_he = fold_pair_recipe(n, folds, c(1L, 1L)),
    cov_ce_ge = recipe(lapply(n - size, with_whole), share),
    # With two folds, the two models share no rows and so are independent.
    cov_fold_ge = if (folds == 2) {
      recipe(list(), numeric())
    } else {
      fold_pair_recipe(n, folds, c(0L, 0L))
    }
  ))
}

setting_recipes <- function(exact_spec) {
  n <- as.integer(exact_spec$n)
  holdout_recipes <- function(n_test) {
    truth <- truth_recipes(n - n_test)
    c(truth, list(var_he = recipe(truth$var_ge$ingredients, 1 - 1 / n_test)))
  }
  switch(exact_spec$verb,
    cv = lapply(as.integer(exact_spec$folds), cv_recipes, n = n),
    holdout = lapply(as.integer(exact_spec$n_test), holdout_recipes),
    curve = list(truth_recipes(n))
  )
}

# The recipes that each column of each verb rests on.
column_recipes <- list(
  cv = list(
    mean_ce = "mean_ce",
    var_he = c("mean_ce", "var_he"),
    cov_he = c("mean_ce", "cov_he"),
    var_ce = c("mean_ce", "var_he", "cov_he"),
    second_moment = c("mean_ce", "var_he", "cov_he"),
    cov_fold_ge = "cov_fold_ge",
    mean_ge = "mean_ge",
    var_ge = c("mean_ge", "var_ge"),
    cov_ce_ge = c("mean_ce", "mean_ge", "cov_ce_ge"),
    cor_ce_ge = c(
      "mean_ce", "mean_ge", "var_he", "cov_he", "var_ge", "cov_ce_ge"
    ),
    bias = c("mean_ce", "mean_ge"),
    mse = c("mean_ce", "mean_ge", "var_he", "cov_he", "var_ge", "cov_ce_ge")
  ),
  holdout = list(
    mean_he = "mean_ge",
    var_he = c("mean_ge", "var_he"),
    mean_ge = "mean_ge",
    var_ge = c("mean_ge", "var_ge"),
    cor_he_ge = c("mean_ge", "var_ge"),
    cor_theory = c("mean_ge", "var_ge"),
    mse = c("mean_ge", "var_ge")
  ),
  curve = list(mean_ge = "mean_ge")
)

# `NA` if an ingredient was not computed.
recipe_value <- function(recipe, values) {
  sum(recipe$weights * values[ingredient_keys(recipe$ingredients)])
}

ingredient_keys <- function(ingredients) {
  vapply(ingredients, `[[`, "", "key", USE.NAMES = FALSE)
}

# A variance within rounding of 0 is reported as 0.
floor_variance <- function(x) {
  replace(x, which(x < 1e-12), 0)
}

# A column that lacks an ingredient is `NA`.
cv_columns <- function(n, folds, recipes, values) {
  part <- lapply(recipes, recipe_value, values)
  fold_mean <- values[ingredient_keys(recipes$mean_ce$ingredients)]
  test_noise <- fold_mean * (1 - fold_mean) / fold_layout(n, folds)$size
  var_he <- floor_variance(
    sum(recipes$mean_ce$weights * test_noise) + part$var_he
  )
  var_ce <- floor_variance((var_he + (folds - 1) * part$cov_he) / folds)
  var_ge <- floor_variance(part$var_ge)
  bias <- part$mean_ce - part$mean_ge
  c(
    mean_ce = part$mean_ce, var_he = var_he, cov_he = part$cov_he,
    var_ce = var_ce, second_moment = part$mean_ce^2 + var_ce,
    cov_fold_ge = part$cov_fold_ge, mean_ge = part$mean_ge, var_ge = var_ge,
    cov_ce_ge = part$cov_ce_ge,
    cor_ce_ge = correlation(part$cov_ce_ge, var_ce, var_ge),
    bias = bias,
    mse = floor_variance(var_ce + var_ge - 2 * part$cov_ce_ge + bias^2)
  )
}

# Given the model, independent test rows make the holdout error binomial.
holdout_from_truth <- function(mean_ge, var_ge, n_test) {
  row_variance <- mean_ge * (1 - mean_ge)
  # With one test row the sum is known even if `var_ge` is not.
  carried <- if (n_test == 1) 0 else var_ge * (1 - 1 / n_test)
  var_he <- pmax(0, row_variance / n_test + carried)
  implied <- correlation(var_ge, var_he, var_ge)
  list(
    mean_he = mean_ge, var_he = var_he, mean_ge = mean_ge, var_ge = var_ge,
    cor_he_ge = implied, cor_theory = implied,
    mse = pmax(0, (row_variance - var_ge) / n_test)
  )
}

holdout_columns <- function(n_test, recipes, values) {
  columns <- unlist(holdout_from_truth(
    recipe_value(recipes$mean_ge, values),
    floor_variance(recipe_value(recipes$var_ge, values)), n_test
  ))
  variances <- c("var_he", "mse")
  replace(columns, variances, floor_variance(columns[variances]))
}

setting_columns <- function(exact_spec, setting, recipes, values) {
  switch(exact_spec$verb,
    cv = cv_columns(exact_spec$n, exact_spec$folds[[setting]], recipes, values),
    holdout = holdout_columns(exact_spec$n_test[[setting]], recipes, values),
    curve = c(mean_ge = recipe_value(recipes$mean_ge, values))
  )
}

rounding_variance <- function(unit) {
  1e-18 * unit^2
}

# A correlation that is `NA` where either variance is rounding or less.
correlation <- function(covariance, first, second, unit = 1) {
  varies <- pmin(first, second) > rounding_variance(unit)
  ifelse(varies, covariance, NA) / sqrt(ifelse(varies, first * second, 1))
}
