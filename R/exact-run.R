# Computes the basic moments of a selection in C, each by its own route, and
# turns them into columns.

# Returns the exact columns of each setting, as a list of named vectors.
run_exact <- function(selection, threads, call) {
  basics <- selection$basics
  on_route <- function(route) Filter(function(x) x$route == route, basics)
  raw <- with_c_errors(
    c(
      numeric(),
      run_closed_forms(on_route("closed"), selection$table, threads),
      run_enumeration(on_route("enumeration"), selection$table, threads),
      run_cell_pairs(on_route("cell_pairs"), selection$table, threads)
    ),
    call
  )
  values <- vapply(basics, error_moment, 0, raw = raw)
  lapply(seq_along(selection$components), function(setting) {
    exact <- selection$columns[[setting]]
    if (length(exact) == 0) {
      return(numeric())
    }
    columns <- setting_columns(
      selection$exact_spec, setting, selection$components[[setting]], values
    )
    clamp_statistics(columns[exact])
  })
}

run_closed_forms <- function(basics, table, threads) {
  if (length(basics) == 0) {
    return(NULL)
  }
  table$threads <- affordable_threads(basics, threads)
  is_pair <- vapply(basics, function(x) x$kind == "pair", NA)
  rows <- basic_rows(basics[!is_pair])
  means <- if (length(rows) > 0) {
    rlang::set_names(
      .Call(ffi_closed_means, c(table, list(rows = rows))), mean_key(rows)
    )
  }
  products <- vapply(basics[is_pair], function(pair) {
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

run_enumeration <- function(basics, table, threads) {
  if (length(basics) == 0) {
    return(NULL)
  }
  pairs <- Filter(function(x) x$kind == "pair" && !x$one_fit, basics)
  rows <- basic_rows(basics)
  raw <- .Call(ffi_enumerate, c(occupied_cells(table), list(
    rows = rows, pairings = pairs,
    threads = affordable_threads(basics, threads)
  )))
  moments <- rbind(
    mean_key(rows), basic_keys(lapply(rows, basic_variance))
  )
  rlang::set_names(raw, c(moments, names(pairs)))[names(basics)]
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

# As many of the `threads` as the memory budget has room for.
affordable_threads <- function(basics, threads) {
  room <- exact_budget$bytes - max(cost_part(basics, "bytes"))
  each <- max(1, cost_part(basics, "thread_bytes"))
  max(1, min(threads, floor(room / each)))
}

# C scores a prediction 1 if it is right and -1 if not, and returns the `raw`
# moments of that score. This turns one into a central moment of the error.
error_moment <- function(basic, raw) {
  means <- raw[mean_key(basic$rows)]
  if (basic$kind == "mean") {
    return(max(0, min(1, (1 - means) / 2)))
  }
  covariance <- (raw[[basic$key]] - prod(means)) / 4
  # A difference this small is only the rounding of its two terms.
  if (abs(covariance) < 1e-15) 0 else covariance
}
