# Returns the exact columns of each setting, as a list of named vectors.
run_exact <- function(plan, threads, call) {
  ingredients <- plan$ingredients
  on_route <- function(route) Filter(function(x) x$route == route, ingredients)
  raw <- with_c_errors(
    c(
      numeric(),
      run_closed_forms(on_route("closed"), plan$table, threads),
      run_enumeration(on_route("enumeration"), plan$table, threads),
      run_cell_pairs(on_route("cell_pairs"), plan$table, threads)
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
    columns <- setting_columns(plan$exact_spec, setting, recipes, values)
    clamp_statistics(columns[exact])
  })
}

# C returns raw moments of agreement, which is 1 - 2 * loss. This turns one into
# a central moment of error.
error_moment <- function(ingredient, raw) {
  means <- raw[mean_key(ingredient$rows)]
  if (ingredient$kind == "mean") {
    return(max(0, min(1, (1 - means) / 2)))
  }
  covariance <- (raw[[ingredient$key]] - prod(means)) / 4
  # A difference this small is only the rounding of its two terms.
  if (abs(covariance) < 1e-15) 0 else covariance
}

affordable_threads <- function(ingredients, threads) {
  room <- exact_budget$bytes - max(cost_part(ingredients, "bytes"))
  each <- max(1, cost_part(ingredients, "thread_bytes"))
  max(1, min(threads, floor(room / each)))
}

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

run_cell_pairs <- function(pairs, table, threads) {
  if (length(pairs) == 0) {
    return(NULL)
  }
  products <- .Call(ffi_cell_pair_products, c(table, list(
    pairings = pairs, threads = affordable_threads(pairs, threads)
  )))
  rlang::set_names(products, names(pairs))
}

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

table_learners <- c(
  "majority", "histogram", "naive_bayes", "knn", "random_tree"
)

# Reduces a table to what the learner can tell apart. Returns the
# attributes' `levels`, the `mass` with a row for each cell and a column for
# each class, and the `learner` that is equivalent there.
exact_table <- function(p, learner) {
  extents <- dim(p) %||% length(p)
  classes <- extents[[length(extents)]]
  levels <- extents[-length(extents)]
  levels <- levels[levels > 1]
  mass <- matrix(as.double(p), ncol = classes)
  kind <- learner$kind
  if (kind == "majority" || (length(levels) == 0 && kind != "knn")) {
    kind <- "histogram"
    mass <- matrix(colSums(mass), 1)
  }
  if (kind == "histogram") {
    mass <- mass[rowSums(mass) > 0, , drop = FALSE]
    levels <- nrow(mass)[nrow(mass) > 1]
  }
  settings <- default_settings(kind)
  settings[names(learner$settings)] <- learner$settings
  list(
    levels = as.integer(levels),
    mass = mass / sum(mass),
    learner = list(kind = kind, settings = settings)
  )
}

# The table as enumeration takes it. Cells that never occur are left out, so
# that they cost nothing.
occupied_cells <- function(table) {
  cells <- which(rowSums(table$mass) > 0)
  strides <- cumprod(c(1, table$levels))
  attributes <- lapply(seq_along(table$levels), function(j) {
    levels <- table$levels[[j]]
    code <- (cells - 1) %/% strides[[j]] %% levels
    list(levels = levels, code = as.integer(code))
  })
  list(
    data = list(
      response_kind = "classes", classes = ncol(table$mass),
      points = length(cells), attributes = attributes
    ),
    mass = t(table$mass[cells, , drop = FALSE]),
    learner = table$learner
  )
}
