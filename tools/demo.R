# Runs the README's three examples, and saves their plots in build/. To renew
# the README's own figures, give man/figures as the argument.

library(cvmoments)

folder <- c(commandArgs(trailingOnly = TRUE), Sys.getenv("BUILD", "build"))[[1]]
dir.create(folder, showWarnings = FALSE, recursive = TRUE)

show <- function(title, result, name, height, ...) {
  cat("\n== ", title, "\n\n", sep = "")
  print(result)
  path <- file.path(folder, paste0("README-", name, ".png"))
  plot <- autoplot(result, ...)
  ggplot2::ggsave(path, plot, width = 9, height = height, dpi = 96)
  cat("\nThe plot is in ", path, "\n", sep = "")
}

fit <- glm(low ~ age + lwt + smoke + ptl + ht + ui, binomial, MASS::birthwt)
show(
  "An audit of a model for low birth weight",
  cv_audit(fit, seed = 1), "audit", 5.8
)

folds <- cv_moments(
  pop_benchmark(3, 2, "low"),
  list(learner_naive_bayes(), learner_random_tree(), learner_knn()),
  n = 100, seed = 1
)
show(
  "Dhurandhar and Dobra: how cross-validation depends on the number of folds",
  folds, "folds", 5.5,
  statistics = "paper"
)

splits <- holdout_moments(
  list(Vehicle = pop_data(class ~ ., benchmark_data("vehicle"))),
  list(ID3 = learner_id3("normalized"), IFN = learner_ifn()),
  n = 169, seed = 1
)
show("Last: what a larger test set costs and buys", splits, "holdout", 3.6)
