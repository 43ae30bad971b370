# What an ingredient costs by each route, and what simulation would cost, judged
# from sizes alone. A step is about a nanosecond of one core. bench/exact-auto.R
# shows how well the choices that follow from this hold up.

exact_budget <- list(
  exact_steps = 1e11, # for each setting
  bytes = 7e8,
  paired_terms = 5000
)

exact_routes <- c("closed", "enumeration", "cell_pairs")

# `steps` are for one ingredient alone, while `setup` steps serve others too.
# `bytes` of memory are held in common, and `thread_bytes` by each thread.
exact_cost <- function(steps, setup = 0, bytes = 0, thread_bytes = 0) {
  if (!isTRUE(bytes + thread_bytes <= exact_budget$bytes)) {
    steps <- Inf
  }
  c(steps = steps, setup = setup, bytes = bytes, thread_bytes = thread_bytes)
}

# What each learner takes to predict one cell.
prediction_steps <- c(
  majority = 8, histogram = 12, naive_bayes = 20, random_tree = 40, knn = 150
)

# The steps to simulate every column of a plan. It errs low.
simulation_steps <- function(plan, reps) {
  n <- plan$exact_spec$n
  settings <- length(plan$recipes)
  cells <- nrow(plan$table$mass)
  predict <- prediction_steps[[plan$table$learner$kind]]
  truth <- predict * min(cells, max(1000, n))
  replicate <- if (plan$exact_spec$verb == "cv") {
    work <- cv_work(plan$statistics, keep = FALSE)
    folds <- 1000 + 10 * n + predict * min(cells, n)
    work$with_truth * truth +
      settings * (work$with_estimate * folds + work$with_pair * truth)
  } else {
    settings * (500 + 2 * n + truth)
  }
  reps <- reps * needed_share(plan$exact_spec)
  summary_steps * settings + reps * (3 * n + replicate)
}

# The share of its typical replicates after which a simulation may be precise
# enough. A holdout's variance follows from the true errors, and the control
# variate of cross-validation works better as the sample grows.
needed_share <- function(exact_spec) {
  switch(exact_spec$verb,
    cv = max(0.2, min(1, 100 / exact_spec$n)),
    holdout = 0.2,
    curve = 1
  )
}

# What R takes to turn one setting's replicates into estimates and their errors.
summary_steps <- 5e6

# The number of terms in the vote of a histogram or a random tree.
term_count <- function(table) {
  levels <- table$levels
  branches <- prod(levels + 1) * sum(levels / (levels + 1))
  nrow(table$mass) + (table$learner$kind == "random_tree") * branches
}

closed_mean_cost <- function(table, rows) {
  levels <- table$levels
  cells <- as.double(nrow(table$mass))
  attributes <- length(levels)
  switch(table$learner$kind,
    histogram = exact_cost(
      150 * cells + 5 * rows + 100 * sqrt(rows * cells),
      bytes = 48 * cells, thread_bytes = 8 * rows
    ),
    random_tree = exact_cost(
      150 * term_count(table) + 100 * sqrt(rows * cells) +
        5 * min(rows * 2^attributes, 40 * term_count(table) + rows) *
          max(levels),
      bytes = 48 * cells + 16 * prod(levels + 1), thread_bytes = 8 * rows
    ),
    knn = {
      k <- min(table$learner$settings$k, rows)
      exact_cost(
        cells * min(attributes + 1, 6) * (300 + 2 * k^2),
        setup = 3 * cells * attributes^2,
        bytes = 16 * cells * (attributes + 4), thread_bytes = 8 * rows + 40 * k
      )
    },
    naive_bayes = naive_bayes_cost(table, rows)
  )
}

naive_bayes_cost <- function(table, rows) {
  attributes <- length(table$levels)
  cells <- nrow(table$mass)
  tuples <- (rows + 1)^attributes
  atoms <- choose(rows + attributes + 1, attributes + 1)
  thread_bytes <- 16 * (tuples + atoms)
  laplace <- table$learner$settings$laplace %||% 0
  underflows <- laplace > 0 && laplace^attributes < 1e-280
  if (underflows || thread_bytes > exact_budget$bytes) {
    return(exact_cost(Inf))
  }
  # A class of m rows keeps a box of counts some 7 sqrt(m) wide.
  boxes <- sum(vapply(table$class_mass, function(share) {
    m <- seq_len(min(rows, rows * share + 3 * sqrt(rows) + 5))
    sum(pmin(m + 1, 7 * sqrt(m))^attributes + 30)
  }, 0))
  exact_cost(
    2 * cells * boxes / factorial(attributes),
    setup = 80 * tuples + cells * (boxes * (3 + 2^attributes / 3) + 20 * cells),
    bytes = 4 * tuples + 64 * cells, thread_bytes = thread_bytes
  )
}

# Sizes are rounded down to three values a doubling, so that few need pricing.
rough_size <- function(rows) {
  as.integer(2^(floor(3 * log2(rows)) / 3))
}

# The terms and frequencies in the vote of a model of each rough size, or `NULL`
# if the Fourier sums do not apply.
spectrum_sizes <- function(table, rows, call) {
  paired <- table$learner$kind %in% c("histogram", "random_tree") &&
    ncol(table$mass) == 2 && term_count(table) <= exact_budget$paired_terms
  if (!paired || length(rows) == 0) {
    return(NULL)
  }
  rows <- unique(rough_size(rows))
  sizes <- with_c_errors(
    .Call(ffi_spectrum_sizes, c(table, list(rows = rows, threads = 1L))), call
  )
  dimnames(sizes) <- list(rows, c("terms", "frequencies"))
  sizes
}

