# Fits ID3 or the info-fuzzy network with the same C code as their learners. For
# each node, `nodes` holds its `parent`, its `attribute` (the predictor that it
# splits on), its `class`, the branch that leads to it (`level`, `lower`,
# `upper`, `missing`) and a row of class `counts`. Only nodes with training rows
# are stored.
fit_model <- function(kind, settings, formula, data, call) {
  # A training fold may lack all classes but one.
  encoded <- encode_data(formula, data, call, allow_constant = TRUE)
  check_unweighted(encoded$dataset, call)
  encoded <- read_response_as(encoded, "classes", call)
  arguments <- list(
    data = encoded$dataset,
    label = as.integer(encoded$y) - 1L,
    learner = list(kind = kind, settings = settings)
  )
  nodes <- with_c_errors(.Call(ffi_model_fit, arguments), call)
  if (is.null(nodes$counts)) {
    raise_error(
      c(
        "A model holds at most 10^8 class counts, but this one has
         {format_count(length(nodes$parent))} nodes and
         {format_count(nlevels(encoded$y))} classes.",
        i = "Merge the rare classes of {.var {encoded$response}}."
      ),
      "limit", call
    )
  }
  model <- list(
    format_version = format_version,
    settings = settings,
    blueprint = encoded$blueprint,
    nodes = nodes
  )
  class(model) <- c(paste0("cvmoments_", kind), "cvmoments_model")
  model
}

#' Predict from an ID3 tree or an info-fuzzy network
#'
#' Each row follows its branches as far as it can: to a leaf, or to a node with
#' no branch for its value. That node's training rows give the prediction.
#'
#' @param object A model from [id3()] or [ifn()].
#' @param newdata A data frame with the model's predictors, matched by name; see
#'   [input_data].
#' @param type String: `"class"` or `"prob"`.
#' @param ... Must be empty.
#' @return For `"class"`, a factor with the training classes as levels and an
#'   element for each row of `newdata`. For `"prob"`, a matrix with a row for
#'   each of them and a column for each class. It holds the shares of the
#'   classes among the node's training rows. The shares are not smoothed, so a
#'   fully grown tree gives mostly 0 and 1.
#' @examples
#' model <- ifn(Species ~ ., iris)
#' predict(model, iris[c(1, 51, 101), ])
#' predict(model, iris[c(1, 51, 101), ], type = "prob")
#' @export
predict.cvmoments_model <- function(object, newdata, type = "class", ...) {
  call <- current_env()
  check_no_dots(...)
  type <- check_choice(type, c("class", "prob"))
  object <- check_model_outline(object, "object", call)
  if (missing(newdata)) {
    raise_error(
      c(
        "{.arg newdata} must be a data frame of the rows to predict.",
        i = "A model does not keep its training rows."
      ),
      "argument", call
    )
  }
  dataset <- encode_new_data(object$blueprint, newdata, call)
  reached <- reach_nodes(object, dataset, call)
  classes <- object$blueprint$classes
  if (type == "class") {
    return(new_factor(object$nodes$class[reached], classes))
  }
  counts <- object$nodes$counts[reached, , drop = FALSE]
  dimnames(counts) <- list(NULL, classes)
  counts / rowSums(counts)
}

# Find the last node that each row reaches; C checks the nodes on the way.
reach_nodes <- function(model, dataset, call) {
  arguments <- list(
    data = dataset,
    nodes = model$nodes,
    upper_closed = is_upper_closed(model)
  )
  with_c_errors(.Call(ffi_model_reach, arguments), call)
}

# ID3 tests `x <= threshold`, and the info-fuzzy network `x < threshold`.
is_upper_closed <- function(model) {
  inherits(model, "cvmoments_id3")
}

# Checks the parts of a model that are never passed to C.
check_model_outline <- function(model, arg, call) {
  version <- if (is.list(model)) model[["format_version"]]
  model <- up_to_date(model, version, arg, call)
  blueprint <- model[["blueprint"]]
  intact <- is.list(blueprint) && is.list(model[["settings"]]) &&
    is.character(blueprint[["classes"]]) &&
    rlang::is_string(blueprint[["response"]])
  if (!intact) {
    raise_altered("its classes or settings are not valid", call)
  }
  model
}

# Predicting for zero rows makes C check the nodes too.
check_model <- function(model, arg = caller_arg(model), call = caller_env()) {
  model <- check_model_outline(model, arg, call)
  blueprint <- model$blueprint
  check_blueprint(blueprint, call)
  attributes <- lapply(blueprint$columns, function(column) {
    if (column$type %in% nominal_types) {
      code_positions(integer(), length(column$labels))
    } else {
      rank_values(double())
    }
  })
  reach_nodes(model, new_dataset(0L, blueprint$classes, attributes), call)
  model
}
