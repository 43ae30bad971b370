# Time and memory of the exact methods, as a markdown table. Install the
# package, then run `Rscript bench/exact.R`. Every case runs on one thread in a
# process of its own, with 7 folds: unequal folds are the most work.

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

# The most that this process has ever held, where the system says.
peak_megabytes <- function() {
  status <- "/proc/self/status"
  if (!file.exists(status)) {
    return(NA)
  }
  line <- grep("^VmHWM", readLines(status), value = TRUE)
  as.numeric(gsub("[^0-9]", "", line)) / 1024
}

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

measure_apart <- function(case, table) {
  worker <- parallel::makePSOCKcluster(1)
  on.exit(parallel::stopCluster(worker))
  parallel::clusterExport(worker, "peak_megabytes")
  figures <- parallel::clusterCall(worker, measure, case, table)[[1]]
  sprintf(c("%.2f", "%.0f"), figures)
}

write_row <- function(...) {
  cat("|", paste(c(...), collapse = " | "), "|\n")
}

write_row(
  "Columns", "Learner", "Cells", "n", "Benchmark: CPU s", "Peak MB",
  "Random: CPU s", "Peak MB"
)
write_row(rep(c(":--", "--:"), c(2, 6)))
for (case in split(cases, seq_len(nrow(cases)))) {
  write_row(
    case$columns, case$learner, paste0(case$values, "^", case$attributes),
    case$n, measure_apart(case, "benchmark"), measure_apart(case, "random")
  )
}
