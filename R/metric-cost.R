# Checks the matrix of metric_cost(), and matches it to a population's classes.

check_costs <- function(costs, call) {
  given <- if (is.data.frame(costs)) as.matrix(costs) else costs
  square <- is.matrix(given) && nrow(given) == ncol(given) && nrow(given) > 1
  if (!square || !is.numeric(given) || !all(is.finite(given))) {
    wanted <- "a square matrix of finite numbers, with a row for each class"
    refuse_argument(costs, wanted, "costs", call)
  }
  if (all(given == given[[1]]) || max(abs(given)) > max_magnitude) {
    raise_error(
      "{.arg costs} must not all be equal, nor above {max_magnitude} in size.",
      "argument", call
    )
  }
  array(as.double(given), dim(given), dimnames(given))
}

# Unless all mistakes cost the same, the decision comes from the probabilities.
bind_costs <- function(record, settings, population, predicts, call) {
  costs <- check_costs(settings$costs, call)
  if (is.null(unlist(dimnames(costs)))) {
    check_class_order(population, "costs", "Name its rows and columns", call)
  }
  classes <- population$classes
  if (nrow(costs) < length(classes)) {
    classes <- possible_classes(population)
  }
  costs <- align_costs(costs, classes, call)
  regret <- costs - diag(costs)
  mistakes <- regret[row(regret) != col(regret)]
  uniform <- all(mistakes == mistakes[[1]]) && mistakes[[1]] > 0
  weighs <- !uniform && "probabilities" %in% predicts
  record$reads <- if (weighs) "both" else "classes"
  record$costs <- as.vector(pad_costs(costs, population$classes %in% classes))
  record$range <- range(costs)
  record$unit <- diff(range(costs))
  record
}

align_costs <- function(costs, classes, call) {
  order_of <- function(names) {
    if (is.null(names)) seq_len(nrow(costs)) else match_labels(classes, names)
  }
  rows <- order_of(rownames(costs) %||% colnames(costs))
  columns <- order_of(colnames(costs) %||% rownames(costs))
  if (nrow(costs) != length(classes) || anyNA(c(rows, columns))) {
    raise_error(
      "{.arg costs} must have one row and one column for each class:
       {.val {classes}}.",
      "argument", call
    )
  }
  costs[rows, columns]
}

# Adds a row and a column for each class that is not `listed`, because it never
# occurs. Its row is constant, and so favours no decision. Deciding on it costs
# as much as the worst mistake.
pad_costs <- function(costs, listed) {
  padded <- matrix(min(costs), length(listed), length(listed))
  padded[listed, listed] <- costs
  padded[listed, !listed] <- row_maxima(costs)
  padded
}
