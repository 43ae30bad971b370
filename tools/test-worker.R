# Runs test files for tools/test.R. The arguments are a folder and the topics.
# Several workers share them: a topic belongs to the one that makes its folder.

arguments <- commandArgs(trailingOnly = TRUE)

# testthat's own list of results leaves out a skip at the top of a file.
recorder <- R6::R6Class(
  inherit = testthat::Reporter,
  public = list(
    rows = list(),
    add_result = function(context, test, result) {
      kind <- sub("^expectation_", "", class(result)[[1]])
      text <- switch(kind,
        success = "",
        skip = sub("^Reason: ", "", conditionMessage(result)),
        paste(format(result), collapse = "\n")
      )
      title <- if (is.null(test)) "(outside any test)" else test
      line <- if (is.null(result$srcref)) NA else result$srcref[[1]]
      self$rows[[length(self$rows) + 1]] <- c(
        test = gsub("\\s+", " ", title), kind = kind, line = line, text = text
      )
    }
  )
)

run_topic <- function(topic) {
  reporter <- recorder$new()
  time <- system.time(gcFirst = FALSE, testthat::test_dir(
    "tests/testthat",
    filter = paste0("^", topic, "$"), reporter = reporter,
    package = "cvmoments", load_package = "installed", stop_on_failure = FALSE
  ))
  # Processor time, unlike the clock's, is the same on a busy machine.
  used <- time[names(time) != "elapsed"]
  list(rows = unique(reporter$rows), seconds = sum(used, na.rm = TRUE))
}

for (topic in arguments[-1]) {
  folder <- file.path(arguments[[1]], topic)
  if (dir.create(folder, showWarnings = FALSE)) {
    saveRDS(run_topic(topic), file.path(folder, "results.rds"))
  }
}
