# More distinct numbers than this are a measurement rather than classes.
max_numeric_classes <- 20

#' @param expr Expression: the left side of the formula.
#' @param source List from `new_source()`.
#' @inheritParams encode_data
#' @return A list: `name`, `rows` (those with a class), `y` (factor), and `text`
#'   (for `warn_suspicious()`).
#' @noRd
read_response <- function(expr, source, allow_constant, call) {
  name <- term_name(expr)
  x <- evaluate_terms(as_terms(expr), source, call)[[1]]
  type <- column_type(x)
  classes <- if (type %in% c(nominal_types, "ordered")) {
    labels <- column_labels(x, type)
    labels[!is_blank(labels)]
  } else {
    numeric_classes(x, name, call)
  }
  code <- match_labels(x, classes)
  rows <- which(!is.na(code))
  counts <- tabulate(code, length(classes))
  needed <- if (allow_constant && is.factor(x) && length(classes) > 1) 1 else 2
  check_classes(classes[counts > 0], needed, name, call)
  inform_dropped(source$rows - length(rows), name)

  y <- new_factor(code[rows], classes)
  text <- if (type %in% c("factor", "character")) {
    rlang::set_names(list(new_tally(classes, counts, declared = TRUE)), name)
  }
  list(name = name, rows = rows, y = y, text = text)
}

#' @param x Vector of numbers, dates or times.
#' @param name String: the response.
#' @param call Environment or call to blame.
#' @noRd
numeric_classes <- function(x, name, call) {
  known <- as.double(x[!is.na(x)])
  most <- min(max_numeric_classes, max(5, length(known) / 2))
  # The first rows show most continuous responses without a pass over the rest.
  values <- unique(known[seq_len(min(length(known), 1000))])
  if (length(values) <= most) {
    values <- sort(unique(known))
  }
  whole <- all(is.finite(values) & values == round(values))
  if (column_type(x) != "numeric" || !whole || length(values) > most) {
    raise_error(
      c(
        "The response {.var {name}} in {.arg formula} must hold classes, but it
         looks continuous.",
        i = "Use {.fn factor} if each value is a class, or {.fn cut} to make
             classes."
      ),
      "data", call
    )
  }
  # Adding zero turns -0 into 0.
  sprintf("%.0f", values + 0)
}

#' @inheritParams numeric_classes
#' @param present Character vector of the classes that occur.
#' @param needed Whole number: how many must.
#' @noRd
check_classes <- function(present, needed, name, call) {
  if (length(present) >= needed) {
    return(invisible())
  }
  raise_error(
    c(
      "The response {.var {name}} must have at least two classes in
       {.arg data}.",
      x = if (length(present) == 0) {
        "It is missing or blank in every row."
      } else {
        "Its only class is {.val {as_utf8(present)}}."
      }
    ),
    "data", call
  )
}

#' @param dropped Whole number of rows.
#' @param name String: the response.
#' @noRd
inform_dropped <- function(dropped, name) {
  if (dropped > 0) {
    cli::cli_inform(
      "Dropped {dropped} row{?s} where {.var {name}} is missing or blank.",
      class = c("cvmoments_message_dropped", "cvmoments_message")
    )
  }
}
