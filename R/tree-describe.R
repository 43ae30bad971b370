# A tree or a network in words and tables: print(), summary() and tidy().

#' Describe an ID3 tree or an info-fuzzy network
#'
#' `print()` shows a model's rules, `summary()` its fit to the training rows and
#' the predictors that it uses, and `tidy()` its parts as a data frame.
#'
#' Only nodes that hold training rows are shown or counted. A value with no
#' branch takes the class of the node where it stops. Printed thresholds are
#' rounded; the model's own are not.
#'
#' @param x,object A model from [id3()] or [ifn()].
#' @param max_leaves The most rules to print: a whole number, or `Inf`. The
#'   nodes with the most rows are kept, and the others are counted.
#' @param what String: `"nodes"`, or for an info-fuzzy network also `"layers"`
#'   or `"weights"`.
#' @param ... Must be empty, except in `print()`, which ignores it.
#' @return `print()` returns `x` invisibly.
#'
#' `summary()` returns a list with a print method. It holds the `rows`, `leaves`
#' (terminal nodes), `depth` and training `error`; the class's `entropy` and the
#' `information` that the model gains about it, in bits; the training
#' `confusion` table; and `attributes`, a data frame with the `splits` on each
#' `attribute` used and the `information` that they gain.
#'
#' `tidy()` returns a data frame. For a tree, or for `what = "nodes"`, it has
#' one row for each node, which comes before its descendants:
#'
#' | Column | Meaning |
#' |---|---|
#' | `node`, `parent`, `depth` | Its place; the root is node 1, at depth 0 |
#' | `branch` | The values of its parent's predictor that lead to it |
#' | `attribute`, `gain` | Its split, and the gain in bits; `NA` at a leaf |
#' | `class` | What it predicts |
#' | `n`, `errors` | Its training rows, and those of another class |
#'
#' For `"layers"` it has a row for each `layer`, with its `attribute`, its
#' `nodes`, the `information` that it gains and the `cumulative` information, in
#' bits. For `"weights"` it has a row for each terminal `node` and `class`, with
#' the node's `layer`, their `n` training rows and their `weight`.
#' @seealso [autoplot.cvmoments_model()] draws a model.
#' @examples
#' tree <- id3(Species ~ ., iris, max_depth = 2)
#' tree
#' summary(tree)
#' tidy(tree)
#'
#' network <- ifn(Species ~ ., iris)
#' tidy(network)
#' tidy(network, "weights")
#' @name describe_model
NULL

# Deeper rules give their depth as a number, so that they stay on the page.
max_indent <- 12

#' @rdname describe_model
#' @export
print.cvmoments_model <- function(x, ..., max_leaves = 30) {
  max_leaves <- check_whole(max_leaves, 1, infinite = TRUE)
  x <- check_model(x)
  nodes <- unpack_nodes(x)$nodes
  shown <- collapse_nodes(nodes, max_leaves)$nodes
  notes <- c(
    if (any(shown$hidden > 0)) "`print(x, max_leaves = Inf)` shows all rules.",
    if (!is_upper_closed(x) && !all(is.na(x$nodes$upper))) {
      "A missing number counts as the lowest."
    }
  )
  writeLines(c(
    model_heading(x, nodes), "", format_rules(shown),
    if (length(notes) > 0) c("", notes)
  ))
  invisible(x)
}

# Two lines that name a model and give its size.
model_heading <- function(model, nodes) {
  is_leaf <- is.na(nodes$attribute)
  count <- function(n, one, many) {
    paste(format_count(n), if (n == 1) one else many)
  }
  if (inherits(model, "cvmoments_id3")) {
    name <- "ID3 tree"
    size <- c(
      count(sum(is_leaf), "leaf", "leaves"), paste("depth", max(nodes$depth))
    )
  } else {
    name <- "Info-fuzzy network"
    size <- c(
      count(max(nodes$depth), "layer", "layers"),
      count(sum(is_leaf), "terminal node", "terminal nodes")
    )
  }
  settings <- Filter(function(value) !identical(value, Inf), model$settings)
  values <- vapply(settings, describe_value, character(1))
  c(
    sprintf(
      "%s for %s (%s)", name, show_label(model$blueprint$response),
      toString(paste(names(settings), "=", values))
    ),
    sprintf(
      "%s; %s of %s right", toString(size),
      format_count(nodes$n[[1]] - sum(nodes$errors[is_leaf])),
      count(nodes$n[[1]], "training row", "training rows")
    )
  )
}

