# benchmark_data(): the papers' data sets, from packages, rules or downloads.

#' Eight data sets for studying holdout estimates
#'
#' The data sets of Mark Last's paper *The uncertainty principle of
#' cross-validation*, each as a data frame whose last column is `class`.
#' `vignette("holdout-uncertainty")` repeats the paper's experiments on them.
#'
#' | `name` | Rows | Predictors | Classes | Taken from |
#' |---|---|---|---|---|
#' | `"breast"` | 699 | 10 numeric, the id among them | 2 | mlbench |
#' | `"chess"` | 3196 | 36 nominal | 2 | `kr-vs-kp.data` |
#' | `"hypothyroid"` | 3163 | 7 numeric, 18 nominal | 2 | `hypothyroid.data` |
#' | `"mushroom"` | 8124 | 22 nominal | 2 | cba |
#' | `"soybean"` | 683 | 35 nominal | 19 | mlbench |
#' | `"vehicle"` | 846 | 18 numeric | 4 | mlbench |
#' | `"rand"` | 3000 | 20 nominal | 2 | generated |
#' | `"perfect"` | 3000 | 20 nominal | 2 | generated |
#'
#' Rand and Perfect share 20 predictors, each 0 or 1 with equal chances. The
#' class of Rand is a fair coin. The class of Perfect is 1 when `x1` and (`x2`
#' or `x3`) are 1. That rule is a reconstruction: it has the three relevant
#' predictors and the 0.625 chance of class 0 that the paper states. Both are
#' the same on every call and platform, and do not touch R's random numbers.
#'
#' The files for Chess and Hypothyroid are sought in `dir`, and then among
#' earlier downloads in `tools::R_user_dir("cvmoments", "cache")`, which is safe
#' to delete. Each must match the checksum of the published file.
#'
#' @param name String: one of the names in the table.
#' @param dir String: a folder that holds the files for Chess and Hypothyroid,
#'   or `""` for none.
#' @param download Flag: whether a file that is not found may be fetched from
#'   the UCI repository into the cache.
#' @return A data frame of numeric columns and unordered factors.
#' @source The six real data sets come from the UCI Machine Learning Repository,
#'   which offers them under the CC BY 4.0 licence.
#'
#' * Breast: William H. Wolberg, University of Wisconsin Hospitals; donated by
#'   Olvi Mangasarian.
#' * Chess (king and rook against king and pawn): Alen Shapiro; donated by Rob
#'   Holte.
#' * Hypothyroid: the Garavan Institute; donated by Ross Quinlan.
#' * Mushroom: records from the Audubon Society's field guide to North American
#'   mushrooms; donated by Jeff Schlimmer.
#' * Soybean: R. S. Michalski and R. L. Chilausky; donated by Ming Tan and Jeff
#'   Schlimmer.
#' * Vehicle: Pete Mowforth and Barry Shepherd, Turing Institute, Glasgow.
#' @examples
#' perfect <- benchmark_data("perfect")
#' ftable(class ~ x1 + x2 + x3, perfect)
#'
#' if (requireNamespace("mlbench", quietly = TRUE)) {
#'   table(benchmark_data("vehicle")$class)
#' }
#' @export
benchmark_data <- function(name, dir = Sys.getenv("CVMOMENTS_DATA"),
                           download = FALSE) {
  if (missing(name)) {
    name <- NULL
  }
  name <- check_choice(name, benchmark_names)
  if (!rlang::is_string(dir)) {
    refuse_argument(dir, "the path of one folder", "dir", current_env())
  }
  download <- check_flag(download)
  call <- current_env()
  locate <- function(file) locate_file(file, dir, download, call)

  switch(name,
    breast = breast_data(call),
    chess = read_chess(locate(uci_files$chess)),
    hypothyroid = read_hypothyroid(locate(uci_files$hypothyroid)),
    mushroom = packaged_data("Mushroom", "cba", "class", call),
    soybean = soybean_data(call),
    vehicle = packaged_data("Vehicle", "mlbench", "Class", call),
    rand = boolean_data(function(x, coin) coin),
    perfect = boolean_data(function(x, coin) x$x1 & (x$x2 | x$x3))
  )
}

benchmark_names <- c(
  "breast", "chess", "hypothyroid", "mushroom", "soybean", "vehicle", "rand",
  "perfect"
)

benchmark_frame <- function(predictors, class) {
  new_frame(c(predictors, list(class = class)), length(class))
}

packaged_data <- function(name, package, response, call) {
  if (!nzchar(system.file(package = package))) {
    raise_error(
      c(
        "These data are in the package {.pkg {package}}, which is not
         installed.",
        i = "Run {.code install.packages(\"{package}\")}."
      ),
      "package", call
    )
  }
  loaded <- new.env()
  utils::data(list = name, package = package, envir = loaded)
  data <- loaded[[name]]
  benchmark_frame(data[names(data) != response], data[[response]])
}

breast_data <- function(call) {
  data <- packaged_data("BreastCancer", "mlbench", "Class", call)
  # By label, since the levels of Mitoses skip 9.
  convert_predictors(data, function(x) as.double(as.character(x)))
}

soybean_data <- function(call) {
  data <- packaged_data("Soybean", "mlbench", "Class", call)
  convert_predictors(data, function(x) factor(x, levels(x), ordered = FALSE))
}

convert_predictors <- function(data, convert) {
  benchmark_frame(lapply(data[-length(data)], convert), data$class)
}

