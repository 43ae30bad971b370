# sample_rows(): one sample from a population, as a data frame.

#' Draw a sample from a population
#'
#' With the same `seed`, this is the first sample that [cv_moments()] and the
#' other simulations draw.
#'
#' @param population A population; see [populations].
#' @param n Whole number of rows, or of groups if the population has them, at
#'   most 10^7.
#' @param seed Whole number. `NULL` draws one from R's generator, so that
#'   [set.seed()] works. A given seed leaves that generator alone.
#' @return A data frame: the predictors, the group if there is one, and then the
#'   response, which is a factor if it holds classes.
#' @examples
#' sample_rows(pop_table(Titanic), 5, seed = 1)
#' @export
sample_rows <- function(population, n, seed = NULL) {
  call <- current_env()
  population <- check_population(population)
  population <- ready_to_draw(population, call)
  n <- check_whole(n, 1, min(population_size(population), max_rows))
  draw_rows(population, n, choose_seed(seed), stream = 1L, replicate = 0, call)
}

# The sample of one replicate of a simulation, counted from 0. `variables` are
# further columns of a population that has real rows.
draw_rows <- function(population, n, seed, stream, replicate, call,
                      variables = NULL) {
  arguments <- list(
    population = engine_population(population), n = n, seed = seed,
    stream = stream, replicate = replicate
  )
  drawn <- with_random_state_kept(
    with_c_errors(.Call(ffi_sample, arguments), call)
  )
  columns <- c(
    population_predictors(population, drawn[, 1]),
    lapply(variables, vctrs::vec_slice, drawn[, 1]),
    group_column(population, drawn[, 1]),
    list(decode_response(population, drawn[, 2]))
  )
  names(columns)[[length(columns)]] <- population$response
  new_frame(columns, nrow(drawn))
}

group_column <- function(population, points) {
  if (has_groups(population)) {
    number <- population$dataset$group[points] + 1L
    group <- population[["group_names"]][number] %||% number
    rlang::set_names(list(group), population$group)
  }
}
