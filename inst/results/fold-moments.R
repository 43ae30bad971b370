# The code behind fold-moments.csv. The vignette of that name shows it,
# `make results` runs it, and a test reruns a slice.

## ---- fold-grid
learners <- list(
  naive_bayes = learner_naive_bayes(), random_tree = learner_random_tree(),
  knn_2 = learner_knn(2), knn_5 = learner_knn(5), knn_8 = learner_knn(8)
)
grid <- expand.grid(
  attributes = c(3, 5, 8, 10), values = 2:3, learner = names(learners),
  dependence = c("low", "0.03", "medium", "high"), n = c(100, 1000),
  stringsAsFactors = FALSE
)
grid$family <- sub("_[0-9]$", "", grid$learner)
grid$seed <- seq_len(nrow(grid))

run_setting <- function(setting, statistics, reps, method = "auto") {
  dependence <- type.convert(setting$dependence, as.is = TRUE)
  moments <- cv_moments(
    pop_benchmark(setting$attributes, setting$values, dependence),
    learners[[setting$learner]], setting$n,
    statistics = statistics, method = method, reps = ceiling(reps),
    seed = setting$seed
  )
  columns <- c("folds", statistics, paste0("se_", statistics))
  data.frame(setting, as.data.frame(moments)[columns], row.names = NULL)
}

## ---- fold-curve
# One curve is the average of 8 settings, or of 24 for nearest neighbours.
run_curve <- function(settings, target = 0.005) {
  n <- settings$n[[1]]
  cost <- 0.1 + pmin(settings$values^settings$attributes / n, 1)
  settings <- split(settings, seq_len(nrow(settings)))
  run <- function(...) Map(run_setting, settings, ...)

  # The statistics that need true errors cost the most, and get few replicates.
  few <- (if (n == 100) 16000 else 4000) / length(settings)
  pilot <- run(list(c("var_ce", "mse")), few)
  formula <- run("cov_fold_ge", few / 5 / cost, "simulate")

  # The rest get more where they are noisy, and fewer where they are slow.
  noise <- 1.04 * sqrt(few) * error_shares(pilot) / target
  reps <- pmax(few, noise / sqrt(cost) * sum(noise * sqrt(cost)))
  curves <- c("var_he", "cov_he", "var_ce", "mean_ce", "second_moment")
  main <- run(list(curves), reps)
  while (sum(error_shares(main)^2) > target^2) {
    worst <- which.max(error_shares(main)^2 / (reps * cost))
    reps[worst] <- 2 * reps[worst]
    main[[worst]] <- run_setting(settings[[worst]], curves, reps[worst])
  }
  cbind(
    do.call(rbind, main),
    do.call(rbind, pilot)[c("mse", "se_mse")],
    do.call(rbind, formula)[c("cov_fold_ge", "se_cov_fold_ge")]
  )
}

# Each setting's part in the relative standard error of the average var_ce, at
# the number of folds where that error is largest.
error_shares <- function(runs) {
  totals <- rowSums(sapply(runs, `[[`, "var_ce"))
  shares <- sapply(runs, `[[`, "se_var_ce") / totals
  shares[which.max(rowSums(shares^2)), ]
}

## ---- fold-parts
fold_parts <- split(grid, grid[c("family", "dependence", "n")])