format_rules <- function(nodes) {
  outcome <- ifelse(nodes$tip, paste0(": ", describe_tips(nodes)), "")
  if (nrow(nodes) == 1) {
    return(paste0("All rows", outcome))
  }
  above <- pmax(nodes$depth - 1, 0)
  indent <- paste0(
    strrep("| ", pmin(above, max_indent)),
    ifelse(above > max_indent, sprintf("[%d] ", nodes$depth), "")
  )
  tested <- show_label(nodes$attribute[nodes$parent])
  paste0(indent, tested, " ", nodes$branch, outcome)[-1]
}

#' @rdname describe_model
#' @export
summary.cvmoments_model <- function(object, ...) {
  check_no_dots(...)
  object <- check_model(object)
  unpacked <- unpack_nodes(object)
  nodes <- unpacked$nodes
  is_leaf <- is.na(nodes$attribute)
  rows <- nodes$n[[1]]
  share <- unpacked$counts[1, unpacked$counts[1, ] > 0] / rows
  attributes <- attribute_information(nodes)
  structure(
    list(
      heading = model_heading(object, nodes),
      rows = rows,
      leaves = sum(is_leaf),
      depth = max(nodes$depth),
      error = sum(nodes$errors[is_leaf]) / rows,
      entropy = sum(share * log2(1 / share)),
      information = sum(attributes$information),
      attributes = take_rows(attributes, order(-attributes$information)),
      confusion = confusion_table(
        nodes$class[is_leaf], unpacked$counts[is_leaf, , drop = FALSE]
      )
    ),
    class = "cvmoments_model_summary"
  )
}

# The information that each predictor gains, in order of first use.
attribute_information <- function(nodes) {
  used <- unique(nodes$attribute[!is.na(nodes$attribute)])
  by_attribute <- factor(nodes$attribute, used)
  bits <- split(nodes$gain * nodes$n / nodes$n[[1]], by_attribute)
  new_frame(list(
    attribute = used,
    splits = lengths(bits, use.names = FALSE),
    information = vapply(bits, sum, double(1), USE.NAMES = FALSE)
  ), length(used))
}

confusion_table <- function(predicted, counts) {
  classes <- levels(predicted)
  confusion <- matrix(
    0L, length(classes), length(classes),
    dimnames = list(predicted = classes, actual = classes)
  )
  code <- as.integer(predicted)
  confusion[sort(unique(code)), ] <- rowsum(counts, code)
  as.table(confusion)
}

#' @export
print.cvmoments_model_summary <- function(x, ...) {
  writeLines(c(x$heading, sprintf(
    "It gains %.3f of the class's %.3f bits of entropy.",
    x$information, x$entropy
  )))
  if (nrow(x$attributes) > 0) {
    writeLines(c("", "Information gained by each predictor, in bits:"))
    shown <- x$attributes
    shown$information <- sprintf("%.3f", shown$information)
    print(shown, row.names = FALSE)
  }
  if (nrow(x$confusion) <= 10) {
    writeLines(c("", "Training rows:"))
    print(x$confusion)
  }
  writeLines(c("", "Training error flatters a model: see `cv_error()`."))
  invisible(x)
}

#' @rdname describe_model
#' @export
tidy.cvmoments_id3 <- function(x, what = "nodes", ...) {
  check_no_dots(...)
  check_choice(what, "nodes")
  x <- check_model(x)
  unpack_nodes(x)$nodes
}

#' @rdname describe_model
#' @export
tidy.cvmoments_ifn <- function(x, what = "layers", ...) {
  check_no_dots(...)
  what <- check_choice(what, c("layers", "nodes", "weights"))
  x <- check_model(x)
  unpacked <- unpack_nodes(x)
  switch(what,
    layers = network_layers(unpacked$nodes),
    nodes = unpacked$nodes,
    weights = network_weights(unpacked)
  )
}

