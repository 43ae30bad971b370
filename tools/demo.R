# Runs the package's two main experiments on real data, and saves their plots.

library(cvmoments)

show <- function(title, result, file) {
  cat("\n", title, "\n\n", sep = "")
  print(result)
  folder <- Sys.getenv("BUILD", "build")
  dir.create(folder, showWarnings = FALSE, recursive = TRUE)
  path <- file.path(folder, file)
  ggplot2::ggsave(path, autoplot(result), width = 9, height = 6, dpi = 120)
  cat("\nThe plot is in ", path, "\n", sep = "")
}

folds <- cv_moments(
  list(Titanic = pop_table(Titanic)),
  list(learner_naive_bayes(), learner_random_tree(), learner_knn()),
  n = 100, seed = 1
)
show(
  "Cross-validation on samples of 100 from the Titanic",
  folds, "demo-folds.png"
)

splits <- holdout_moments(
  list(Vehicle = pop_data(class ~ ., benchmark_data("vehicle"))),
  list(ID3 = learner_id3(criterion = "normalized"), IFN = learner_ifn()),
  n = 169, seed = 1
)
show(
  "Holdout on samples of a fifth of the Vehicle data",
  splits, "demo-holdout.png"
)
