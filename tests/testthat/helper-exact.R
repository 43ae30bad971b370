exact_cv_columns <- c(
  "mean_ce", "var_he", "cov_he", "var_ce", "second_moment", "cov_fold_ge",
  "mean_ge", "var_ge", "cov_ce_ge", "cor_ce_ge", "bias", "mse"
)
exact_mean_columns <- c("mean_ce", "mean_ge", "bias")

# The public verbs take the cheaper route, so a test of one route asks for it.
by_route <- function(route, p, learner, n, folds, ...,
                     statistics = exact_cv_columns, threads = 1) {
  selection <- select_exact(
    list(kind = "table", p = p / sum(p)),
    list(kind = learner, settings = list(...), label = learner),
    list(verb = "cv", n = n, folds = folds, repeats = 1, stratify = FALSE),
    statistics, "exact", NULL,
    routes = c(route, if (route == "closed") "cell_pairs")
  )
  do.call(rbind, lapply(run_exact(selection, threads, NULL), `[`, statistics))
}

closed_form_columns <- function(kind) {
  if (kind == "naive_bayes") {
    exact_mean_columns
  } else {
    exact_cv_columns
  }
}

exact_reference <- function(file) {
  rows <- utils::read.csv(testthat::test_path("reference", file))
  numbers <- function(text) as.numeric(strsplit(text, " ")[[1]])
  lapply(split(rows, seq_len(nrow(rows))), function(row) {
    values <- unlist(row[intersect(exact_cv_columns, names(row))])
    list(
      p = array(numbers(row$weights), numbers(row$dim)),
      kind = row$learner, param = row$param, ties = row$ties, n = row$n,
      folds = row$folds, values = values[!is.na(values)]
    )
  })
}

# Empty cells, and one class `lopsided` times as common as another.
rough_table <- function(extents, lopsided = 6) {
  p <- array(stats::rexp(prod(extents)), extents)
  p[sample(length(p), length(p) %/% 5)] <- 0
  classes <- extents[[length(extents)]]
  totals <- sample(seq(1, lopsided, length.out = classes))
  scale <- totals / colSums(matrix(p, ncol = classes))
  p * rep(scale, each = length(p) / classes)
}

expect_within <- function(actual, expected, bound, label = NULL) {
  actual <- as.vector(actual)
  expected <- as.vector(expected)
  testthat::expect_identical(is.na(actual), is.na(expected), label = label)
  gap <- max(abs(actual - expected), na.rm = TRUE)
  testthat::expect_lt(gap, bound, label = label)
}

# The learners that have exact methods.
learner_of_kind <- function(kind, ties = "random", param = NULL) {
  switch(kind,
    majority = learner_majority(ties),
    histogram = learner_histogram(ties = ties),
    naive_bayes = learner_naive_bayes(param %||% 0.5, ties),
    knn = learner_knn(param %||% 4, ties),
    random_tree = learner_random_tree(ties = ties)
  )
}

exact_cv <- function(p, learner, n, folds, statistics = exact_cv_columns) {
  result <- cv_moments(
    pop_table(p), learner, n, folds,
    statistics = statistics, method = "exact", threads = 1
  )
  as.matrix(as.data.frame(result)[statistics])
}

expect_matches_simulation <- function(verb, ..., statistics, reps) {
  exact <- verb(..., statistics = statistics, method = "exact", threads = 1)
  simulated <- verb(
    ...,
    statistics = statistics, method = "simulate", reps = reps, seed = 1,
    threads = 1
  )
  for (name in statistics) {
    error <- paste0("se_", name)
    testthat::expect_true(all(exact[[error]] == 0))
    z <- (exact[[name]] - simulated[[name]]) / simulated[[error]]
    label <- paste(name, exact$learner[[1]])
    testthat::expect_lt(max(abs(z)), 4.5, label = label)
  }
}
