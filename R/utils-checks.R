# What every verb checks on entry: its arguments, the formats of saved objects,
# and the limits on a call's size.

# Arguments --------------------------------------------------------------------

# `arg` is the argument's name, and `call` the call to blame. A check returns
# the value in the form that the package uses.

refuse_argument <- function(x, wanted, arg, call) {
  raise_error(
    "{.arg {arg}} must be {wanted}, not {describe_value(x)}.",
    "argument", call
  )
}

describe_value <- function(x) {
  if (is.null(x)) {
    return("NULL")
  }
  if (!is.atomic(x) || is.object(x) || !length(x) %in% 1:6) {
    return(sprintf("a <%s> of length %.0f", class(x)[[1]], length(x)))
  }
  shown <- if (is.character(x)) encodeString(x, quote = "\"") else x
  paste(shown, collapse = ", ")
}

check_given <- function(x, arg, call) {
  if (missing(x)) {
    raise_error("{.arg {arg}} is missing, with no default.", "argument", call)
  }
}

check_whole <- function(x, min, max = .Machine$integer.max, several = FALSE,
                        infinite = FALSE, arg = caller_arg(x),
                        call = caller_env()) {
  if (!is_numbers(x, several) ||
    !all(x == round(x) & x >= min & (x <= max | (infinite & x == Inf)))) {
    wanted <- paste0(
      if (several) "whole numbers" else "a whole number",
      " from ", format_count(min), " to ", format_count(max),
      if (infinite) ", or Inf"
    )
    refuse_argument(x, wanted, arg, call)
  }
  if (infinite) as.double(x) else as.integer(x)
}

check_number <- function(x, min, max = Inf, open = FALSE, several = FALSE,
                         arg = caller_arg(x), call = caller_env()) {
  if (!is_numbers(x, several) || !all(is.finite(x) & x >= min & x <= max) ||
    (open && any(x %in% c(min, max)))) {
    wanted <- paste0(
      if (several) "numbers" else "a number",
      if (open) " above " else " of at least ", min,
      if (is.finite(max)) paste(if (open) " and below" else " and at most", max)
    )
    refuse_argument(x, wanted, arg, call)
  }
  as.double(x)
}

is_numbers <- function(x, several) {
  is.numeric(x) && !anyNA(x) && (length(x) == 1 || (several && length(x) > 1))
}

check_flag <- function(x, arg = caller_arg(x), call = caller_env()) {
  if (!rlang::is_bool(x)) {
    refuse_argument(x, "TRUE or FALSE", arg, call)
  }
  isTRUE(x)
}

check_string <- function(x, arg = caller_arg(x), call = caller_env()) {
  if (!rlang::is_string(x) || !nzchar(x)) {
    refuse_argument(x, "one non-empty string", arg, call)
  }
  as.vector(x)
}

check_function <- function(x, arg = caller_arg(x), call = caller_env()) {
  if (!is.function(x)) {
    refuse_argument(x, "a function", arg, call)
  }
  x
}

check_takes_two <- function(fn, arguments, arg, call = caller_env()) {
  known <- names(formals(fn))
  if (!is.primitive(fn) && length(known) < 2 && !"..." %in% known) {
    raise_error(
      "{.arg {arg}} must be a function of two arguments: {arguments}.",
      "argument", call
    )
  }
}

check_choice <- function(x, choices, several = FALSE, arg = caller_arg(x),
                         call = caller_env()) {
  counted <- length(x) == 1 || (several && length(x) > 1)
  if (!is.character(x) || !counted || !all(x %in% choices)) {
    wanted <- paste(
      if (several) "any of" else "one of",
      toString(encodeString(choices, quote = "\""))
    )
    unknown <- if (is.character(x) && counted) setdiff(x, choices) else x
    refuse_argument(unknown, wanted, arg, call)
  }
  unique(as.vector(x))
}

# Refuses whatever fell into the calling function's `...`.
check_no_dots <- function(..., .call = caller_env()) {
  if (...length() == 0) {
    return(invisible())
  }
  known <- setdiff(names(formals(rlang::frame_fn(.call))), "...")
  given <- setdiff(...names(), c("", NA))
  problem <- if (length(given) > 0) {
    "Unknown argument{?s} {.arg {given}}."
  } else {
    "Arguments after {.arg ...} must be named."
  }
  raise_error(
    c(problem, i = "The arguments are {.arg {known}}."),
    "argument", .call
  )
}

# Formats ----------------------------------------------------------------------

# The format of saved objects. Raise it only together with migrations in
# R/upgrade.R and a fixture in tests/testthat/fixtures.
format_version <- 2L

# Returns an object in today's format, or refuses one that this release cannot
# read. `version` is the one that the object records.
up_to_date <- function(x, version, arg, call) {
  if (!rlang::is_scalar_integerish(version, finite = TRUE)) {
    raise_altered("it has no format version", call)
  }
  if (version > format_version) {
    raise_error(
      c(
        "{.arg {arg}} was saved by a newer cvmoments (format {version}).",
        i = "Update the package to use it."
      ),
      "format", call
    )
  }
  if (version == 1) with_format_version(from_format_1(x)) else x
}

# Its methods are in R/upgrade.R.
from_format_1 <- function(x) {
  UseMethod("from_format_1")
}

with_format_version <- function(x) {
  if (is.data.frame(x)) {
    attr(x, "format_version") <- format_version
  } else if (inherits(x, "cv_audit")) {
    x$about$format_version <- format_version
  } else {
    x$format_version <- format_version
  }
  x
}

# Limits -----------------------------------------------------------------------

# src/ffi/values.h enforces the same two limits.
max_cells <- 1e7
max_rows <- 1e7

# Replicates that `keep = TRUE` may hold, over all the rows of a result.
max_kept <- 5e7

# Repeats or resamples of one estimator.
max_rounds <- 1e6

# Splits of one sample by one estimator, which C numbers with an `int`.
max_splits <- 1e9

# Models that one call may fit; see check_fit_count().
max_fits <- 1e10
