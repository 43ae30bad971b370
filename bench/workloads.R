# The work that more than one benchmark times.

standard_table <- function() pop_benchmark(5, 3, "medium")

own_replicates <- function(learner, n, folds = 10, threads = 1) {
  population <- standard_table()
  function(reps) {
    cv_moments(population, learner, n, folds,
      method = "simulate", statistics = c("var_ce", "mse"), reps = reps,
      threads = threads
    )
  }
}

full_tree <- function(data, split) {
  control <- rpart::rpart.control(
    minsplit = 2, minbucket = 1, cp = 0, xval = 0, maxcompete = 0,
    maxsurrogate = 0
  )
  rpart::rpart(
    class ~ ., data,
    method = "class", parms = list(split = split), control = control, y = FALSE
  )
}
