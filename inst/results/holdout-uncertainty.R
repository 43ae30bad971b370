# The code behind the holdout-*.csv tables. The vignette of this name shows it,
# `make results` runs it, and a test reruns a slice.

## ---- holdout-design
learners <- list(ID3 = learner_id3("normalized"), IFN = learner_ifn())
data_sets <- c(
  "breast", "chess", "hypothyroid", "mushroom", "soybean", "vehicle", "rand",
  "perfect"
)

# Table I of the paper: the percentage of the rows in a sample, and the
# accuracy with the half-width of its interval.
table_one <- data.frame(
  population = rep(data_sets, each = 2), learner = names(learners),
  percent = c(5, 5, 5, 5, 5, 5, 5, 5, 30, 50, 20, 10, 5, 5, 5, 5),
  accuracy = c(
    91.2, 90.46, 93.9, 93.26, 97.2, 97.2, 99.5, 99.33,
    93.9, 71.24, 71.1, 56.82, 49.8, 49.91, 100, 100
  ),
  margin = c(
    0.55, 0.5, 0.46, 0.53, 0.32, 0.13, 0.13, 0.07,
    0.46, 1.19, 0.88, 1.01, 0.97, 0.09, 0, 0
  )
)

load_study <- function(name) {
  data <- benchmark_data(name)
  percent <- table_one$percent[table_one$population == name]
  list(
    name = name, data = data, seed = match(name, data_sets),
    population = setNames(list(pop_data(class ~ ., data)), name),
    n = setNames(round(nrow(data) * percent / 100), names(learners))
  )
}

# Runs a verb for each learner, at that learner's sample size.
at_paper_sizes <- function(study, verb, ...) {
  results <- lapply(names(learners), function(id) {
    verb(study$population, learners[id], study$n[[id]], ..., seed = study$seed)
  })
  as.data.frame(do.call(rbind, results))
}

## ---- holdout-curves
run_curves <- function(study, percent = c(1, 2.5, 5, 10, 20, 30, 40, 50)) {
  n <- round(nrow(study$data) * percent / 100)
  curves <- learning_curve(
    study$population, learners, n,
    reps = 100, seed = study$seed
  )
  cbind(as.data.frame(curves), percent = percent[match(curves$n, n)])
}

## ---- holdout-accuracy
run_accuracy <- function(study) {
  at_paper_sizes(study, learning_curve, reps = 4000)
}

## ---- holdout-fixed
run_fixed <- function(study) {
  at_paper_sizes(study, holdout_moments, sampling = "fixed", reps = 100)
}

## ---- holdout-fresh
run_fresh <- function(study, reps = 2000) {
  at_paper_sizes(study, holdout_moments, sampling = "fresh", reps = reps)
}

## ---- holdout-stability
fitters <- list(
  ID3 = function(data) id3(class ~ ., data, criterion = "normalized"),
  IFN = function(data) ifn(class ~ ., data)
)

# The attribute that each node splits on, which is NA at a leaf.
splits <- function(model) {
  is_tree <- inherits(model, "cvmoments_id3")
  (if (is_tree) tidy(model) else tidy(model, "nodes"))$attribute
}

# Fits a model, replaces a tenth of its training rows, and fits it again.
perturb <- function(fit, data, size) {
  swap <- ceiling(size / 10)
  rows <- sample(nrow(data), size + swap)
  before <- fit(data[head(rows, size), ])
  after <- fit(data[tail(rows, size), ])
  unseen <- data[-rows, ]
  c(
    leaves = sum(is.na(splits(before))),
    new_splits = !identical(splits(before), splits(after)),
    new_predictions = mean(predict(before, unseen) != predict(after, unseen))
  )
}

run_stability <- function(study, trained = c(0.3, 0.6, 0.9), reps = 100) {
  set.seed(study$seed)
  run_one <- function(learner, trained) {
    size <- round(trained * study$n[["ID3"]])
    runs <- replicate(reps, perturb(fitters[[learner]], study$data, size))
    errors <- apply(runs, 1, sd) / sqrt(reps)
    data.frame(
      population = study$name, learner, trained, t(rowMeans(runs)),
      t(setNames(errors, paste0("se_", names(errors))))
    )
  }
  cases <- expand.grid(trained = trained, learner = names(fitters))
  do.call(rbind, Map(run_one, as.character(cases$learner), cases$trained))
}

## ---- holdout-runs
holdout_runs <- list(
  curves = run_curves, accuracy = run_accuracy, fixed = run_fixed,
  fresh = run_fresh, stability = run_stability
)