# Each layer has its own predictor, so first use gives the layers' order.
network_layers <- function(nodes) {
  gained <- attribute_information(nodes)
  new_frame(list(
    layer = seq_len(nrow(gained)),
    attribute = gained$attribute,
    nodes = tabulate(nodes$depth, nrow(gained)),
    information = gained$information,
    cumulative = cumsum(gained$information)
  ), nrow(gained))
}

network_weights <- function(unpacked) {
  nodes <- unpacked$nodes
  classes <- levels(nodes$class)
  node <- rep(which(is.na(nodes$attribute)), each = length(classes))
  class <- rep_len(seq_along(classes), length(node))
  n <- unpacked$counts[cbind(node, class)]
  rows <- nodes$n[[1]]
  lift <- (n / nodes$n[node]) / (unpacked$counts[cbind(1, class)] / rows)
  new_frame(list(
    node = node,
    layer = nodes$depth[node],
    class = factor(classes, classes)[class],
    n = n,
    weight = ifelse(n > 0, n / rows * log2(lift), 0)
  ), length(node))
}

# Say which values lead to each node, as in "<= 2.45" or "= young".
describe_branches <- function(model, digits) {
  stored <- model$nodes
  tested <- stored$attribute[stored$parent]
  text <- rep(NA_character_, length(tested))
  for (at in split(seq_along(tested), tested)) {
    column <- model$blueprint$columns[[tested[[at[[1]]]]]]
    text[at] <- if (column$type %in% nominal_types) {
      paste("=", show_label(column$labels[stored$level[at]]))
    } else {
      describe_intervals(
        show_bound(stored$lower[at], column, digits),
        show_bound(stored$upper[at], column, digits),
        is_upper_closed(model)
      )
    }
  }
  no_value <- is.na(stored$level) & is.na(stored$lower) & is.na(stored$upper)
  text[no_value & stored$missing] <- "is missing"
  text
}

describe_intervals <- function(lower, upper, upper_closed) {
  forms <- if (upper_closed) {
    c(below = "<= %s", above = "> %s", between = "in (%s, %s]")
  } else {
    c(below = "< %s", above = ">= %s", between = "in [%s, %s)")
  }
  text <- sprintf(forms[["between"]], lower, upper)
  text[is.na(lower)] <- sprintf(forms[["below"]], upper[is.na(lower)])
  text[is.na(upper)] <- sprintf(forms[["above"]], lower[is.na(upper)])
  text
}

# Write thresholds in the terms of their column.
show_bound <- function(x, column, digits) {
  text <- rep(NA_character_, length(x))
  text[is.infinite(x)] <- as.character(x[is.infinite(x)])
  finite <- x[is.finite(x)]
  text[is.finite(x)] <- switch(column$type,
    ordered = show_label(column$labels[pmax(floor(finite), 1)]),
    date = format(.Date(floor(finite))),
    datetime = format(.POSIXct(finite, column$tzone), "%Y-%m-%d %H:%M:%S"),
    difftime = paste(show_number(finite, digits), column$units),
    show_number(finite, digits)
  )
  text
}

# Round to `digits`, or to one decimal where that keeps more.
show_number <- function(x, digits) {
  to_one_decimal <- floor(log10(pmax(abs(x), 1))) + 2
  digits <- ifelse(to_one_decimal > 15, digits, pmax(digits, to_one_decimal))
  sprintf(paste0("%.", digits, "g"), x)
}

# Make labels safe to print on one line, quoting those that would not show.
show_label <- function(x) {
  x <- as.character(x)
  text <- encodeString(x, na.encode = FALSE)
  hidden <- which(!nzchar(text) | text != trimws(text))
  text[hidden] <- encodeString(x[hidden], quote = "\"")
  text
}

# Say what each tip predicts, as in "setosa (50 rows)".
describe_tips <- function(nodes, width = Inf) {
  outcome <- ifelse(
    nodes$hidden > 0,
    paste("...", format_count(nodes$hidden), "leaves"),
    shorten(show_label(nodes$class), width)
  )
  wrong <- nodes$hidden == 0 & nodes$errors > 0
  paste0(
    outcome, " (", format_count(nodes$n), ifelse(nodes$n == 1, " row", " rows"),
    ifelse(wrong, paste0(", ", format_count(nodes$errors), " wrong"), ""), ")"
  )
}
