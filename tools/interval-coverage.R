# Measures how often the default interval covers, and how wide it is. The table
# is on the help page of cv_interval(). Run it with the package installed; it
# takes about half a minute of processor time.

library(cvmoments)
options(cli.progress_show_after = Inf)

# Ten independent normal predictors, of which five matter.
slopes <- rep(c(0.5, 0), each = 5)
classifiers <- list(
  logistic = learner_logistic(), lasso = learner_logistic(0.02),
  CART = learner_cart()
)
regressions <- list(
  linear = learner_linear(), lasso = learner_linear(0.1), CART = learner_cart()
)

measure <- function(populations, learners, metric) {
  result <- suppressWarnings(
    cv_coverage(
      populations, learners, 100, "auto",
      metric = metric, reps = 400, seed = 2, threads = 1
    ),
    classes = "cvmoments_warning"
  )
  # The root mean squared distance of the interval's own centre from the truth.
  rmse <- attr(result, "details")$centres$rmse
  keys <- c("metric", "population", "learner", "n")
  columns <- c(keys, "coverage", "se_coverage")
  cbind(as.data.frame(result)[columns], width = result$width / (3.92 * rmse))
}

cases <- rbind(
  measure(
    list(`50%` = pop_glm(c(0, slopes)), `10%` = pop_glm(c(-2.7, slopes))),
    classifiers, c("auc", "brier")
  ),
  measure(
    list(numeric = pop_glm(c(0, slopes), "gaussian")),
    regressions, "squared_error"
  )
)
print(cases[order(cases$metric), ], digits = 3, row.names = FALSE)
print(summary(cases[c("coverage", "se_coverage", "width")]))
