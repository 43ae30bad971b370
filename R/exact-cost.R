# What a basic moment would cost by each route, and what simulation would cost,
# judged from sizes alone. A step is about a nanosecond of one core.
# bench/exact-auto.R measures how good the resulting choices are.

exact_budget <- list(
  exact_steps = 1e11, # for each setting
  bytes = 7e8,
  paired_terms = 5000
)

exact_routes <- c("closed", "enumeration", "cell_pairs")

# Gives each basic moment the cheapest of the `routes`, and the cost of that.
# Work far beyond `most_steps` may be priced as infinite.
price_basics <- function(basics, table, routes, most_steps, call) {
  table$class_mass <- colSums(table$mass)
  table$outcomes <- sum(table$mass > 0)
  table$occupied <- sum(rowSums(table$mass) > 0)
  pairs <- Filter(function(x) x$kind == "pair", basics)
  spectra <- spectrum_sizes(table, basic_rows(pairs), call)
  by_cell_pairs <- if ("cell_pairs" %in% routes) {
    cell_pair_costs(pairs, table, most_steps, call)
  }
  lapply(basics, function(basic) {
    closed <- if (basic$kind == "pair") {
      closed_pair_cost(basic, spectra)
    } else if (ncol(table$mass) == 2) {
      closed_mean_cost(table, basic$rows)
    } else {
      exact_cost(Inf)
    }
    costs <- list(
      closed = closed, enumeration = enumeration_cost(basic, table),
      cell_pairs = by_cell_pairs[[basic$key]] %||% exact_cost(Inf)
    )[routes]
    best <- which.min(vapply(costs, function(x) sum(x[c("steps", "setup")]), 0))
    c(basic, list(route = routes[[best]], cost = costs[[best]]))
  })
}

# `steps` are needed by one basic moment alone, and `setup` steps are shared
# with others. `bytes` of memory are held once, and `thread_bytes` by each
# thread.
exact_cost <- function(steps, setup = 0, bytes = 0, thread_bytes = 0) {
  if (!isTRUE(bytes + thread_bytes <= exact_budget$bytes)) {
    steps <- Inf
  }
  c(steps = steps, setup = setup, bytes = bytes, thread_bytes = thread_bytes)
}

total_steps <- function(basics) {
  sum(cost_part(basics, "steps")) + max(0, cost_part(basics, "setup"))
}

cost_part <- function(basics, part) {
  vapply(basics, function(basic) basic$cost[[part]], 0)
}

# Closed forms -----------------------------------------------------------------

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
  # In a class of m rows, each count has about 7 sqrt(m) likely values.
  likely <- sum(vapply(table$class_mass, function(share) {
    m <- seq_len(min(rows, rows * share + 3 * sqrt(rows) + 5))
    sum(pmin(m + 1, 7 * sqrt(m))^attributes + 30)
  }, 0))
  exact_cost(
    2 * cells * likely / factorial(attributes),
    setup = 80 * tuples +
      cells * (likely * (3 + 2^attributes / 3) + 20 * cells),
    bytes = 4 * tuples + 64 * cells, thread_bytes = thread_bytes
  )
}

# The number of terms in the vote of a histogram or a random tree.
term_count <- function(table) {
  levels <- table$levels
  branches <- prod(levels + 1) * sum(levels / (levels + 1))
  nrow(table$mass) + (table$learner$kind == "random_tree") * branches
}

closed_pair_cost <- function(pair, spectra) {
  if (is.null(spectra)) {
    return(exact_cost(Inf))
  }
  size <- spectra[as.character(rough_size(pair$rows)), ]
  terms <- prod(size[, "terms"])
  points <- prod(size[, "frequencies"]) / 2
  # Most frequencies add a negligible amount and are skipped. These remain.
  summed <- if (pair$shared > 0) min(points, 4000 * terms) else 0
  steps <- 400 * terms + 5 * points + 1.2 * log2(pair$shared + 1) * summed
  symmetric <- pair$rows[[1]] == pair$rows[[2]] &&
    pair$crossed[[1]] == pair$crossed[[2]]
  exact_cost(if (symmetric) steps / 2 else steps)
}

