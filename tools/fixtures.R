# Saves one object of each kind that users can keep, in the current format. Run
# it once for each format version, with the package installed.

library(cvmoments)
source("tests/testthat/helper-results.R")

rows <- iris[seq(1, 150, 5), ]
rows$Size <- ifelse(rows$Sepal.Length > 5.5, "large", "small")
formula <- Species ~ log(Petal.Length) + Petal.Width + Size

objects <- list(
  populations = list(
    table = pop_table(Titanic),
    benchmark = pop_benchmark(2, 3, "medium"),
    data = pop_data(formula, rows),
    plasmode = pop_plasmode(formula, rows, 0.1 + 0.7 * diag(3)[rows$Species, ])
  ),
  learners = list(
    learner_majority("first"), learner_histogram(3), learner_naive_bayes(1),
    learner_knn(3), learner_random_tree(), learner_id3("normalized", 4),
    learner_ifn(0.01),
    learner_custom(function(x, y) y[[1]], function(fit, x) rep(fit, nrow(x)))
  ),
  models = list(id3 = id3(formula, rows), ifn = ifn(formula, rows)),
  results = example_results(),
  newdata = transform(iris, Size = ifelse(Sepal.Length > 5.5, "large", "small"))
)
objects$results$recommendation <- recommend(objects$results$cv_moments)

# What the objects mean, in plain data that any release can read.
objects$expected <- list(
  samples = lapply(objects$populations, sample_rows, 5, seed = 1),
  probabilities = lapply(objects$models, predict, objects$newdata, "prob"),
  tidied = lapply(objects$results, tidy),
  replicates = replicates(objects$results$cv_moments)
)

version <- objects$populations$table$format_version
path <- sprintf("tests/testthat/fixtures/format-%d.rds", version)
if (file.exists(path)) {
  stop(path, " exists, and stands for what users have saved.")
}
saveRDS(objects, path, compress = "xz")
