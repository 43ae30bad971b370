# Recomputes the tables in inst/results with the code that the vignettes show.
# Finished parts wait in the build folder, so an interrupted run resumes.

library(cvmoments)
options(cli.progress_show_after = Inf)
cache <- file.path(Sys.getenv("BUILD", "build"), "results")
dir.create(cache, recursive = TRUE, showWarnings = FALSE)

load_code <- function(file) {
  code <- new.env()
  sys.source(file.path("inst", "results", file), code)
  code
}

# Gives the `table` that `run` makes of `input`, and the `time` that took.
run_part <- function(name, run, input) {
  file <- file.path(cache, paste0(name, ".rds"))
  if (file.exists(file)) {
    cat(name, "is kept from an interrupted run; `make clean` discards it\n")
    return(readRDS(file))
  }
  time <- system.time(table <- run(input))
  part <- list(table = table, time = time)
  saveRDS(part, paste0(file, ".part"))
  file.rename(paste0(file, ".part"), file)
  cat(sprintf("%s took %.0f s\n", name, time[["elapsed"]]))
  part
}

# Writes one table, and gives the time that it took.
store <- function(name, run, inputs) {
  parts <- Map(run_part, paste0(name, "-", names(inputs)), list(run), inputs)
  table <- do.call(rbind, lapply(parts, `[[`, "table"))
  for (column in names(Filter(is.double, table))) {
    digits <- if (startsWith(column, "se_")) 3 else 6
    table[[column]] <- signif(table[[column]], digits)
  }
  file <- file.path("inst", "results", paste0(name, ".csv"))
  write.csv(table, file, quote = FALSE, row.names = FALSE)
  Reduce(`+`, lapply(parts, `[[`, "time"))
}

holdout <- load_code("holdout-uncertainty.R")
folds <- load_code("fold-moments.R")
studies <- sapply(holdout$data_sets, holdout$load_study, simplify = FALSE)
runs <- holdout$holdout_runs
times <- c(
  Map(store, paste0("holdout-", names(runs)), runs, list(studies)),
  list(store("fold-moments", folds$run_curve, folds$fold_parts))
)
unlink(cache, recursive = TRUE)

minutes <- Reduce(`+`, times) / 60
cat(sprintf(
  "All tables took %.1f minutes, and %.1f of processor time.\n",
  minutes[["elapsed"]], minutes[["user.self"]] + minutes[["sys.self"]]
))
