# The classed errors and warnings that the package raises.

# Raises an error of class `cvmoments_error_<kind>` and `cvmoments_error`.
raise_error <- function(message, kind, call, ..., .envir = parent.frame()) {
  cli::cli_abort(
    message, ...,
    class = c(paste0("cvmoments_error_", kind), "cvmoments_error"),
    call = call, .envir = .envir
  )
}

# Raises a warning of class `cvmoments_warning_<kind>` and `cvmoments_warning`.
raise_warning <- function(message, kind, .envir = parent.frame()) {
  cli::cli_warn(
    message,
    class = c(paste0("cvmoments_warning_", kind), "cvmoments_warning"),
    .envir = .envir
  )
}

# Puts C's errors in the user's terms. R checks what users pass, so C objects
# only to an object whose insides were altered, or to a lack of memory.
with_c_errors <- function(expr, call) {
  withCallingHandlers(
    expr,
    cvmoments_c_field = function(error) raise_altered(error$message, call),
    cvmoments_c_memory = function(error) {
      raise_error(
        c(
          "Not enough memory: {error$message}.",
          i = "Use fewer rows, cells or {.arg threads}."
        ),
        "limit", call
      )
    }
  )
}

# Refuses an object whose insides were altered.
raise_altered <- function(problem, call) {
  raise_error(
    c(
      "A population, learner or model has been altered: {problem}.",
      i = "Make it again with its constructor."
    ),
    "altered", call
  )
}

ignore <- function(...) {
  invisible()
}
