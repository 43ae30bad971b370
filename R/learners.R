#' Built-in learners
#'
#' A learner is a recipe for fitting a classifier. These seven run in C, on
#' threads, with any number of classes, nominal and numeric attributes, and
#' missing values. For any other model, see [learner_custom()].
#'
#' * **Majority** names the commonest training class.
#' * **Histogram** names the commonest class in the row's own cell. An empty
#'   cell is a tie among all classes.
#' * **Naive Bayes** multiplies class sizes by smoothed shares for nominal
#'   attributes, and by normal densities for numeric ones. It skips missing
#'   values and constant numbers, and replaces a class's zero or undefined
#'   variance by the overall one. A class absent from training is never
#'   predicted, and scores that are all zero tie among the others.
#' * **Nearest neighbours** lets exactly `k` rows vote, or all if there are
#'   fewer. The distance is the number of differing nominal attributes, plus
#'   each numeric difference over that attribute's training range. Rows tied at
#'   the boundary are drawn afresh at each prediction.
#' * **Random tree** splits each impure node on an unused attribute drawn
#'   uniformly. An empty branch votes as its parent does. Each fit draws its own
#'   tree.
#' * **ID3** and the **info-fuzzy network** are the models of [id3()] and
#'   [ifn()].
#'
#' Except in naive Bayes, a missing value is a value of its own. For nearest
#' neighbours, a missing number is at distance 1 from any known one. The levels
#' of a text column are all those in the population, as if it were a factor.
#'
#' @param ties `"random"`, `"first"` or `"last"`: which of the classes that tie
#'   is predicted, as in [max.col()]. A random tie is a fair draw at each
#'   prediction, and the true error averages over it.
#' @param bins Whole number. Numeric attributes are cut beforehand into this
#'   many intervals, at quantiles of the population's rows.
#' @param laplace Number added to each count of a nominal value.
#' @param k Whole number of neighbours.
#' @inheritParams id3
#' @inheritParams ifn
#' @return A list of class `cvmoments_learner`.
#' @examples
#' learner_knn(k = 3)
#'
#' learners <- list(learner_naive_bayes(), learner_knn(), learner_id3())
#' cv_error(Species ~ ., iris, learners, seed = 1)
#' @name learners
NULL

#' @rdname learners
#' @export
learner_majority <- function(ties = "random") {
  built_in_learner("majority", list(ties = ties))
}

#' @rdname learners
#' @export
learner_histogram <- function(bins = 4, ties = "random") {
  built_in_learner("histogram", list(bins = bins, ties = ties))
}

#' @rdname learners
#' @export
learner_naive_bayes <- function(laplace = 0, ties = "random") {
  built_in_learner("naive_bayes", list(laplace = laplace, ties = ties))
}

#' @rdname learners
#' @export
learner_knn <- function(k = 5, ties = "random") {
  built_in_learner("knn", list(k = k, ties = ties))
}

#' @rdname learners
#' @export
learner_random_tree <- function(bins = 4, ties = "random") {
  built_in_learner("random_tree", list(bins = bins, ties = ties))
}

#' @rdname learners
#' @export
learner_id3 <- function(criterion = "gain", max_depth = Inf) {
  built_in_learner("id3", list(criterion = criterion, max_depth = max_depth))
}

#' @rdname learners
#' @export
learner_ifn <- function(alpha = 0.001) {
  built_in_learner("ifn", list(alpha = alpha))
}

#' @param kind String: the name of a row in C's table of learners.
#' @param settings Named list of the constructor's arguments.
#' @param call Environment or call to blame.
#' @noRd
built_in_learner <- function(kind, settings, call = caller_env()) {
  settings <- check_settings(settings, call)
  defaults <- formals(learner_constructor(kind))
  # Neighbours are known by their k, so it is shown even at its default.
  shown <- names(settings) == "k" | unlist(Map(`!=`, settings, defaults))
  arguments <- toString(paste(names(settings), "=", settings)[shown])
  label <- if (any(shown)) sprintf("%s(%s)", kind, arguments) else kind
  new_learner(kind, label, settings)
}

#' @inheritParams built_in_learner
#' @param label String.
#' @noRd
new_learner <- function(kind, label, settings) {
  structure(
    list(
      kind = kind, label = label, settings = settings,
      format_version = format_version
    ),
    class = "cvmoments_learner"
  )
}

#' @inheritParams built_in_learner
#' @return A function, or `NULL` for an unknown kind.
#' @noRd
learner_constructor <- function(kind) {
  get0(paste0("learner_", kind), topenv(), mode = "function", inherits = FALSE)
}

#' @inheritParams built_in_learner
#' @noRd
check_settings <- function(settings, call) {
  check_one <- function(x, arg) {
    switch(arg,
      ties = check_choice(x, c("random", "first", "last"), FALSE, arg, call),
      bins = check_whole(x, 1, max_rows, arg = arg, call = call),
      k = check_whole(x, 1, max_rows, arg = arg, call = call),
      laplace = check_number(x, 0, 1e9, arg = arg, call = call),
      criterion = check_choice(x, c("gain", "normalized"), FALSE, arg, call),
      max_depth = check_whole(x, 0, infinite = TRUE, arg = arg, call = call),
      alpha = check_number(x, 0, 1, open = TRUE, arg = arg, call = call),
      name = check_string(x, arg, call),
      check_function(x, arg, call)
    )
  }
  Map(check_one, settings, names(settings))
}

#' @inheritParams refuse_argument
#' @noRd
check_learner <- function(x, arg = caller_arg(x), call = caller_env()) {
  if (!inherits(x, "cvmoments_learner") || !is.list(x)) {
    refuse_argument(
      x, "a learner, such as learner_knn() or learner_custom() makes", arg, call
    )
  }
  check_format(x$format_version, arg, call)
  constructor <- if (rlang::is_string(x$kind)) learner_constructor(x$kind)
  if (is.null(constructor) || !rlang::is_string(x$label) ||
    !is.list(x$settings) ||
    !identical(names(x$settings), names(formals(constructor)))) {
    raise_altered("the learner's parts do not fit together", call)
  }
  x$settings <- check_settings(x$settings, call)
  x
}

#' @param learner A learner.
#' @noRd
is_written_in_r <- function(learner) {
  learner$kind == "custom"
}

#' Refuse data that a learner cannot use
#'
#' @param learner A learner.
#' @param population A population.
#' @param call Environment or call to blame.
#' @noRd
check_suits <- function(learner, population, call) {
  if (learner$kind %in% c("naive_bayes", "knn")) {
    check_magnitudes(population$dataset, learner$label, call)
  }
}

#' @export
print.cvmoments_learner <- function(x, ...) {
  x <- check_learner(x, "x")
  print_lines(c(
    paste("Learner", x$label),
    if (is_written_in_r(x)) {
      "Written in R."
    } else {
      paste0(
        "Built in, with ", toString(paste(names(x$settings), "=", x$settings)),
        "."
      )
    }
  ))
  invisible(x)
}
