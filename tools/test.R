# Runs the tests on the installed package, in two processes. `--only PATTERN`
# or `--except PATTERN` picks files by topic: the name between "test-" and ".R".
#
# If tools/setup.R has built its overlay of newer packages, the files that use
# future or that lacked a package are then run with it. A test that still lacks
# a package fails if CVMOMENTS_ALL_PACKAGES is true, and otherwise skips. Each
# test's outcome goes to $BUILD/tests.txt.

test_path <- function(topic) sprintf("tests/testthat/test-%s.R", topic)

# The largest files go first, so that the processes finish together.
choose_topics <- function(arguments) {
  files <- Sys.glob(test_path("*"))
  topics <- gsub("^test-|[.]R$", "", basename(files[order(-file.size(files))]))
  if (length(arguments) == 0) {
    return(topics)
  }
  option <- match.arg(arguments[[1]], c("--only", "--except"))
  grep(arguments[[2]], topics, value = TRUE, invert = option == "--except")
}

# R collects garbage far less often if it starts with a large heap.
start_worker <- function(folder, topics, libraries) {
  processx::process$new(
    file.path(R.home("bin"), "Rscript"),
    c("tools/test-worker.R", folder, topics),
    stdout = "", stderr = "",
    env = c(
      "current",
      NOT_CRAN = "true", OMP_WAIT_POLICY = "passive",
      R_NSIZE = "4M", R_VSIZE = "256M",
      R_LIBS = paste(libraries, collapse = .Platform$path.sep)
    )
  )
}

read_results <- function(topic, folder) {
  path <- file.path(folder, topic, "results.rds")
  found <- if (file.exists(path)) readRDS(path) else list(seconds = 0)
  rows <- if (length(found$rows) > 0) {
    do.call(rbind, found$rows)
  } else {
    cbind(
      test = "(outside any test)", kind = "error", line = NA,
      text = "The file ran no test, or its process died."
    )
  }
  data.frame(topic, rows, seconds = found$seconds)
}

# A worker that dies takes one file with it, and new workers run the rest.
run_topics <- function(topics, libraries, label) {
  message("Running ", length(topics), " test files", label)
  folder <- tempfile("results")
  dir.create(folder)
  left <- topics
  while (length(left) > 0) {
    workers <- replicate(2, start_worker(folder, left, libraries), FALSE)
    for (worker in workers) worker$wait()
    started <- intersect(left, dir(folder))
    stopifnot("The test workers could not start" = length(started) > 0)
    left <- setdiff(left, started)
  }
  results <- do.call(rbind, lapply(topics, read_results, folder))
  results$file <- paste0(basename(test_path(results$topic)), label)
  results
}

lacks_package <- function(results) {
  results$kind == "skip" &
    grepl("cannot be loaded|is not installed|is required", results$text)
}

add_overlay_run <- function(results, overlay) {
  uses_future <- function(topic) {
    any(grepl("future::", readLines(test_path(topic))))
  }
  lacking <- lacks_package(results)
  topics <- union(
    Filter(uses_future, unique(results$topic)), results$topic[lacking]
  )
  if (length(topics) == 0) {
    return(results)
  }
  again <- run_topics(topics, c(overlay, .libPaths()), " (newer packages)")
  rbind(results[!lacking, ], again)
}

report_times <- function(results) {
  times <- unique(results[c("file", "seconds")])
  slowest <- head(times[order(-times$seconds), ], 10)
  total <- sum(times$seconds)
  cat(sprintf("\nThe slowest files, of %.0f s of processor time:\n", total))
  cat(sprintf("%6.1f s  %s\n", slowest$seconds, slowest$file), sep = "")
}

report_skips <- function(skips) {
  if (nrow(skips) > 0) {
    counts <- table(skips$text)
    cat("\nSkipped:\n", sprintf("%6d    %s\n", counts, names(counts)), sep = "")
  }
  if (any(lacks_package(skips))) {
    cat("`make test-all` installs every package, and runs these tests too.\n")
  }
}

report_failures <- function(failures) {
  line <- ifelse(is.na(failures$line), "", paste(", line", failures$line))
  cat(sep = "", sprintf(
    "\n---- FAILED (%s) %s%s: %s\n%s\n",
    failures$kind, failures$file, line, failures$test, failures$text
  ))
}

# A test that ran twice counts once, and fails if either run failed.
outcome_of <- function(results) {
  by_run <- split(results$kind, results$file)
  skipped <- vapply(by_run, function(kinds) "skip" %in% kinds, logical(1))
  if (any(results$failed)) {
    "failed"
  } else if (all(skipped)) {
    "skipped"
  } else {
    "passed"
  }
}

results <- run_topics(choose_topics(commandArgs(TRUE)), .libPaths(), "")
overlay <- Sys.getenv("CVMOMENTS_OVERLAY")
if (length(dir(overlay)) > 0) {
  results <- add_overlay_run(results, overlay)
}
results$failed <- !results$kind %in% c("success", "skip") |
  (lacks_package(results) & Sys.getenv("CVMOMENTS_ALL_PACKAGES") == "true")

report_times(results)
report_skips(results[results$kind == "skip" & !results$failed, ])
report_failures(results[results$failed, ])

tests <- split(results, paste0(results$topic, ": ", results$test))
outcomes <- vapply(tests, outcome_of, character(1))
build <- Sys.getenv("BUILD", "build")
dir.create(build, showWarnings = FALSE, recursive = TRUE)
writeLines(paste(outcomes, names(outcomes)), file.path(build, "tests.txt"))

counts <- table(factor(outcomes, c("passed", "failed", "skipped")))
cat("\n", toString(paste(counts, names(counts))), "\n", sep = "")
quit(status = counts[["failed"]] > 0 || counts[["passed"]] == 0)
