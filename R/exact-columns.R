# The algebra of the exact columns. C computes only basic moments (`basics`):
# the mean error of one model, or the covariance of the errors of two. A
# component is a weighted sum of basic moments, and a column is arithmetic on a
# few components.

# Basic moments ----------------------------------------------------------------

# The mean true error of a model trained on `rows` rows.
basic_mean <- function(rows) {
  list(kind = "mean", key = mean_key(rows), rows = rows)
}

mean_key <- function(rows) {
  paste("mean", rows)
}

# The covariance of the errors of two models, trained on `rows` rows of which
# `shared` are common. `crossed` says for each whether it is tested on a row
# that trains the other; if not, its error is its true error. With `one_fit`,
# the two are one and the same model.
basic_covariance <- function(rows, shared, crossed, one_fit = FALSE) {
  list(
    kind = "pair",
    key = paste(c("pair", rows, shared, crossed, one_fit), collapse = " "),
    rows = rows, shared = shared, crossed = crossed, one_fit = one_fit
  )
}

basic_variance <- function(rows) {
  basic_covariance(c(rows, rows), rows, c(0L, 0L), one_fit = TRUE)
}

basic_keys <- function(basics) {
  vapply(basics, `[[`, "", "key", USE.NAMES = FALSE)
}

basic_rows <- function(basics) {
  sort(unique(as.integer(unlist(lapply(basics, `[[`, "rows")))))
}

# Components -------------------------------------------------------------------

# The components that each column of each verb needs.
column_components <- list(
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

# For each setting, a named list of the components of all its columns.
setting_components <- function(exact_spec) {
  n <- as.integer(exact_spec$n)
  holdout_components <- function(n_test) {
    truth <- truth_components(n - n_test)
    c(truth, list(var_he = weighted_sum(truth$var_ge$basics, 1 - 1 / n_test)))
  }
  switch(exact_spec$verb,
    cv = lapply(as.integer(exact_spec$folds), cv_components, n = n),
    holdout = lapply(as.integer(exact_spec$n_test), holdout_components),
    curve = list(truth_components(n))
  )
}

truth_components <- function(rows) {
  list(
    mean_ge = weighted_sum(list(basic_mean(rows))),
    var_ge = weighted_sum(list(basic_variance(rows)))
  )
}

cv_components <- function(n, folds) {
  layout <- fold_layout(n, folds)
  size <- layout$size
  share <- layout$count / folds
  with_whole <- function(rows) basic_covariance(c(rows, n), rows, c(1L, 0L))
  c(truth_components(n), list(
    mean_ce = weighted_sum(lapply(n - size, basic_mean), share),
    # What the variance of a fold's true error contributes to Var(HE).
    var_he = weighted_sum(
      lapply(n - size, basic_variance), share * (size - 1) / size
    ),
    cov_he = fold_pair_component(n, folds, c(1L, 1L)),
    cov_ce_ge = weighted_sum(lapply(n - size, with_whole), share),
    # With two folds, the two models share no rows and so are independent.
    cov_fold_ge = if (folds == 2) {
      weighted_sum(list(), numeric())
    } else {
      fold_pair_component(n, folds, c(0L, 0L))
    }
  ))
}

# A covariance averaged over all pairs of folds.
fold_pair_component <- function(n, folds, crossed) {
  layout <- fold_layout(n, folds)
  count <- as.double(layout$count)
  first <- if (length(count) == 1) 1 else c(1, 1, 2)
  second <- if (length(count) == 1) 1 else c(1, 2, 2)
  pairs <- ifelse(
    first == second, choose(count[first], 2), count[first] * count[second]
  )
  basics <- Map(
    function(s, t) basic_covariance(n - c(s, t), n - s - t, crossed),
    layout$size[first], layout$size[second]
  )
  weighted_sum(basics, pairs / sum(pairs))
}

# The sizes of the folds, and how many there are of each.
fold_layout <- function(n, folds) {
  count <- c(folds - n %% folds, n %% folds)
  list(size = (n %/% folds + 0:1)[count > 0], count = count[count > 0])
}

# Makes a component. Basic moments of no weight are left out.
weighted_sum <- function(basics, weights = 1) {
  list(basics = basics[weights > 0], weights = weights[weights > 0])
}

# The keys of a component's basic moments, and of the means that centre them.
component_keys <- function(component) {
  rows <- unlist(lapply(component$basics, `[[`, "rows"))
  c(if (length(rows) > 0) mean_key(rows), basic_keys(component$basics))
}

# The distinct basic moments that the named components of all the settings need,
# named by key.
needed_basics <- function(components, names) {
  flatten <- function(lists) do.call(c, c(list(list()), unname(lists)))
  chosen <- flatten(lapply(components, `[`, names))
  basics <- flatten(lapply(chosen, `[[`, "basics"))
  rows <- unique(unlist(lapply(basics, `[[`, "rows")))
  basics <- c(lapply(rows, basic_mean), basics)
  names(basics) <- basic_keys(basics)
  basics[!duplicated(names(basics))]
}

# `values` are named by key. The result is `NA` if one was not computed.
component_value <- function(component, values) {
  sum(component$weights * values[basic_keys(component$basics)])
}

# Columns ----------------------------------------------------------------------

setting_columns <- function(exact_spec, setting, components, values) {
  switch(exact_spec$verb,
    cv = cv_columns(
      exact_spec$n, exact_spec$folds[[setting]], components, values
    ),
    holdout = holdout_columns(exact_spec$n_test[[setting]], components, values),
    curve = c(mean_ge = component_value(components$mean_ge, values))
  )
}

# A column that lacks a basic moment is `NA`.
cv_columns <- function(n, folds, components, values) {
  known <- lapply(components, component_value, values)
  fold_mean <- values[basic_keys(components$mean_ce$basics)]
  test_noise <- fold_mean * (1 - fold_mean) / fold_layout(n, folds)$size
  var_he <- floor_variance(
    sum(components$mean_ce$weights * test_noise) + known$var_he
  )
  var_ce <- floor_variance((var_he + (folds - 1) * known$cov_he) / folds)
  var_ge <- floor_variance(known$var_ge)
  bias <- known$mean_ce - known$mean_ge
  c(
    mean_ce = known$mean_ce, var_he = var_he, cov_he = known$cov_he,
    var_ce = var_ce, second_moment = known$mean_ce^2 + var_ce,
    cov_fold_ge = known$cov_fold_ge, mean_ge = known$mean_ge, var_ge = var_ge,
    cov_ce_ge = known$cov_ce_ge,
    cor_ce_ge = correlation(known$cov_ce_ge, var_ce, var_ge),
    bias = bias,
    mse = floor_variance(var_ce + var_ge - 2 * known$cov_ce_ge + bias^2)
  )
}

holdout_columns <- function(n_test, components, values) {
  columns <- unlist(holdout_from_truth(
    component_value(components$mean_ge, values),
    floor_variance(component_value(components$var_ge, values)), n_test
  ))
  variances <- c("var_he", "mse")
  replace(columns, variances, floor_variance(columns[variances]))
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

# A variance within rounding of 0 is reported as 0.
floor_variance <- function(x) {
  replace(x, which(x < 1e-12), 0)
}

# `NA` where either variance is no more than rounding.
correlation <- function(covariance, first, second, unit = 1) {
  varies <- pmin(first, second) > rounding_variance(unit)
  ifelse(varies, covariance, NA) / sqrt(ifelse(varies, first * second, 1))
}

# The largest variance that rounding alone could give, for a metric in `unit`s.
rounding_variance <- function(unit) {
  1e-18 * unit^2
}
