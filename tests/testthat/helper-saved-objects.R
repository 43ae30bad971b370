read_fixture <- function(name) {
  readRDS(testthat::test_path("fixtures", paste0(name, ".rds")))
}

# The fixtures that tools/fixtures.R has recorded. Those of release 1 hold fewer
# kinds of object, and have tests of their own.
recorded_fixtures <- function() {
  names <- sub("[.]rds$", "", dir(testthat::test_path("fixtures")))
  setdiff(names, c("format-1", "release-1-adapters"))
}

# A user's calls, which tools/fixtures.R saves and tests make again as twins.
# They see the `rows` of the fixture.
population_calls <- alist(
  table = pop_table(Titanic),
  benchmark = pop_benchmark(2, 3, "medium"),
  data = pop_data(state ~ log(age) + dose * sex + grade + seen, rows),
  numbers = pop_data(score ~ poly(age, 2) + sex, rows),
  groups = pop_data(state ~ age + dose, rows, group = "clinic"),
  plasmode = pop_plasmode(
    state ~ age + sex, rows, 0.2 + 0.6 * diag(2)[rows$sex, ]
  ),
  gaussian = pop_gaussian(rbind(well = c(0, 0), ill = c(1, 0.5))),
  binomial = pop_glm(c(-0.5, 1, 0.5), covariance = 0.5 + 0.5 * diag(2)),
  linear = pop_glm(c(0, 1, 1), "gaussian", sigma = 2),
  generator = pop_generator(y ~ x + g, function(n) {
    x <- sample(-1:1, n, TRUE)
    data.frame(x, g = sample(gl(2, 1), n, TRUE), y = x + rnorm(n) > 0)
  }),
  generator_groups = pop_generator(y ~ x, group = "id", function(n) {
    x <- sample(-1:1, 2 * n, TRUE)
    y <- factor(x + rpois(2 * n, 1), -1:8)
    data.frame(id = rep(seq_len(n), 2), x, y)
  })
)

learner_calls <- alist(
  majority = learner_majority("first"),
  histogram = learner_histogram(3, "first"),
  naive_bayes = learner_naive_bayes(1),
  knn = learner_knn(3),
  random_tree = learner_random_tree(3),
  id3 = learner_id3("normalized", 2),
  ifn = learner_ifn(0.2),
  lda = learner_lda(),
  logistic = learner_logistic(),
  elastic_net = learner_logistic(0.05, 0.5),
  linear = learner_linear(0.1, 0),
  cart = learner_cart(0.02, 8, 3, 2),
  forest = learner_forest(9, 1, 4),
  screened = learner_screened(learner_lda(), 1),
  tuned = learner_tuned(lapply(c(1, 9), learner_knn), est_cv(3), "brier"),
  nested = learner_tuned(
    lapply(1:2, learner_screened, learner = learner_logistic(0.1)), est_cv(3)
  ),
  custom = learner_custom(
    function(x, y) y[[which.max(x$age)]],
    function(fit, x) rep(fit, nrow(x)),
    name = "oldest"
  ),
  custom_prob = learner_custom(
    function(x, y) c(prop.table(table(y))),
    function(fit, x) t(replicate(nrow(x), fit)),
    type = "prob"
  )
)

metric_calls <- alist(
  cost = metric_cost(rbind(c(0, 1), c(5, 0))),
  custom = metric_custom(
    function(y, prediction) mean(prediction == y), "accuracy", "higher"
  ),
  custom_prob = metric_custom(
    function(y, prediction) mean(prediction^2), "sharpness", "higher", "prob"
  )
)

estimator_calls <- alist(
  apparent = est_apparent(),
  holdout = est_holdout(0.25, 2, stratify = TRUE),
  cv = est_cv(4, 2, stratify = TRUE, pool = FALSE),
  pooled = est_cv(4, pool = TRUE, by_group = FALSE),
  leave_one_out = est_cv(Inf, pool = TRUE),
  bootstrap = est_bootstrap(".632+", 5),
  optimism = est_bootstrap("optimism", 5),
  tuning = est_tuning(correct = TRUE),
  labels = est_splits(rep_len(1:4, nrow(rows)), pool = FALSE),
  test_rows = est_splits(list(1:15, 16:25), pool = TRUE),
  custom = est_custom(function(x, y) mean(y == "ill"), "prevalence")
)

# These see a `learner` too. Each is run with and without `metric`.
result_calls <- alist(
  cv_moments = cv_moments(pop_table(Titanic), learner, 30, c(2, 3),
    method = "simulate", reps = 20, keep = TRUE
  ),
  cv_repeats = cv_moments(pop_table(Titanic), learner, 30, 3,
    repeats = 2, stratify = TRUE, reps = 20
  ),
  holdout_moments = holdout_moments(pop_table(Titanic), learner, 30, 1:2 / 4,
    method = "simulate", reps = 20, keep = TRUE
  ),
  holdout_fixed = holdout_moments(pop_table(Titanic), learner, 30, 1:2 / 4,
    sampling = "fixed", reps = 20
  ),
  estimator_moments = estimator_moments(pop_table(Titanic), learner, 30,
    list(est_apparent(), est_cv(3)),
    reps = 20, keep = TRUE
  ),
  learning_curve = learning_curve(pop_table(Titanic), learner, c(4, 8),
    reps = 20
  ),
  cv_coverage = cv_coverage(pop_table(Titanic), learner, 30, "corrected_t",
    splits = 4, reps = 20
  ),
  sample_size = sample_size(pop_table(Titanic), learner,
    margin = 0.2, estimator = est_cv(3), max_n = 200, reps = 100
  ),
  cv_error = cv_error(state ~ age + sex, rows, learner, 3, repeats = 2),
  cv_estimate = cv_estimate(
    state ~ age + sex, rows, learner, list(est_apparent(), est_cv(3))
  ),
  cv_interval = cv_interval(state ~ age + sex, rows, learner, "corrected_t"),
  cv_compare = cv_compare(
    state ~ age + sex, rows, learner, learner_majority(), "corrected_t"
  )
)

make_result <- function(name, rows, learner, metric = NULL) {
  call <- result_calls[[name]]
  call$metric <- metric
  call$seed <- 1
  suppressMessages(eval(call, list(rows = rows, learner = learner)))
}

# A learner's estimate on given folds, which no seed changes unless its fits are
# random.
estimate_on_folds <- function(learner, response, rows, metric) {
  folds <- est_splits(rep_len(1:3, nrow(rows)), pool = TRUE)
  formula <- reformulate(".", response)
  cv_estimate(formula, rows, learner, folds, metric = metric, seed = 1)$estimate
}

# A table may gain columns and classes, but keeps the values that it had.
expect_keeps <- function(table, recorded, label) {
  columns <- function(x) lapply(unclass(x)[names(recorded)], identity)
  testthat::expect_equal(columns(table), columns(recorded), label = label)
}
