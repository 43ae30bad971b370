# Every migration of a saved object is here. Versions 0.1.0 and 0.2.0 both wrote
# format 1. The checks that let an object in call `up_to_date()`, so no other
# file meets an old format.
#
# A method gets the object as it was saved, and returns it as it would be made
# today. Objects inside it, such as a wrapper's learners, have versions of their
# own and are upgraded when they are checked.

#' @export
from_format_1.default <- function(x) {
  x
}

# Populations ------------------------------------------------------------------

# Format 1 knew two kinds of response, and told numbers by their lack of
# classes. The one role was the `group`.
#' @export
from_format_1.cvmoments_population <- function(x) {
  x$response_kind <- if (is.null(x[["classes"]])) "numbers" else "classes"
  x$readings <- x[["readings"]] %||% x$response_kind
  if (is.list(x[["dataset"]])) {
    x$dataset$response_kind <- x$response_kind
    x$roles <- list(group = x[["group"]])
  }
  upgrade_blueprint(x)
}

# Trees and networks -----------------------------------------------------------

#' @export
from_format_1.cvmoments_model <- function(x) {
  upgrade_blueprint(x)
}

# The blueprint of a model, or of a generator, called its expansion `plan`.
upgrade_blueprint <- function(x) {
  if (is.list(x[["blueprint"]])) {
    names(x$blueprint)[names(x$blueprint) == "plan"] <- "expansion"
  }
  x
}

# Learners ---------------------------------------------------------------------

#' @export
from_format_1.cvmoments_learner <- function(x) {
  if (isTRUE(x[["adapted"]])) {
    return(upgrade_adapter(x))
  }
  # A model's argument `offset` was kept apart from its formula.
  offset <- x$settings[["model"]]$by_row$offset
  if (!is.null(offset)) {
    record <- x$settings$model
    record$formula[[3]] <- add_terms(
      list(record$formula[[3]], call("offset", offset))
    )
    record$by_row$offset <- NULL
    x$settings$model <- record
  }
  # A workflow's formula did not hold its own constants.
  formula <- x$settings[["spec"]]$workflow$pre$actions$formula$formula
  if (!is.null(formula)) {
    x$settings$spec$workflow$pre$actions$formula$formula <-
      with_constants(formula)
  }
  x
}

# Version 0.1.0 saved an adapter as a custom learner whose functions enclose the
# model. Only that model is used, and the functions are never called.
upgrade_adapter <- function(learner) {
  model <- environment(learner$settings$fit)$model
  if (inherits(model, "Learner")) {
    new_learner("mlr3", learner$label, list(learner = model))
  } else {
    model$predicts <- "classes"
    new_learner("parsnip", learner$label, list(spec = model))
  }
}

# Estimators -------------------------------------------------------------------

# Repeated holdouts had no `pool`, and were always averaged. A list of rows
# could only hold test rows.
#' @export
from_format_1.cvmoments_estimator <- function(x) {
  if (identical(x$kind, "holdout")) {
    x$settings$pool <- FALSE
  }
  if (identical(x$kind, "splits")) {
    x$settings$splits$stated <- TRUE
  }
  x
}

# Results ----------------------------------------------------------------------

# A result in format 1 had the column `metric` only if the user named one. It
# kept `repeats`, `stratify` and `sampling` in a detail, until it was bound to a
# result that differed in them.
#' @export
from_format_1.cvmoments_result <- function(x) {
  record <- verb_record(x)
  if (!all(record$keys %in% names(x))) {
    return(x)
  }
  table <- plain_frame(x)
  metrics <- format_1_metrics(x)
  table$metric <- x[["metric"]] %||% metrics$metric
  table$metric[is.na(table$metric)] <- metrics$metric[is.na(table$metric)]
  if (inherits(x, "estimator_moments")) {
    table[c("apparent", "repeats")] <- format_1_estimators(x)
  }
  absent <- setdiff(record$last_keys, names(table))
  table[absent] <- format_1_arguments(x)[absent]

  details <- attr(x, "details")
  details[c("arguments", "dealing", "fixed", "squared", "estimators")] <- NULL
  details$cases[c("metric_title", "metric_kind")] <- NULL
  details$replicates <- pack_replicates(details$replicates)
  changed <- c(absent, if (anyNA(x[["metric"]] %||% NA)) "metric")
  details <- lapply(details, function(detail) {
    owners <- match_rows(detail, x, result_keys(x))
    detail[changed] <- vctrs::vec_slice(table[changed], owners)
    detail
  })
  details$metrics <- vctrs::vec_unique(take_rows(metrics, !is.na(metrics$kind)))
  new_result(verb_of(x), table, details)
}

