#' @rdname populations
#' @export
pop_data <- function(formula, data, group = NULL) {
  title <- object_title(substitute(data))
  encoded <- encode_data(formula, data, group = group)
  population <- new_row_population("data", encoded, title = title)
  if (!is.null(group)) {
    population$group <- group
    population$group_names <- group_names(data, group, encoded)
    check_several_groups(population, current_env())
  }
  population
}

group_names <- function(data, group, encoded) {
  column <- .subset2(data, group)
  column[encoded$rows][!duplicated(encoded$dataset$group)]
}

check_several_groups <- function(population, call) {
  if (population_size(population) < 2) {
    raise_error(
      "The {.arg group} column {.var {population$group}} has one value, and
       samples of groups need several.",
      "data", call
    )
  }
}

pop_data_kind <- function() {
  new_population_kind(
    independent = FALSE,
    intact = has_intact_rows,
    points = count_rows,
    predictors = row_predictors,
    for_c = function(x) {
      list(
        data = x$dataset, label = response_codes(x),
        draws_groups = if (has_groups(x)) TRUE
      )
    },
    describe = function(x) {
      rows <- format_count(count_rows(x))
      if (has_groups(x)) {
        sprintf(
          "Samples without replacement from %s groups (%s) of %s real rows.",
          format_count(population_size(x)), x$group, rows
        )
      } else {
        paste("Samples without replacement from", rows, "real rows.")
      }
    }
  )
}

new_row_population <- function(kind, encoded, ...) {
  label <- sprintf(
    "%s(%s, %dx%d)", kind, encoded$response, nrow(encoded$x), ncol(encoded$x)
  )
  new_population(
    kind, label,
    response = encoded$response, classes = encoded$classes,
    readings = encoded$readings, x = encoded$x, y = encoded$y,
    order_in_doubt = encoded$order_in_doubt,
    variables = encoded$variables, dataset = encoded$dataset, ...
  )
}

has_intact_rows <- function(x) {
  rows <- length(x$y)
  if (!is.data.frame(x$x) || !is.list(x$dataset)) {
    return(FALSE)
  }
  labels <- if (is.double(x$y)) sort(unique(x$y)) else levels(x$y)
  encoded <- as.double(unlist(x$dataset[c("points", "classes")]))
  all(
    c(nrow(x$x), lengths(x$x)) == rows, !anyNA(x$y),
    identical(levels(x$y), x$classes),
    identical(x$dataset$response %||% x$classes, labels),
    identical(encoded, as.double(c(rows, length(labels))))
  )
}

# The rows that pop_like() makes up are drawn as real ones are.
pop_like_kind <- function() {
  kind <- pop_data_kind()
  kind$intact <- function(x) has_intact_rows(x) && is.data.frame(x$check)
  kind$describe <- function(x) {
    c(
      sprintf(
        "Samples from %s made-up %s, like %s real ones, with a blur of %.2f.",
        format_count(population_size(x)), x$units$name,
        format_count(x$units$count), x$blur
      ),
      sprintf(
        "Cross-validated %s of %s: %.3g here, %.3g on the real rows%s.",
        x$check$metric, x$learner, x$check$population, x$check$real,
        ifelse(x$check$matched, "", ", which does not match")
      )
    )
  }
  kind
}

count_rows <- function(population) {
  nrow(population$x)
}

row_predictors <- function(population, points) {
  new_frame(lapply(population$x, `[`, points), length(points))
}