# The closed form of a covariance is a Fourier sum over the terms of two models'
# votes. Returns a matrix of the numbers of terms and frequencies, with a row
# for each rough size of model, or `NULL` if that form does not apply.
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

# Rounds down to a power of 2^(1/3), so that few distinct sizes need pricing.
rough_size <- function(rows) {
  as.integer(2^(floor(3 * log2(rows)) / 3))
}

# Enumeration ------------------------------------------------------------------

enumeration_cost <- function(basic, table) {
  outcomes <- table$outcomes
  tables <- function(rows) choose(rows + outcomes - 1, rows)
  tables_below <- function(rows) choose(rows + outcomes - 1, rows - 1)
  single <- basic$kind == "mean" || basic$one_fit
  rows <- if (single) basic$rows[[1]] else basic$rows
  width <- if (single) 2 else ifelse(basic$crossed == 1, outcomes, 1)
  fits <- tables(rows) * vapply(rows, fit_steps, 0, table = table)
  exact_cost(
    sum(fits + tables_below(rows) * (outcomes * (2 + width) + 5) + 50 * rows),
    bytes = 32 * max(tables(rows) * pmax(width, 2)) +
      100 * length(table$mass),
    thread_bytes = 100 * max(rows) + 24 * length(table$mass)
  )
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

# Sums over pairs of cells -----------------------------------------------------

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

sums_over_cell_pairs <- function(table) {
  table$learner$kind %in% c("knn", "naive_bayes") && ncol(table$mass) == 2 &&
    !blurs_ties(table$learner)
}

# With very little or very much smoothing, two different naive Bayes scores can
# be within rounding of each other. Whether they tie then depends on the
# learner's own arithmetic, which only enumeration uses.
blurs_ties <- function(learner) {
  laplace <- learner$settings$laplace %||% 0
  learner$kind == "naive_bayes" && laplace > 0 &&
    (laplace < 0.001 || laplace > 1000)
}

# Simulation -------------------------------------------------------------------

# The steps that it would take to simulate the columns wanted, on the low side.
simulation_steps <- function(selection, reps) {
  n <- selection$exact_spec$n
  settings <- length(selection$components)
  cells <- nrow(selection$table$mass)
  predict <- prediction_steps[[selection$table$learner$kind]]
  truth <- predict * min(cells, max(1000, n))
  replicate <- if (selection$exact_spec$verb == "cv") {
    work <- cv_work(selection$statistics, keep = FALSE)
    folds <- 1000 + 10 * n + predict * min(cells, n)
    work$with_truth * truth +
      settings * (work$with_estimate * folds + work$with_pair * truth)
  } else {
    settings * (500 + 2 * n + truth)
  }
  reps <- reps * needed_share(selection$exact_spec)
  summary_steps * settings + reps * (3 * n + replicate)
}

# The steps that each learner takes to predict one cell.
prediction_steps <- c(
  majority = 8, histogram = 12, naive_bayes = 20, random_tree = 40, knn = 150
)

# The steps that R takes to summarise one setting's replicates.
summary_steps <- 5e6

# The share of the typical number of replicates that a simulation is likely to
# need. A holdout needs few, as its variance follows from the true errors. So
# does cross-validation of a large sample, where the control variate works well.
needed_share <- function(exact_spec) {
  switch(exact_spec$verb,
    cv = max(0.2, min(1, 100 / exact_spec$n)),
    holdout = 0.2,
    curve = 1
  )
}

# What a replicate of cv_moments() must compute to give these statistics.
cv_work <- function(statistics, keep) {
  list(
    with_estimate = keep || statistics_need(statistics, "estimate"),
    with_truth = keep || statistics_need(statistics, "truth"),
    with_pair = statistics_need(statistics, "pair")
  )
}