# The label, kind and title of each row's metric. Format 1 did not always record
# the last two, and then read them from the label.
format_1_metrics <- function(x) {
  stated <- function(detail, column) {
    row_detail(x, detail)[[column]] %||% rep(NA_character_, nrow(x))
  }
  or_else <- function(x, y) as.character(ifelse(is.na(x), y, x))
  kind <- stated("cases", "metric_kind")
  of_numbers <- !is.na(stated("squared", "learner"))
  label <- or_else(as.character(x[["metric"]] %||% kind), kind)
  usual <- ifelse(of_numbers, "squared_error", "error")
  label <- or_else(label, replace(usual, has_lost_details(x), NA))
  kind <- or_else(kind, ifelse(label %in% names(format_1_titles), label, NA))
  title <- or_else(stated("cases", "metric_title"), format_1_titles[label])
  list2DF(list(metric = label, kind = kind, title = title))
}

# Binding by dplyr or vctrs dropped the details, and with them the metric.
has_lost_details <- function(x) {
  name <- if (inherits(x, "cv_error")) "folds" else "cases"
  detail <- attr(x, "details")[[name]]
  if (is.null(detail)) {
    return(rep(name == "folds", nrow(x)))
  }
  !rows_in(x, detail, intersect(result_keys(x), names(detail)))
}

format_1_titles <- c(
  error = "error rate", balanced_error = "balanced error",
  brier = "Brier score", log_loss = "log loss", auc = "AUC",
  calibration_slope = "calibration slope",
  calibration_intercept = "calibration intercept",
  squared_error = "squared error", absolute_error = "absolute error",
  r_squared = "R squared", cost = "cost"
)

# Format 1 had the number of an estimator's repeats only in its label.
format_1_estimators <- function(x) {
  labels <- as.character(x$estimator)
  apparent <- row_detail(x, "estimators")$apparent %||% rep(NA, nrow(x))
  repeats <- ifelse(grepl("-fold|holdout|leave-one-out", labels), 1L, NA)
  repeated <- grepl("[0-9] x ", labels)
  repeats[repeated] <- sub("^\\D*(\\d+) x .*|.*", "\\1", labels[repeated])
  list(
    apparent = ifelse(is.na(apparent), labels == "apparent", apparent),
    repeats = as.integer(repeats)
  )
}

# Each row's `repeats`, `stratify` and `sampling`, and NA where it is not known.
format_1_arguments <- function(x) {
  stated <- row_detail(x, "arguments")
  if (!is.null(stated)) {
    return(stated)
  }
  if (inherits(x, "cv_error")) {
    return(release_1_error_arguments(x))
  }
  # Version 0.1.0 listed only the rows whose arguments were not the defaults.
  unlisted <- rep(NA, nrow(x))
  how <- as.character(row_detail(x, "dealing")$how %||% unlisted)
  repeats <- as.integer(gsub("[^0-9]", "", how))
  fixed <- !is.na(row_detail(x, "fixed")$learner %||% unlisted)
  list(
    repeats = replace(repeats, is.na(repeats), 1L),
    stratify = grepl("stratified", how),
    sampling = c("fresh", "fixed")[fixed + 1]
  )
}

# Version 0.1.0 kept no arguments of cv_error(), but its folds show the repeats.
release_1_error_arguments <- function(x) {
  folds <- attr(x, "details")$folds
  repeats <- rep(NA_integer_, nrow(x))
  if (!is.null(folds)) {
    last_first <- take_rows(folds, order(-folds$repetition))
    repeats <- last_first$repetition[match_rows(x, last_first, result_keys(x))]
  }
  list(repeats = repeats, stratify = rep(NA, nrow(x)))
}

# Format 1 had a row for each replicate.
pack_replicates <- function(replicates) {
  if (is.null(replicates)) {
    return(NULL)
  }
  values <- c("estimate", "true_error")
  keys <- setdiff(names(replicates), c("replicate", values))
  settings <- vctrs::vec_group_loc(replicates[keys])
  packed <- settings$key
  packed[values] <- lapply(replicates[values], function(column) {
    vctrs::vec_chop(column, indices = settings$loc)
  })
  packed
}

# Audits -----------------------------------------------------------------------

# An audit recommended an estimator for each metric, but did not report its
# estimate.
#' @export
from_format_1.cv_audit <- function(x) {
  results <- vapply(x, inherits, logical(1), "cvmoments_result")
  x[results] <- lapply(x[results], whole_result)
  metrics <- rlang::set_names(names(x$about$titles))
  x$about$chosen <- vapply(metrics, function(metric) {
    x$recommendation$estimator[match(metric, x$recommendation$metric)]
  }, character(1))
  x$about$source <- "Each estimate is the centre of its interval, and not that
    of the recommended estimator."
  x
}
