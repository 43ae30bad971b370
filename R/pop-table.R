# Populations that are a table of probabilities: pop_table() and
# pop_benchmark().

#' @rdname populations
#' @export
pop_table <- function(p) {
  title <- object_title(substitute(p))
  p <- read_table(p, current_env())
  label <- sprintf("table(%s)", paste(dim(p), collapse = "x"))
  new_table_population(p, label, title)
}

pop_table_kind <- function() {
  new_population_kind(
    independent = TRUE,
    intact = is_intact_table,
    points = count_cells,
    predictors = cell_predictors,
    for_c = function(x) {
      data <- list(
        response_kind = "classes", classes = length(x$classes),
        grid = utils::head(dim(x$p), -1)
      )
      list(data = data, mass = x$p)
    },
    describe = function(x) {
      paste(
        "Independent rows from a table of", format_count(count_cells(x)),
        if (count_cells(x) == 1) "cell." else "cells."
      )
    },
    masses = function(x) matrix(x$p, ncol = length(x$classes))
  )
}

new_table_population <- function(p, label, title = NULL) {
  last <- length(dim(p))
  new_population(
    "table", label,
    response = names(dimnames(p))[[last]], classes = dimnames(p)[[last]], p = p,
    response_kind = "classes", title = title
  )
}

is_intact_table <- function(x) {
  extents <- dim(x$p)
  is.array(x$p) && is_distribution(x$p) && is.character(x$classes) &&
    identical(unname(lengths(dimnames(x$p))), extents) &&
    extents[[length(extents)]] == length(x$classes)
}

count_cells <- function(population) {
  length(population$p) / length(population$classes)
}

cell_predictors <- function(population, points) {
  labels <- dimnames(population$p)
  labels <- labels[-length(labels)]
  runs <- cumprod(c(1, lengths(labels)))[seq_along(labels)]
  decode <- function(levels, run) {
    new_factor((points - 1) %/% run %% length(levels) + 1, levels)
  }
  new_frame(Map(decode, labels, runs), length(points))
}

# Turn a user's table into probabilities with full dimnames.
read_table <- function(p, call) {
  if (inherits(p, "ftable")) {
    p <- as.table(p)
  }
  if (!is.array(p) || !is.numeric(p)) {
    refuse_argument(p, "a numeric array or table, class last", "p", call)
  }
  last <- length(dim(p))
  check_cells(prod(dim(p)[-last]), "{.arg p} has", call)
  if (!all(is.finite(p)) || any(p < 0)) {
    raise_error(
      "{.arg p} must hold finite counts or probabilities, with none negative
       or missing.",
      "argument", call
    )
  }
  p <- drop_missing_class(array(as.double(p), dim(p), dimnames(p)))
  if (dim(p)[[last]] < 2) {
    raise_error(
      "The last dimension of {.arg p} must have at least two classes.",
      "argument", call
    )
  }
  if (!any(p > 0)) {
    raise_error("{.arg p} must have an entry above zero.", "argument", call)
  }
  p <- p / max(p) # so that the sum cannot overflow
  name_table(p / sum(p))
}

check_cells <- function(cells, subject, call) {
  if (cells > max_cells) {
    raise_error(
      c(
        paste(subject, "{format(cells, big.mark = ',')} cells."),
        i = "A table may have at most {format_count(max_cells)}."
      ),
      "limit", call
    )
  }
}

drop_missing_class <- function(p) {
  last <- length(dim(p))
  missing <- is.na(dimnames(p)[[last]])
  if (!any(missing)) {
    return(p)
  }
  by_class <- matrix(p, ncol = length(missing))
  if (any(by_class[, missing] > 0)) {
    cli::cli_inform(
      "Dropped a weight of {sum(by_class[, missing])} whose class is missing.",
      class = c("cvmoments_message_dropped", "cvmoments_message")
    )
  }
  labels <- dimnames(p)
  labels[last] <- list(labels[[last]][!missing])
  array(by_class[, !missing], c(dim(p)[-last], sum(!missing)), labels)
}

# Give every dimension a name and distinct labels.
name_table <- function(p) {
  extents <- unname(dim(p))
  labels <- Map(
    function(given, extent) {
      given <- given %||% as.character(seq_len(extent))
      make.unique(replace(given, is.na(given), "<NA>"))
    },
    dimnames(p) %||% vector("list", length(extents)), extents
  )
  default <- c(sprintf("x%d", seq_along(extents[-1])), "class")
  given <- rlang::names2(labels)
  names(labels) <- make.unique(ifelse(nzchar(given), given, default))
  array(p, extents, labels)
}

#' @rdname populations
#' @export
pop_benchmark <- function(attributes, values, dependence = "low") {
  attributes <- check_whole(attributes, 1)
  values <- check_whole(values, 2)
  cells <- as.double(values)^attributes
  check_cells(cells, "{.arg attributes} and {.arg values} give", current_env())
  favoured <- favoured_share(dependence, cells, current_env())

  half <- cells %/% 2
  first <- rep(c(favoured, 0.5, 1 - favoured), c(half, cells %% 2, half))
  first <- aperm(array(first, rep(values, attributes)))
  p <- array(c(first, 1 - first) / cells, c(dim(first), 2))
  new_table_population(
    name_table(p),
    sprintf("benchmark(%d, %d, %s)", attributes, values, dependence)
  )
}

# The share of its cell that the favoured class takes.
favoured_share <- function(dependence, cells, call) {
  if (is.numeric(dependence)) {
    uneven <- 1 - cells %% 2 / cells
    dependence <- check_number(dependence, 0, uneven, call = call)
    return((1 + sqrt(dependence / uneven)) / 2)
  }
  shares <- 1 / c(low = 1.9, medium = 1.15, high = 1.05)
  shares[[check_choice(dependence, names(shares), call = call)]]
}
