#' Refuse an argument, saying what it must be
#'
#' Every check in this file takes these arguments, and returns the value in the
#' form that the package uses.
#'
#' @param x Any object: the value given.
#' @param wanted String that completes "must be".
#' @param arg String: the argument's name.
#' @param call Environment or call to blame.
#' @noRd
refuse_argument <- function(x, wanted, arg, call) {
  raise_error(
    "{.arg {arg}} must be {wanted}, not {describe_value(x)}.",
    "argument", call
  )
}

#' @inheritParams refuse_argument
#' @noRd
check_given <- function(x, arg, call) {
  if (missing(x)) {
    raise_error("{.arg {arg}} is missing, with no default.", "argument", call)
  }
}

#' @param x Any object.
#' @noRd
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

#' @param x Numeric vector.
#' @noRd
format_count <- function(x) {
  formatC(x, format = "f", digits = 0, big.mark = ",")
}

#' @inheritParams refuse_argument
#' @param min,max Numbers: the inclusive bounds.
#' @param several Flag: whether more than one value may be given.
#' @param infinite Flag: whether `Inf` is allowed too.
#' @noRd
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

#' @inheritParams check_whole
#' @param open Flag: whether the bounds themselves are refused.
#' @noRd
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

#' @inheritParams check_whole
#' @noRd
is_numbers <- function(x, several) {
  is.numeric(x) && !anyNA(x) && (length(x) == 1 || (several && length(x) > 1))
}

#' @inheritParams refuse_argument
#' @noRd
check_flag <- function(x, arg = caller_arg(x), call = caller_env()) {
  if (!rlang::is_bool(x)) {
    refuse_argument(x, "TRUE or FALSE", arg, call)
  }
  isTRUE(x)
}

#' @inheritParams refuse_argument
#' @noRd
check_string <- function(x, arg = caller_arg(x), call = caller_env()) {
  if (!rlang::is_string(x) || !nzchar(x)) {
    refuse_argument(x, "one non-empty string", arg, call)
  }
  as.vector(x)
}

#' @inheritParams refuse_argument
#' @noRd
check_function <- function(x, arg = caller_arg(x), call = caller_env()) {
  if (!is.function(x)) {
    refuse_argument(x, "a function", arg, call)
  }
  x
}

#' @inheritParams check_whole
#' @param choices Character vector.
#' @noRd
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

#' Refuse whatever fell into the calling function's `...`
#'
#' @param ... The dots to check.
#' @param .call Environment of the function whose dots they are.
#' @noRd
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

#' Refuse an object that this release cannot read
#'
#' @inheritParams refuse_argument
#' @param version Any object: the format version that `x` carries.
#' @noRd
check_format <- function(version, arg, call) {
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
}
