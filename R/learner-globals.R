#' What the user's R code needs on another machine
#'
#' A function's own environments travel with it, but the global one and attached
#' packages do not. future's search would do, except that it knows variables by
#' name alone, so that one function's local can replace another's global, and
#' that it misses S3 methods.
#'
#' @param code List of the user's functions, other than those of learners.
#' @return A list of the named list `globals` and the character vector
#'   `packages`, in the order in which to attach them.
#' @noRd
learner_globals <- function(learners, code = list()) {
  settings <- lapply(learners_in_r(learners), `[[`, "settings")
  pending <- list(settings, code)
  seen <- list()
  bindings <- list()
  while (length(pending) > 0) {
    lists <- Filter(function(x) typeof(x) == "list", pending)
    others <- Filter(function(x) is_user_code(x) || is_user_env(x), pending)
    # Holding on to what was seen keeps its address from being used again.
    names(others) <- vapply(others, rlang::obj_address, character(1))
    others <- others[setdiff(names(others), names(seen))]
    seen <- c(seen, others)
    used <- concatenate(lapply(others, bindings_used))
    bindings <- c(bindings, used)
    pending <- c(
      concatenate(lapply(lists, unclass)),
      lapply(Filter(function(x) !is_package_env(x$home), used), `[[`, "value")
    )
  }
  bindings_to_send(bindings)
}

concatenate <- function(lists) {
  unlist(unname(lists), recursive = FALSE, use.names = FALSE)
}

is_user_code <- function(x) {
  typeof(x) %in% c("closure", "language") && !is.null(environment(x)) &&
    !isNamespace(environment(x))
}

is_user_env <- function(x) {
  typeof(x) == "environment" && !identical(x, globalenv()) && !is_package_env(x)
}

# The bindings that a function or formula may read, or that an environment
# holds.
bindings_used <- function(x) {
  if (is.environment(x)) {
    active <- rlang::env_binding_are_active(x)
    return(lapply(names(active)[!active], read_binding, x))
  }
  code <- if (is.function(x)) call("function", formals(x), body(x)) else x
  names <- if (is.function(x)) names_read(x) else unique(all.names(x))
  found <- concatenate(lapply(names, find_bindings, environment(x)))
  # In globalenv()$k, what looks like a field is a global variable.
  is_global <- function(binding) identical(binding$value, globalenv())
  fields <- if ("globalenv" %in% names || any(vapply(found, is_global, NA))) {
    intersect(all.names(code), names(globalenv()))
  }
  globals <- c(fields, global_methods(c(names, "predict")))
  c(found, lapply(globals, read_binding, globalenv()))
}

# The ordered search sees into formulas. The conservative one keeps a name that
# is also assigned, since an assignment under `if` may never run. Neither sees a
# string given to get() or do.call(), or a function named like an argument.
names_read <- function(fn) {
  search <- function(method) globals::findGlobals(fn, method = method)
  text <- deparse(fn)
  quoted <- unlist(regmatches(text, gregexpr('"[[:alnum:]._]{1,255}"', text)))
  is_function <- function(name) exists(name, environment(fn), mode = "function")
  unique(c(
    search("ordered"), search("conservative"), gsub('"', "", quoted),
    Filter(is_function, names(formals(fn)))
  ))
}

global_methods <- function(generics) {
  globals <- ls(globalenv())
  is_method <- outer(globals, paste0(generics, "."), startsWith)
  Filter(
    function(name) is.function(globalenv()[[name]]),
    globals[rowSums(is_method) > 0]
  )
}

bindings_to_send <- function(bindings) {
  homes <- vapply(bindings, function(x) environmentName(x$home), character(1))
  packages <- grep("^package:", search(), value = TRUE)
  global <- bindings[homes %in% c("R_GlobalEnv", setdiff(search(), packages))]
  names(global) <- vapply(global, `[[`, character(1), "name")
  list(
    globals = lapply(global[!duplicated(names(global))], `[[`, "value"),
    packages = sub("^package:", "", rev(intersect(packages, homes)))
  )
}
