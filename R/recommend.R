#' Which folds, or which split
#'
#' Chooses one setting for each population, learner and sample size.
#'
#' * From [cv_moments()], it takes the fewest folds whose root `mse` is within
#'   `tolerance` of the best.
#' * From [holdout_moments()], it takes the split with the lowest `mse` among
#'   those whose mean true error is within `tolerance` of the lowest.
#'
#' The print-out gives the reason, and says when simulation noise cannot
#' separate the choices: when a move of two standard errors could change the
#' answer. Settings share their samples, so that test errs towards doubt.
#'
#' @param x A result of [cv_moments()] with `mse`, or of [holdout_moments()]
#'   with `mse` and `mean_ge`.
#' @param tolerance Number: a relative allowance, so that 0.05 is 5%.
#' @return The chosen rows of `x`, which print with their reasons.
#' @examples
#' population <- pop_benchmark(3, 2, "medium")
#' recommend(cv_moments(population, learner_knn(), 50, reps = 2000, seed = 1))
#' recommend(holdout_moments(population, learner_histogram(), 50))
#' @export
recommend <- function(x, tolerance = 0.05) {
  layout <- check_result(x, c("cv_moments", "holdout_moments"))
  tolerance <- check_number(tolerance, 0)
  by_folds <- inherits(x, "cv_moments")
  needed <- c("mse", if (!by_folds) "mean_ge")
  needed <- c(needed, paste0("se_", needed))
  if (nrow(x) == 0 || !all(needed %in% names(x)) || anyNA(unclass(x)[needed], TRUE)) {
    raise_error(
      c(
        "{.arg x} must have rows, and the columns {.var {needed}}.",
        i = "Leave {.arg statistics} at its default."
      ),
      "argument", current_env()
    )
  }
  warn_large_samples(result_detail(x, "finite"))

  table <- plain_frame(x)
  group <- row_keys(table[c("population", "learner", "n")])
  choose <- if (by_folds) choose_folds else choose_split
  choices <- lapply(split(seq_len(nrow(x)), match(group, group)), function(rows) {
    choice <- choose(table[rows, ], tolerance)
    list(row = rows[[choice$row]], reason = choice$reason)
  })
  rows <- vapply(choices, `[[`, integer(1), "row")
  details <- attr(x, "details")
  details$reasons <- plain_frame(
    cbind(table[rows, layout$keys], reason = vapply(choices, `[[`, "", "reason"))
  )
  new_result(result_verb(x), table[rows, ], details)
}

#' Which values are within a tolerance of the lowest, and whether that is sure
#'
#' @param value,error Numeric vectors: estimates and their standard errors.
#' @param tolerance Number.
#' @return A list of the logical vectors `within` and `sure`.
#' @noRd
near_lowest <- function(value, error, tolerance) {
  allowed <- 1 + tolerance
  excess <- outer(value, allowed * value, `-`) - 1e-12 * min(value)
  noise <- 2 * sqrt(outer(error^2, (allowed * error)^2, `+`))
  diag(noise) <- 0
  list(
    within = rowSums(excess > 0) == 0,
    sure = rowSums(excess > noise) > 0 | rowSums(excess > -noise) == 0
  )
}

#' @param table Data frame: the rows of one population, learner and size.
#' @param tolerance Number.
#' @return A list of the chosen `row` and the `reason`.
#' @noRd
choose_folds <- function(table, tolerance) {
  root <- sqrt(table$mse)
  error <- sqrt(table$mse + table$se_mse) - root
  near <- near_lowest(root, error, tolerance)
  row <- which(near$within)[[which.min(table$folds[near$within])]]
  best <- which.min(root)
  name <- ifelse(
    table$folds == table$n, "leave-one-out", paste(table$folds, "folds")
  )
  reason <- sprintf(
    "Use %s. The estimate then misses the true error by %s (root mse), %s.",
    name[[row]], format_known(root[[row]], error[[row]]),
    if (row == best) {
      paste("the best tried, and no fewer folds are within", percent(tolerance))
    } else {
      sprintf(
        "and these are the fewest folds within %s of the best, %s with %s",
        percent(tolerance), format_known(root[[best]], error[[best]]), name[[best]]
      )
    }
  )
  rivals <- !near$sure & table$folds < table$folds[[row]]
  if (!near$sure[[row]]) {
    rivals <- rivals | (table$folds > table$folds[[row]] & (near$within | !near$sure))
  }
  list(row = row, reason = with_doubt(reason, name[rivals]))
}

#' @inheritParams choose_folds
#' @noRd
choose_split <- function(table, tolerance) {
  near <- near_lowest(table$mean_ge, table$se_mean_ge, tolerance)
  row <- which(near$within)[[which.min(table$mse[near$within])]]
  root <- sqrt(table$mse[[row]])
  reason <- sprintf(
    paste(
      "Test on %s of the rows (%d). The model's true error is then %s, within",
      "%s of the lowest, and among such splits this one estimates it best: it",
      "misses by %s (root mse)."
    ),
    percent(table$test_fraction[[row]]), table$n_test[[row]],
    format_known(table$mean_ge[[row]], table$se_mean_ge[[row]]),
    percent(tolerance),
    format_known(root, sqrt(root^2 + table$se_mse[[row]]) - root)
  )
  noise <- 2 * sqrt(table$se_mse^2 + table$se_mse[[row]]^2)
  could_be_best <- table$mse < table$mse[[row]] + noise
  others <- table$n_test != table$n_test[[row]] & (near$within | !near$sure)
  rivals <- others & could_be_best
  if (!near$sure[[row]] && any(others)) {
    rivals[which(others)[which.min(table$mse[others])]] <- TRUE
  }
  list(row = row, reason = with_doubt(reason, percent(table$test_fraction[rivals])))
}

#' @param reason String.
#' @param rivals Character vector of the choices that noise leaves open.
#' @noRd
with_doubt <- function(reason, rivals) {
  if (length(rivals) == 0) {
    return(reason)
  }
  paste0(
    reason, " Simulation noise cannot separate this choice from ",
    name_some(rivals), "; more replicates may."
  )
}
