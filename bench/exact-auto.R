# What `method = "auto"` costs by choosing exact methods: the processor time of
# a default call, over that of the same call with no budget for them.

source("bench/measure.R")
library(cvmoments)
options(cvmoments.threads = 1, cli.progress_show_after = Inf)

set.seed(1)
populations <- list(
  "2^3" = pop_benchmark(3, 2), Titanic = pop_table(Titanic),
  "3^3, random" = pop_table(array(stats::rexp(54), c(3, 3, 3, 2))),
  "3^5" = pop_benchmark(5, 3),
  "2^2, 3 classes" = pop_table(array(stats::rexp(12), c(2, 2, 3)))
)
learners <- list(
  majority = learner_majority(), histogram = learner_histogram(),
  naive_bayes = learner_naive_bayes(), knn = learner_knn(5),
  random_tree = learner_random_tree()
)
cases <- expand.grid(
  learner = names(learners), n = c(8, 30, 100, 1000),
  population = names(populations),
  verb = c("cv_moments", "holdout_moments", "learning_curve"),
  stringsAsFactors = FALSE
)

timed <- function(case, steps) {
  withr::local_options(cvmoments.exact_steps = steps)
  time <- system.time(gcFirst = FALSE, result <- match.fun(case$verb)(
    populations[[case$population]], learners[[case$learner]], case$n, seed = 1
  ))
  errors <- as.data.frame(result)[startsWith(names(result), "se_")]
  c(seconds = sum(time[1:2]), exact = mean(errors == 0, na.rm = TRUE))
}

measure <- function(case) {
  auto <- timed(case, NULL)
  simulated <- timed(case, 0)[["seconds"]]
  cbind(case, t(auto), simulated, ratio = auto[["seconds"]] / simulated)
}
found <- do.call(rbind, lapply(split(cases, seq_len(nrow(cases))), measure))

# A call of a few milliseconds cannot be timed in one run.
found <- found[found$seconds >= 0.05, ]
worst <- utils::head(found[order(-found$ratio), ], 10)
print_table(
  "Default calls that gain least from exact methods",
  c(
    "Verb", "Learner", "Table", "n", "Share exact", "Default", "Simulated",
    "Times as long"
  ),
  lapply(split(worst, seq_len(nrow(worst))), function(case) {
    described <- unlist(case[c("verb", "learner", "population", "n")])
    times <- c(case$seconds, case$simulated)
    ratio_row(c(described, round(case$exact, 2)), times, at_most = 1.5)
  })
)
