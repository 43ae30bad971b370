# Peak memory above an idle R, each figure from a process of its own.

source("bench/measure.R")

memory_row <- function(label, work, ..., at_most = Inf) {
  peak <- in_own_process(function(work, ...) {
    library(cvmoments)
    work(...)
    peak_megabytes()
  }, work, ...)
  c(label, bounded(round(peak - in_own_process(peak_megabytes)), 0, at_most))
}

many_replicates <- function(reps) {
  cv_moments(pop_benchmark(3, 2), learner_naive_bayes(), 20, reps = reps)
}

many_estimates <- function(reps) {
  estimator_moments(
    pop_benchmark(3, 2), learner_naive_bayes(1), 20,
    list(est_cv(2), est_bootstrap(times = 2)),
    metric = c("brier", "auc"), reps = reps
  )
}

largest_setting <- function() {
  learners <- list(learner_naive_bayes(), learner_random_tree(), learner_knn(8))
  cv_moments(pop_benchmark(10, 3, "medium"), learners, 1000, reps = 1000)
}

large_audit <- function() {
  set.seed(1)
  data <- as.data.frame(matrix(rnorm(50000 * 100), ncol = 100))
  data$y <- runif(50000) < plogis(data$V1 - data$V2)
  cv_audit(y ~ ., data, learner_lda(), seed = 1)
}

print_table("Memory", c("Work", "Peak MB above idle R"), list(
  memory_row("Loading the package", function() NULL),
  memory_row("200,000 replicates", many_replicates, 2e5),
  memory_row("2,000,000 replicates", many_replicates, 2e6),
  memory_row("Estimators, 200,000 replicates", many_estimates, 2e5),
  memory_row("Estimators, 2,000,000 replicates", many_estimates, 2e6),
  memory_row("3^10 cells, n = 1000", largest_setting, at_most = 300),
  memory_row("Audit, 50,000 rows by 100 columns", large_audit, at_most = 1500)
))
