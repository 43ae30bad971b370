#' Compute the exact columns of a plan
#'
#' @param plan List made by `plan_exact()`.
#' @param threads Whole number.
#' @param call Environment or call to blame.
#' @return List with a named numeric vector for each setting.
#' @noRd
run_exact <- function(plan, threads, call) {
  ingredients <- plan$ingredients
  closed <- vapply(ingredients, function(x) x$route == "closed", NA)
  raw <- with_c_errors(
    c(
      numeric(),
      run_closed_forms(ingredients[closed], plan$table, threads),
      run_enumeration(ingredients[!closed], plan$table, threads)
    ),
    call
  )
  values <- vapply(ingredients, error_moment, 0, raw = raw)
  lapply(seq_along(plan$recipes), function(setting) {
    exact <- plan$columns[[setting]]
    if (length(exact) == 0) {
      return(numeric())
    }
    recipes <- plan$recipes[[setting]]
    columns <- setting_columns(plan$design, setting, recipes, values)
    clamp_statistics(columns[exact])
  })
}

#' Turn a raw moment of agreement, 1 - 2 * loss, into a central one of error
#'
#' @param ingredient List that describes a mean or a pair.
#' @param raw Numeric vector, named by key.
#' @noRd
error_moment <- function(ingredient, raw) {
  means <- raw[mean_key(ingredient$rows)]
  if (ingredient$kind == "mean") {
    return(max(0, min(1, (1 - means) / 2)))
  }
  covariance <- (raw[[ingredient$key]] - prod(means)) / 4
  # What is left of a cancellation this complete is rounding.
  if (abs(covariance) < 1e-15) 0 else covariance
}

#' As many of the threads as the memory budget has room for
#'
#' @param ingredients List of priced ingredients.
#' @inheritParams run_exact
#' @noRd
affordable_threads <- function(ingredients, threads) {
  room <- exact_budget$bytes - max(cost_part(ingredients, "bytes"))
  each <- max(1, cost_part(ingredients, "thread_bytes"))
  max(1, min(threads, floor(room / each)))
}

#' Raw moments of agreement by the closed forms, named by key
#'
#' @inheritParams affordable_threads
#' @param table List made by `exact_table()`.
#' @noRd
run_closed_forms <- function(ingredients, table, threads) {
  if (length(ingredients) == 0) {
    return(NULL)
  }
  table$threads <- affordable_threads(ingredients, threads)
  is_pair <- vapply(ingredients, function(x) x$kind == "pair", NA)
  rows <- ingredient_rows(ingredients[!is_pair])
  means <- if (length(rows) > 0) {
    rlang::set_names(
      .Call(ffi_closed_means, c(table, list(rows = rows))), mean_key(rows)
    )
  }
  products <- vapply(ingredients[is_pair], function(pair) {
    .Call(ffi_closed_product, c(table, list(pairing = pair)))
  }, 0)
  c(means, products)
}

#' Raw moments of agreement by enumeration, named by key
#'
#' @inheritParams run_closed_forms
#' @noRd
run_enumeration <- function(ingredients, table, threads) {
  if (length(ingredients) == 0) {
    return(NULL)
  }
  pairs <- Filter(function(x) x$kind == "pair" && !x$one_fit, ingredients)
  rows <- ingredient_rows(ingredients)
  raw <- .Call(ffi_enumerate, c(occupied_cells(table), list(
    rows = rows, pairings = pairs,
    threads = affordable_threads(ingredients, threads)
  )))
  moments <- rbind(
    mean_key(rows), ingredient_keys(lapply(rows, variance_ingredient))
  )
  rlang::set_names(raw, c(moments, names(pairs)))[names(ingredients)]
}
