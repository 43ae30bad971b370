# Learners, metrics and estimators are all plain lists of this shape, so that
# they can be saved and sent to other processes.
new_part <- function(class, kind, label, settings) {
  structure(
    list(
      kind = kind, label = label, settings = settings,
      format_version = format_version
    ),
    class = class
  )
}

# `kinds` are those that the class has, and `wanted` describes a right argument.
check_part <- function(x, class, kinds, wanted, arg, call) {
  if (!inherits(x, class) || !is.list(x)) {
    refuse_argument(x, wanted, arg, call)
  }
  x <- up_to_date(x, x$format_version, arg, call)
  if (!rlang::is_string(x$kind, kinds) || !rlang::is_string(x$label) ||
    !is.list(x$settings)) {
    raise_altered_part(class, call)
  }
  x
}

raise_altered_part <- function(class, call) {
  part <- sub("cvmoments_", "", class)
  raise_altered(paste0("the ", part, "'s parts do not fit together"), call)
}

# Checks one object or a list of them, and names each by its label.
labelled_list <- function(x, check, arg, call) {
  check_given(x, arg, call)
  if (!rlang::is_bare_list(x) || length(x) == 0) {
    x <- list(x)
  }
  given <- rlang::names2(x)
  x <- lapply(x, check, arg = arg, call = call)
  for (i in which(nzchar(given))) {
    x[[i]]$label <- given[[i]]
    x[[i]]$title <- NULL
  }
  names(x) <- vapply(x, `[[`, character(1), "label")
  repeated <- unique(names(x)[duplicated(names(x))])
  if (length(repeated) > 0) {
    raise_error(
      c(
        "{.arg {arg}} has more than one entry labelled {.val {repeated}}.",
        i = "Give them different names, as in {.code list(a = ..., b = ...)}."
      ),
      "argument", call
    )
  }
  x
}

describe_settings <- function(settings) {
  toString(paste(names(settings), "=", settings))
}