closed_pair_cost <- function(pair, spectra) {
  if (is.null(spectra)) {
    return(exact_cost(Inf))
  }
  size <- spectra[as.character(rough_size(pair$rows)), ]
  terms <- prod(size[, "terms"])
  points <- prod(size[, "frequencies"]) / 2
  # However many frequencies there are, about this many are too large to skip.
  bright <- if (pair$shared > 0) min(points, 4000 * terms) else 0
  steps <- 400 * terms + 5 * points + 1.2 * log2(pair$shared + 1) * bright
  symmetric <- pair$rows[[1]] == pair$rows[[2]] &&
    pair$crossed[[1]] == pair$crossed[[2]]
  exact_cost(if (symmetric) steps / 2 else steps)
}

# The steps to fit one count table and predict every cell.
fit_steps <- function(table, rows) {
  attributes <- length(table$levels)
  classes <- ncol(table$mass)
  per_cell <- switch(table$learner$kind,
    histogram = 5 * classes,
    naive_bayes = 5 * classes * (attributes + 1),
    knn = 50 * classes + 5 * min(rows, table$occupied) +
      5 * min(table$learner$settings$k, rows)^(min(classes, 4) - 1),
    random_tree = 5 * factorial(attributes) * (classes + max(table$levels))
  )
  100 + 3 * rows * (attributes + 1) + 3 * classes * sum(table$levels) +
    table$occupied * per_cell
}

enumeration_cost <- function(ingredient, table) {
  outcomes <- table$outcomes
  tables <- function(rows) choose(rows + outcomes - 1, rows)
  tables_below <- function(rows) choose(rows + outcomes - 1, rows - 1)
  single <- ingredient$kind == "mean" || ingredient$one_fit
  rows <- if (single) ingredient$rows[[1]] else ingredient$rows
  width <- if (single) 2 else ifelse(ingredient$crossed == 1, outcomes, 1)
  fits <- tables(rows) * vapply(rows, fit_steps, 0, table = table)
  exact_cost(
    sum(fits + tables_below(rows) * (outcomes * (2 + width) + 5) + 50 * rows),
    bytes = 32 * max(tables(rows) * pmax(width, 2)) +
      100 * length(table$mass),
    thread_bytes = 100 * max(rows) + 24 * length(table$mass)
  )
}

sums_over_cell_pairs <- function(table) {
  table$learner$kind %in% c("knn", "naive_bayes") && ncol(table$mass) == 2 &&
    !blurs_ties(table$learner)
}

# With very little or very much smoothing, naive Bayes scores that differ can be
# as close as rounding leaves equal ones. Only the learner's own arithmetic,
# which enumeration uses, then says which of them tie.
blurs_ties <- function(learner) {
  laplace <- learner$settings$laplace %||% 0
  learner$kind == "naive_bayes" && laplace > 0 &&
    (laplace < 0.001 || laplace > 1000)
}

# The cost of summing each covariance over pairs of cells, named by key. It
# depends on the table's symmetries, which C finds. `NULL` if the route does not
# apply.
cell_pair_costs <- function(pairs, table, most_steps, call) {
  if (!sums_over_cell_pairs(table) || length(pairs) == 0) {
    return(NULL)
  }
  arguments <- list(pairings = pairs, most_steps = most_steps, threads = 1L)
  costs <- with_c_errors(.Call(ffi_cell_pair_costs, c(table, arguments)), call)
  rlang::set_names(
    Map(exact_cost, costs[1, ], costs[2, ], costs[3, ], costs[4, ]),
    names(pairs)
  )
}

# Gives each ingredient the cheapest of the `routes`, and the cost of that.
# Work far beyond `most_steps` may be priced as infinite.
price_ingredients <- function(ingredients, table, routes, most_steps, call) {
  table$class_mass <- colSums(table$mass)
  table$outcomes <- sum(table$mass > 0)
  table$occupied <- sum(rowSums(table$mass) > 0)
  pairs <- Filter(function(x) x$kind == "pair", ingredients)
  spectra <- spectrum_sizes(table, ingredient_rows(pairs), call)
  by_cell_pairs <- if ("cell_pairs" %in% routes) {
    cell_pair_costs(pairs, table, most_steps, call)
  }
  lapply(ingredients, function(ingredient) {
    closed <- if (ingredient$kind == "pair") {
      closed_pair_cost(ingredient, spectra)
    } else if (ncol(table$mass) == 2) {
      closed_mean_cost(table, ingredient$rows)
    } else {
      exact_cost(Inf)
    }
    costs <- list(
      closed = closed, enumeration = enumeration_cost(ingredient, table),
      cell_pairs = by_cell_pairs[[ingredient$key]] %||% exact_cost(Inf)
    )[routes]
    best <- which.min(vapply(costs, function(x) sum(x[c("steps", "setup")]), 0))
    c(ingredient, list(route = routes[[best]], cost = costs[[best]]))
  })
}

total_steps <- function(ingredients) {
  sum(cost_part(ingredients, "steps")) + max(0, cost_part(ingredients, "setup"))
}

cost_part <- function(ingredients, part) {
  vapply(ingredients, function(ingredient) ingredient$cost[[part]], 0)
}

ingredient_rows <- function(ingredients) {
  sort(unique(as.integer(unlist(lapply(ingredients, `[[`, "rows")))))
}

# Which parts of a replicate some statistics need.
cv_work <- function(statistics, keep) {
  list(
    with_estimate = keep || statistics_need(statistics, "estimate"),
    with_truth = keep || statistics_need(statistics, "truth"),
    with_pair = statistics_need(statistics, "pair")
  )
}
