#' Raise an error of class `cvmoments_error_<kind>` and `cvmoments_error`
#'
#' @param message Character vector of cli bullets.
#' @param kind String: "argument", "data", "limit", "learner", and so on.
#' @param call Environment or call to blame.
#' @param ... Passed to [cli::cli_abort()].
#' @param .envir Environment in which `message` is interpolated.
#' @noRd
raise_error <- function(message, kind, call, ..., .envir = parent.frame()) {
  cli::cli_abort(
    message, ...,
    class = c(paste0("cvmoments_error_", kind), "cvmoments_error"),
    call = call, .envir = .envir
  )
}

#' Raise a warning of class `cvmoments_warning_<kind>` and `cvmoments_warning`
#'
#' @inheritParams raise_error
#' @noRd
raise_warning <- function(message, kind, .envir = parent.frame()) {
  cli::cli_warn(
    message,
    class = c(paste0("cvmoments_warning_", kind), "cvmoments_warning"),
    .envir = .envir
  )
}

#' Give a class to the plain errors that C raises
#'
#' R checks what users pass, so C objects only to an object whose insides were
#' altered, or to a lack of memory.
#'
#' @param expr A `.Call()` expression.
#' @param call Environment or call to blame.
#' @noRd
with_c_errors <- function(expr, call) {
  withCallingHandlers(expr, simpleError = function(error) {
    text <- conditionMessage(error)
    if (startsWith(text, "the field `")) {
      raise_altered(text, call)
    }
    if (startsWith(text, "cannot allocate")) {
      raise_error(
        c(
          "Not enough memory: {text}.",
          i = "Use fewer rows, cells or {.arg threads}."
        ),
        "limit", call
      )
    }
  })
}

#' Refuse an object whose insides were altered
#'
#' @param problem String that says what is wrong.
#' @param call Environment or call to blame.
#' @noRd
raise_altered <- function(problem, call) {
  raise_error(
    c(
      "A population, learner or model has been altered: {problem}.",
      i = "Make it again with its constructor."
    ),
    "altered", call
  )
}
