# Lints all the R code: the package, its tests, vignettes, benchmarks and tools.

# The linter cannot see the helpers that tests and benchmarks load.
library(testthat)
helpers <- new.env(parent = asNamespace("cvmoments"))
invisible(source_test_helpers("tests/testthat", helpers))
sys.source("bench/parts.R", helpers)
for (file in helpers$bench_helpers()) {
  sys.source(file, helpers)
}
attach(helpers)

files <- list.files(
  c("R", "tests", "vignettes", "bench", "tools", "inst"),
  pattern = "[.](R|Rmd)$", recursive = TRUE, full.names = TRUE
)

# lintr does not see that cli interpolates a variable into a message.
is_interpolated <- function(lint) {
  unused <- "^local variable .(.+). assigned but may not be used.*"
  name <- sub(unused, "\\1", lint$message)
  use <- paste0("[{][^{}]*\\b\\Q", name, "\\E\\b[^{}]*[{}]")
  later <- readLines(lint$filename)[-seq_len(lint$line_number)]
  rest_of_function <- later[cumsum(startsWith(later, "}")) == 0]
  in_strings <- grep("[{].*[}]", rest_of_function, value = TRUE)
  grepl(unused, lint$message) && any(grepl(use, in_strings, perl = TRUE))
}

# lintr knows a method of the package's own generic only in that generic's file.
registered <- getNamespaceInfo("cvmoments", "S3methods")
methods <- paste(registered[, 1], registered[, 2], sep = ".")
names_method <- function(lint) {
  lint$linter %in% c("object_name_linter", "object_length_linter") &&
    sub(" <- .*", "", lint$line) %in% methods
}

# Measuring complexity takes half of lintr's time. Code with no loop and at most
# three branches is far below the limit, so it is not measured.
if_branching <- function(linter) {
  lintr::Linter(name = "cyclocomp_linter", function(source_expression) {
    tokens <- source_expression$parsed_content$text
    loops <- sum(tokens %in% c("for", "while", "repeat"))
    branches <- sum(tokens %in% c("if", "&&", "||", "return"))
    if (loops > 0 || branches > 3) linter(source_expression) else list()
  })
}

linters <- eval(str2lang(read.dcf(".lintr", "linters")), asNamespace("lintr"))
linters$cyclocomp_linter <- if_branching(lintr::cyclocomp_linter())

lint_file <- function(file) {
  lints <- lintr::lint(file, linters = linters)
  Filter(function(x) !is_interpolated(x) && !names_method(x), unclass(lints))
}

cores <- if (.Platform$OS.type == "unix") 2 else 1
lints <- parallel::mclapply(files, lint_file, mc.cores = cores)
failed <- !vapply(lints, is.list, logical(1))
if (any(failed)) {
  stop("The linter failed. ", unique(unlist(lints[failed])), call. = FALSE)
}
lints <- do.call(c, lints)
for (lint in lints) {
  print(lint)
}
cat(length(lints), "lints in", length(files), "files\n")

# R lets a second definition replace the first without a word.
defined_names <- function(file) {
  assignments <- Filter(function(x) rlang::is_call(x, "<-"), parse(file))
  vapply(assignments, function(x) deparse1(x[[2]]), character(1))
}
shared_files <- Sys.glob(c("R/*.R", "tests/testthat/helper-*.R"))
defined <- unlist(lapply(shared_files, defined_names))
twice <- unique(defined[duplicated(defined)])
if (length(twice) > 0) {
  cat("Defined twice:", toString(twice), "\n")
}
quit(status = length(lints) + length(twice) > 0)
