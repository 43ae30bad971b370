# Installs the package as users do, from a tarball and from a git URL, each time
# into an empty library outside the checkout, and runs the README's first
# example there. The git URL gives the last commit, not the working tree.

tarball <- commandArgs(trailingOnly = TRUE)[[1]]

readme_example <- function() {
  lines <- readLines("README.md", encoding = "UTF-8")
  fences <- matrix(grep("^```", lines), nrow = 2)
  for (block in asplit(fences, 2)) {
    code <- lines[seq(block[[1]] + 1, block[[2]] - 1)]
    is_r <- grepl("^``` ?r$", lines[[block[[1]]]])
    if (is_r && any(grepl("library(cvmoments)", code, fixed = TRUE))) {
      return(code)
    }
  }
  stop("README.md has no R example that loads the package.", call. = FALSE)
}

check_route <- function(route, install, example) {
  message("Installing from ", route)
  home <- tempfile("user")
  library <- file.path(home, "library")
  dir.create(library, recursive = TRUE)
  checkout <- setwd(home)
  on.exit(setwd(checkout))
  install(library)

  writeLines(
    c(
      sprintf(".libPaths(c(%s, .libPaths()))", deparse(library)),
      # Otherwise a copy in another library could stand in for this one.
      "invisible(loadNamespace(\"cvmoments\", .libPaths()[[1]]))",
      example
    ),
    "example.R"
  )
  if (system2(file.path(R.home("bin"), "Rscript"), "example.R") != 0) {
    stop("The example failed after installing from ", route, call. = FALSE)
  }
}

example <- readme_example()
url <- paste0("file://", getwd())
Sys.unsetenv("CVMOMENTS_DATA")
Sys.setenv(MAKEFLAGS = "-j2")

check_route("the tarball", example = example, function(library) {
  install.packages(tarball, library, repos = NULL, quiet = TRUE)
})
check_route("a git URL", example = example, function(library) {
  remotes::install_git(
    url,
    git = "external", lib = library, dependencies = FALSE, upgrade = "never",
    force = TRUE, quiet = TRUE
  )
})
