# Installs what is missing from the groups named on the command line.
#
# Debian's builds come first, where apt and root are to be had. Other R packages
# come from CRAN, into a library of the project's, so that none of the user's is
# upgraded. Packages that may need newer versions of the machine's go into an
# overlay, which only the commands that need them put on the library path.

description <- read.dcf("DESCRIPTION")[1, ]
declared <- function(field) trimws(strsplit(description[[field]], ",")[[1]])
name_of <- function(requirements) sub("\\s*[(].*", "", requirements)

suggests <- declared("Suggests")
suggested <- function(names) suggests[name_of(suggests) %in% names]

# Debian has none of these.
frameworks <- suggested(c("mlr3", "parsnip", "workflows", "yardstick"))
# mlr3 does not build with Debian's checkmate, though it asks for no newer one.
# future has changed how it reports errors and interrupts.
newer <- c("checkmate (>= 2.3.0)", "future (>= 1.40.0)")
# These install quickly, even from source.
light <- suggested(c(
  "bit64", "cba", "class", "e1071", "FNN", "future",
  "MASS", "mlbench", "nnet", "progressr", "rpart", "tibble"
))

# `programs` maps a command to the Debian packages that provide it. A package
# under `optional` is done without if it cannot be had.
groups <- list(
  imports = list(packages = declared("Imports")),
  tests = list(packages = suggested("testthat"), optional = light),
  suggests = list(packages = setdiff(suggests, frameworks)),
  overlay = list(overlay = c(newer, frameworks)),
  demo = list(packages = "mlbench"),
  docs = list(packages = c("roxygen2", "pkgload")),
  lintr = list(packages = "lintr"),
  styler = list(overlay = "styler"),
  remotes = list(packages = "remotes", programs = list(git = "git")),
  ccache = list(programs = list(ccache = "ccache")),
  vignettes = list(programs = list(pandoc = "pandoc", pngquant = "pngquant")),
  `clang-format` = list(programs = list(`clang-format` = "clang-format")),
  `clang-tidy` = list(programs = list(`clang-tidy` = "clang-tidy")),
  check = list(programs = list(qpdf = "qpdf")),
  manual = list(programs = list(
    tidy = "tidy", texi2dvi = "texinfo",
    pdflatex = c("texlive-latex-recommended", "texlive-fonts-recommended")
  ))
)

# Those of requirements such as "cli (>= 3.4.0)" that are not met.
unmet <- function(requirements) {
  Filter(
    function(requirement) {
      name <- name_of(requirement)
      least <- if (name == requirement) {
        "0.0"
      } else {
        gsub(".*>=|[[:space:])]", "", requirement)
      }
      !nzchar(system.file(package = name)) || packageVersion(name) < least
    },
    requirements
  )
}

absent <- function(programs) {
  programs[!nzchar(Sys.which(as.character(names(programs))))]
}

install_from_apt <- function(packages) {
  usable <- nzchar(Sys.which("apt-get")) &&
    Sys.info()[["effective_user"]] == "root"
  if (length(packages) == 0 || !usable) {
    return(invisible())
  }
  apt_get <- function(...) {
    system2(
      "apt-get", c("-qq", "-y", "-o", "DPkg::Lock::Timeout=300", ...),
      env = "DEBIAN_FRONTEND=noninteractive", stdout = FALSE
    )
  }
  apt_get("update")
  known <- system2("apt-cache", "pkgnames", stdout = TRUE)
  offered <- intersect(packages, known)
  if (length(offered) > 0) {
    message("Installing with apt: ", toString(offered))
    apt_get("install", "--no-install-recommends", "--no-upgrade", offered)
  }
}

install_from_cran <- function(requirements, library, ...) {
  dir.create(library, showWarnings = FALSE, recursive = TRUE)
  .libPaths(c(library, .libPaths()))
  wanted <- name_of(unmet(requirements))
  if (length(wanted) == 0) {
    return(invisible())
  }
  message("Installing from CRAN into ", library, ": ", toString(wanted))
  repos <- getOption("repos")
  repos[repos == "@CRAN@"] <- getCRANmirrors(local.only = TRUE)$URL[[1]]
  # An installation that was interrupted leaves its lock behind.
  unlink(Sys.glob(file.path(library, "00LOCK*")), recursive = TRUE)
  logs <- file.path(dirname(library), "logs")
  options(timeout = max(300, getOption("timeout")))
  install.packages(
    wanted, library, repos,
    Ncpus = max(1, parallel::detectCores(), na.rm = TRUE),
    quiet = TRUE, keep_outputs = logs, ...
  )
  failed <- unmet(requirements)
  if (length(failed) > 0) {
    stop("Could not install ", toString(failed), ". See ", logs, call. = FALSE)
  }
}

# The overlay serves tests on small data, so a quick build matters most.
install_overlay <- function(requirements) {
  makevars <- tempfile("Makevars")
  languages <- c("C", "CXX", "CXX11", "CXX14", "CXX17", "CXX20")
  writeLines(paste0(languages, "FLAGS = -O0"), makevars)
  Sys.setenv(R_MAKEVARS_USER = makevars)
  install <- function(requirements, ...) {
    overlay <- Sys.getenv("CVMOMENTS_OVERLAY")
    install_from_cran(requirements, overlay, INSTALL_opts = c("--no-docs", ...))
  }
  # Left uncompiled, future would be compiled again by every worker.
  install(intersect(requirements, newer))
  install(requirements, "--no-byte-compile")
}

set_up <- function(groups) {
  needed <- function(kind) do.call(c, unname(lapply(groups, `[[`, kind)))
  # Debian's builds of R packages suit only Debian's R.
  wanted <- c(needed("packages"), needed("optional"))
  builds <- if (R.home() == "/usr/lib/R") name_of(unmet(wanted))
  install_from_apt(c(
    sprintf("r-cran-%s", tolower(builds)), unlist(absent(needed("programs")))
  ))
  lacking <- names(absent(needed("programs")))
  if (length(lacking) > 0) {
    stop("Please install ", toString(lacking), ".", call. = FALSE)
  }
  install_from_cran(needed("packages"), Sys.getenv("CVMOMENTS_LIBRARY"))
  tryCatch(
    install_from_cran(needed("optional"), Sys.getenv("CVMOMENTS_LIBRARY")),
    error = function(e) {
      message(conditionMessage(e), "\nTests that need them will skip.")
    }
  )
  install_overlay(needed("overlay"))
}

chosen <- commandArgs(trailingOnly = TRUE)
stopifnot(
  "Run this through make" = nzchar(Sys.getenv("CVMOMENTS_LIBRARY")),
  "Unknown group" = all(chosen %in% names(groups))
)
set_up(groups[chosen])
