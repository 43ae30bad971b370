# Time and memory of the exact methods. Every case runs on one thread in a
# process of its own, with 7 folds: unequal folds are the most work.

source("bench/measure.R")

cases <- utils::read.table(header = TRUE, text = "
  columns learner       attributes values n
  means   majority()    10         3      1000
  means   histogram()   10         3      1000
  means   random_tree() 10         3      1000
  means   knn(15)       10         3      1000
  means   naive_bayes() 3          3      100
  all     majority()    3          2      10000
  all     histogram()   5          2      1000
  all     random_tree() 3          3      100
  all     random_tree() 3          2      1000
  all     knn(3)        3          2      8
")

measure <- function(case, table) {
  library(cvmoments)
  set.seed(1)
  extents <- c(rep(case$values, case$attributes), 2)
  population <- switch(table,
    benchmark = pop_benchmark(case$attributes, case$values, "low"),
    random = pop_table(array(stats::rexp(prod(extents)), extents))
  )
  learner <- eval(str2lang(paste0("learner_", case$learner)))
  statistics <- if (case$columns == "means") c("mean_ce", "mean_ge", "bias")
  time <- system.time(cv_moments(
    population, learner, case$n, 7,
    statistics = statistics, method = "exact", threads = 1
  ))
  c(time[["user.self"]] + time[["sys.self"]], peak_megabytes())
}

case_row <- function(case) {
  figures <- lapply(c("benchmark", "random"), function(table) {
    sprintf(c("%.2f", "%.0f"), in_own_process(measure, case, table))
  })
  cells <- paste0(case$values, "^", case$attributes)
  c(case$columns, case$learner, cells, case$n, unlist(figures))
}

print_table(
  "Exact moments",
  c(
    "Columns", "Learner", "Cells", "n", "Benchmark table: s", "Peak MB",
    "Random table: s", "Peak MB"
  ),
  lapply(split(cases, seq_len(nrow(cases))), case_row)
)