boolean_data <- function(rule) {
  rows <- 3000
  bits <- split(fair_bits(21 * rows), rep(1:21, each = rows))
  x <- rlang::set_names(bits[1:20], paste0("x", 1:20))
  as_digit <- function(bit) factor(as.integer(bit), 0:1)
  benchmark_frame(lapply(x, as_digit), as_digit(rule(x, bits[[21]])))
}

# The leading bits of Park and Miller's minimal standard generator. Its products
# stay below 2^53, so doubles give one sequence everywhere.
fair_bits <- function(count) {
  modulus <- 2^31 - 1
  state <- 1
  bits <- logical(count)
  for (i in seq_len(count)) {
    state <- (48271 * state) %% modulus
    bits[[i]] <- state > modulus / 2
  }
  bits
}

uci_root <- "https://archive.ics.uci.edu/ml/machine-learning-databases/"

uci_files <- list(
  chess = list(
    url = paste0(uci_root, "chess/king-rook-vs-king-pawn/kr-vs-kp.data"),
    md5 = "ef76a9075a2ffdc4b0b13ed08b5470db"
  ),
  hypothyroid = list(
    url = paste0(uci_root, "thyroid-disease/hypothyroid.data"),
    md5 = "377ffe765667e654775c288e7d861068"
  )
)

# Find an intact copy of a published file, downloading it if that is allowed.
# Returns the copy's path.
locate_file <- function(file, dir, download, call) {
  name <- basename(file$url)
  cache <- tools::R_user_dir("cvmoments", "cache")
  paths <- file.path(c(dir[nzchar(dir)], cache), name)
  paths <- paths[utils::file_test("-f", paths)]
  intact <- paths[has_checksum(paths, file$md5)]
  if (length(intact) > 0) {
    return(intact[[1]])
  }
  if (download) {
    return(download_file(file, file.path(cache, name), call))
  }
  problem <- if (length(paths) > 0) {
    "{.file {paths[[1]]}} does not match the published file's checksum."
  } else if (nzchar(dir)) {
    "{.file {name}} is not in {.arg dir}, {.file {dir}}."
  } else {
    "These data are in {.file {name}}, which is not part of the package."
  }
  raise_error(
    c(
      problem,
      i = "Set {.code download = TRUE}, or set {.arg dir} to a folder with a
           copy of {.url {file$url}}."
    ),
    "file", call
  )
}

has_checksum <- function(paths, md5) {
  tools::md5sum(paths) %in% md5
}

# Download a file, so that `path` holds all of it or nothing new.
download_file <- function(file, path, call) {
  scratch <- tempfile()
  saved <- options(timeout = max(300, getOption("timeout")))
  on.exit({
    options(saved)
    unlink(scratch)
  })
  # A warning comes before the error, and is the one that gives the reason.
  failure <- rlang::catch_cnd(
    utils::download.file(file$url, scratch, quiet = TRUE, mode = "wb"),
    c("warning", "error")
  )
  if (!has_checksum(scratch, file$md5)) {
    reason <- if (is.null(failure)) {
      "What arrived is incomplete or altered: its checksum is wrong."
    } else {
      conditionMessage(failure)
    }
    raise_error(
      c(
        "Could not download {.url {file$url}}.",
        x = "{reason}",
        i = "Try again, or set {.arg dir} to a folder with a copy."
      ),
      "download", call
    )
  }
  store_file(scratch, path, call)
}

# Copy a file so that no other process sees half of it.
store_file <- function(from, to, call) {
  dir.create(dirname(to), showWarnings = FALSE, recursive = TRUE)
  partial <- tempfile("partial", dirname(to))
  on.exit(unlink(partial))
  stored <- suppressWarnings(
    file.copy(from, partial) && file.rename(partial, to)
  )
  if (!stored) {
    raise_error(
      c(
        "Could not write to the cache, {.file {dirname(to)}}.",
        i = "Set {.envvar R_USER_CACHE_DIR} to a folder that can be written."
      ),
      "download", call
    )
  }
  to
}

read_uci <- function(path, names, numeric = character()) {
  data <- utils::read.csv(
    path,
    header = FALSE, col.names = names, na.strings = "?",
    colClasses = ifelse(names %in% numeric, "numeric", "character")
  )
  columns <- lapply(data, function(x) {
    if (is.character(x)) factor(x, column_labels(x, "character")) else x
  })
  benchmark_frame(columns[names != "class"], columns$class)
}

read_chess <- function(path) {
  read_uci(path, c(
    "bkblk", "bknwy", "bkon8", "bkona", "bkspr", "bkxbq", "bkxcr", "bkxwp",
    "blxwp", "bxqsq", "cntxt", "dsopp", "dwipd", "hdchk", "katri", "mulch",
    "qxmsq", "r2ar8", "reskd", "reskr", "rimmx", "rkxwp", "rxmsq", "simpl",
    "skach", "skewr", "skrxp", "spcop", "stlmt", "thrsk", "wkcti", "wkna8",
    "wknck", "wkovl", "wkpos", "wtoeg", "class"
  ))
}

read_hypothyroid <- function(path) {
  assays <- c("TSH", "T3", "TT4", "T4U", "FTI", "TBG")
  names <- c(
    "class", "age", "sex", "on_thyroxine", "query_on_thyroxine",
    "on_antithyroid_medication", "thyroid_surgery", "query_hypothyroid",
    "query_hyperthyroid", "pregnant", "sick", "tumor", "lithium", "goitre",
    rbind(paste0(assays, "_measured"), assays)
  )
  read_uci(path, names, numeric = c("age", assays))
}
