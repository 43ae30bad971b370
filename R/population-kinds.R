# Every kind of population, with the function that returns its record.
# Everything else that R knows about a population is read from that record. The
# list is made on demand, so files may load in any order.
population_kinds <- function() {
  list(
    table = pop_table_kind, data = pop_data_kind, like = pop_like_kind,
    plasmode = pop_plasmode_kind, gaussian = pop_gaussian_kind,
    glm = pop_glm_kind, generator = pop_generator_kind
  )
}

#' The record of a kind of population
#'
#' All but `independent` are functions whose first argument is the population.
#'
#' @param independent Flag: whether rows are drawn independently, so that a
#'   sample may have any size. Otherwise they are drawn without replacement.
#' @param intact Whether the parts that R relies on fit together.
#' @param points The number of points. A point is one set of predictor values
#'   that can be drawn: a cell of a table, or a row of a data frame. There are
#'   `Inf` where each replicate makes new ones.
#' @param predictors The data frame of predictors at the given points.
#' @param for_c The population as C reads it.
#' @param describe A sentence that says how samples are drawn.
#' @param masses The joint probabilities of point and class, as a matrix. `NULL`
#'   where they are not known.
#' @param cells For each point, a number that equal points share.
#'   `NULL` where no two points are equal.
#' @param shares The classes' shares.
#' @param summary A sentence that describes a numeric response.
#' @param values Equally likely values that stand for a numeric response.
#' @param bayes_error The lowest true error of any rule, or `NULL` if it is not
#'   known.
#' @param code A list of the user's functions that drawing a sample calls.
#' @noRd
new_population_kind <- function(independent, intact, points, predictors, for_c,
                                describe, masses = NULL, cells = NULL,
                                shares = shares_of_points,
                                summary = summarise_numbers,
                                values = function(x) x$y,
                                bayes_error = bayes_error_of_points,
                                code = function(x) list()) {
  as.list(environment())
}

# NULL if the kind is not known.
population_kind <- function(population) {
  record <- population_kinds()[[population$kind]]
  if (!is.null(record)) record()
}

# The `label` is a key in results. The `title`, if any, is only for print-outs.
new_population <- function(kind, label, ..., title = NULL) {
  population <- structure(
    list(kind = kind, label = label, format_version = format_version, ...),
    class = "cvmoments_population"
  )
  population$title <- title
  population
}

# The name by which the user passed an object, or NULL if it was computed.
object_title <- function(expr) {
  if (rlang::is_call(expr, "::")) {
    expr <- expr[[3]]
  }
  if (is.symbol(expr) && !startsWith(as.character(expr), ".")) {
    as.character(expr)
  }
}

# C checks the encoded columns. This covers what R itself relies on.
check_population <- function(x, arg = caller_arg(x), call = caller_env()) {
  if (!inherits(x, "cvmoments_population") || !is.list(x)) {
    refuse_argument(
      x, "a population, such as pop_table() or pop_data() makes", arg, call
    )
  }
  x <- up_to_date(x, x$format_version, arg, call)
  names <- list(x$kind, x$label, x$response, x$title %||% "")
  kind <- if (all(vapply(names, rlang::is_string, NA))) population_kind(x)
  if (is.null(kind) || !kind$intact(x)) {
    raise_altered_part("cvmoments_population", call)
  }
  x
}

is_distribution <- function(x, total = 1) {
  is.double(x) && isTRUE(abs(sum(x) / total - 1) < 1e-9) && min(x) >= 0
}

draws_independently <- function(population) {
  population_kind(population)$independent
}

makes_points <- function(population) {
  is.infinite(population_points(population))
}

# Whether whole groups are drawn, so that a sample's size counts groups.
has_groups <- function(population) {
  !is.null(population[["group"]])
}

# The most rows, or groups, that a sample can take.
population_size <- function(population) {
  if (draws_independently(population)) {
    Inf
  } else if (has_groups(population)) {
    length(population$group_names)
  } else {
    population_points(population)
  }
}

# A population that makes points leaves each replicate's points in an
# environment, where the user's R code finds them. The environment also holds
# the call to blame for a failure.
ready_to_draw <- function(population, call) {
  if (makes_points(population)) {
    population$dataset <- new.env(parent = emptyenv())
    population$dataset$call <- rlang::frame_call(call)
  }
  population
}

has_known_masses <- function(population) {
  !is.null(population_kind(population)$masses)
}

population_points <- function(population) {
  population_kind(population)$points(population)
}

point_masses <- function(population) {
  population_kind(population)$masses(population)
}

population_predictors <- function(population, points) {
  population_kind(population)$predictors(population, points)
}

engine_population <- function(population) {
  engine <- population_kind(population)$for_c(population)
  engine$quota <- population[["quota"]]
  engine
}
