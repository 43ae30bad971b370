# Peak memory above an idle R, each in a process of its own. Linux only.

source("bench/measure.R")

peak_megabytes <- function(code) {
  report <- quote(
    cat(grep("VmHWM", readLines("/proc/self/status"), value = TRUE))
  )
  script <- tempfile(fileext = ".R")
  writeLines(c(deparse(call("invisible", code)), deparse(report)), script)
  line <- system2(file.path(R.home("bin"), "Rscript"), script, stdout = TRUE)
  as.numeric(gsub("[^0-9]", "", line)) / 1024
}

above_idle <- function(work, code, target = "") {
  quiet <- bquote({
    options(cli.progress_show_after = Inf)
    library(cvmoments)
    .(code)
  })
  c(work, round(peak_megabytes(quiet) - peak_megabytes(NULL)), target)
}

many_replicates <- function(reps) {
  above_idle(
    paste("Naive Bayes,", prettyNum(as.integer(reps), ","), "replicates"),
    bquote(
      cv_moments(pop_benchmark(3, 2), learner_naive_bayes(), 20, reps = .(reps))
    )
  )
}

largest_setting <- quote(cv_moments(
  pop_benchmark(10, 3, "medium"),
  list(learner_naive_bayes(), learner_random_tree(), learner_knn(8)),
  n = 1000, reps = 1000
))

if (file.exists("/proc/self/status")) {
  print_table("Memory", c("Work", "MB above idle R", "Target"), list(
    above_idle("Loading the package", NULL),
    many_replicates(2e5), many_replicates(2e6),
    above_idle("3^10 cells, n = 1000, three learners", largest_setting, "< 300")
  ))
}
