# One rule for the levels that a training set lacks, shared by all the adapters.
# The built-in linear models follow the same rule in C.

#' Make a model's methods cope with levels that training lacks
#'
#' @param methods List of `fit(x, y, constant, ...)`, which leaves out the
#'   columns named in `constant`; of `classes(model, x)` and `means(model, x)`,
#'   either of which may be `NULL`; and perhaps of `link`, a model's family.
#' @param coded Names of numeric columns that the model reads as categories.
#' @param own_rule Flag: whether the model has a rule of its own for such
#'   levels, in which their order plays no part.
#' @return Methods, as `new_r_kind()` describes them.
#' @noRd
despite_levels <- function(methods, coded = NULL, own_rule = FALSE) {
  predictor <- function(type) {
    if (!is.null(methods[[type]])) {
      function(fitted, x) predict_any_level(methods, type, fitted, x, own_rule)
    }
  }
  list(
    fit = function(x, y, ...) {
      fit <- function(x, constant) methods$fit(x, y, constant, ...)
      fit_any_levels(fit, x, coded)
    },
    classes = predictor("classes"), means = predictor("means")
  )
}

# A model first gets the rows as they are, just as in a user's own loop. Only if
# it fails are the absent levels and the constant columns removed.
fit_any_levels <- function(fit, x, coded) {
  seen <- x[vapply(x, is_nominal, NA) | names(x) %in% coded]
  tryCatch(
    list(model = fit(x, NULL), seen = seen, narrowed = FALSE),
    error = function(error) {
      constant <- names(Filter(is_constant, x))
      narrow <- with_seen_levels(x, seen)
      if (length(constant) == 0 && identical(narrow, x)) {
        stop(error)
      }
      list(model = fit(narrow, constant), seen = seen, narrowed = TRUE)
    }
  )
}

is_nominal <- function(x) {
  is.factor(x) || is.character(x) || is.logical(x)
}

is_constant <- function(column) {
  vctrs::vec_unique_count(column[!is.na(column)]) < 2
}

with_seen_levels <- function(x, seen) {
  for (name in names(Filter(is.factor, seen))) {
    x[[name]] <- factor(x[[name]], levels(droplevels(seen[[name]])))
  }
  x
}

predict_any_level <- function(methods, type, fitted, x, own_rule) {
  predict <- function(x, type) {
    x <- if (fitted$narrowed) with_seen_levels(x, fitted$seen) else x
    methods[[type]](fitted$model, x)
  }
  unseen <- Map(
    function(new, old) !is.na(new) & !new %in% old,
    x[names(fitted$seen)], fitted$seen
  )
  unseen <- Filter(any, unseen)
  if (length(unseen) == 0) {
    return(predict(x, type))
  }
  # A model may also place an ordered level by its position.
  is_placed <- own_rule || all(vapply(x[names(unseen)], is.ordered, NA))
  if (is_placed && !fitted$narrowed) {
    predicted <- tryCatch(predict(x, type), error = function(error) NA)
    if (!anyNA(predicted, recursive = TRUE)) {
      return(predicted)
    }
  }
  alike <- vctrs::vec_group_loc(new_frame(unseen, nrow(x)))
  parts <- lapply(seq_len(nrow(alike)), function(i) {
    rows <- vctrs::vec_slice(x, alike$loc[[i]])
    seen <- fitted$seen[names(unseen)[unlist(alike$key[i, ])]]
    if (length(seen) == 0) {
      return(as.matrix(predict(rows, type)))
    }
    predict_over_levels(predict, methods, type, rows, seen)
  })
  do.call(rbind, parts)[order(unlist(alike$loc)), , drop = FALSE]
}

# Rows that one call may predict while their unseen levels are tried in turn.
max_trial_rows <- 1e4

# Predicts each row with each level in `seen`, and averages by the levels'
# shares of the training rows.
predict_over_levels <- function(predict, methods, type, x, seen) {
  levels <- vctrs::vec_count(seen[stats::complete.cases(seen), , drop = FALSE])
  share <- levels$count / sum(levels$count)
  at_once <- max(1, max_trial_rows %/% length(share))
  chunks <- split(seq_len(nrow(x)), (seq_len(nrow(x)) - 1) %/% at_once)
  averages <- lapply(chunks, function(rows) {
    row <- rep(rows, each = length(share))
    trials <- vctrs::vec_slice(x, row)
    trials[names(seen)] <- vctrs::vec_rep(levels$key, length(rows))
    average <- function(values) rowsum(values * share, row)
    if (is.null(methods$means)) {
      votes <- as.matrix(predict(trials, "classes"))[, 1]
      classes <- rlang::set_names(unique(votes))
      return(most_probable(average(outer(votes, classes, "=="))))
    }
    means <- as.matrix(predict(trials, "means"))
    means <- average_on_link(means, average, methods$link)
    if (type == "classes") most_probable(means) else means
  })
  do.call(rbind, averages)
}

most_probable <- function(chances) {
  classes <- sub("^[.]pred_", "", colnames(chances))
  as.matrix(classes[max.col(chances, "first")])
}

# Without a link, probabilities are averaged as log odds, which is the linear
# predictor of a logistic model. A probability of 0 has no log odds.
average_on_link <- function(means, average, link) {
  last <- ncol(means)
  averaged <- average(means)
  if (!is.null(link)) {
    averaged[, last] <- link$linkinv(average(link$linkfun(means[, last])))
    averaged[, -last] <- 1 - averaged[, last]
  } else if (last > 1) {
    odds <- exp(average(log(means)))
    positive <- which(rowSums(odds == 0 & averaged > 0) == 0)
    averaged[positive, ] <- (odds / rowSums(odds))[positive, ]
  }
  averaged
}
