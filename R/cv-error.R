#' Cross-validate one data set
#'
#' Gives the cross-validation error: the mean, over folds and repeats, of the
#' share of each fold that is misclassified, or of its mean squared error if the
#' response is numeric. One run says nothing of its own uncertainty; for that,
#' use [cv_interval()]. For other metrics and estimators, use [cv_estimate()].
#'
#' @inheritParams populations
#' @inheritParams cv_moments
#' @param learner A learner, or a list of them, which then share their folds;
#'   see [learners] and [learner_custom()].
#' @param folds A whole number of folds, or `Inf` for leave-one-out. For your
#'   own folds, a vector with one label for each row of `data`, or an rsample
#'   `vfold_cv` of `data`.
#' @param repeats Whole number of times that the rows are divided into folds,
#'   each time at random.
#' @param stratify Flag: whether each class, or each quartile of a numeric
#'   response, is spread evenly over the folds.
#' @param group `NULL`, or a string: the column of `data` that says which rows
#'   belong together, such as a patient's identifier. A group is never split,
#'   and the column is not a predictor.
#' @return A data frame of class `cv_error` (see [results]), with `learner`,
#'   `folds` and `error`. If groups differ in size, `error_by_row` is the mean
#'   over rows, where `error` is the mean over folds. `tidy(x, "folds")` gives
#'   each fold's error, and `tidy(x, "predictions")` each row's held-out
#'   prediction.
#' @examples
#' errors <- cv_error(Species ~ ., iris, learner_knn(), repeats = 3, seed = 1)
#' errors
#' head(tidy(errors, "predictions"))
#' @export
cv_error <- function(formula, data, learner, folds = 10, ..., repeats = 1,
                     stratify = FALSE, group = NULL, seed = NULL,
                     threads = NULL) {
  check_no_dots(...)
  encoded <- encode_data(formula, data, group = group)
  cases <- data_cases(encoded, learner)
  repeats <- check_whole(repeats, 1, max(1, max_rows %/% nrow(encoded$x)))
  stratify <- check_flag(stratify)
  sample <- data_sample(encoded, data)
  plan <- if (is.list(folds) || length(folds) > 1) {
    check_suits_own_folds(repeats, stratify)
    own_folds_plan(folds, sample, current_env())
  } else {
    # cv_plan() refuses more folds than groups, and names both counts.
    most <- if (is.null(group)) sample$rows else Inf
    folds <- check_fold_counts(folds, most, several = FALSE)
    cv_plan(est_cv(folds, repeats, stratify)$settings, sample, current_env())
  }
  warn_small_strata(list(plan), cases[[1]]$population)

  run <- new_run(seed, threads, length(cases))
  run_case <- function(i, run) {
    case <- cases[[i]]
    job <- splits_job(case, list(plan), case$metrics[[1]]$reads, run)
    # All the learners in a result have the same repeats, so only the first can
    # be cut short.
    as_part <- function(held_out) {
      finished <- if (i == 1) finished_plan(c(plan, label = ""), held_out)
      if (!is.null(finished)) fold_errors(held_out, finished, case, sample)
    }
    fold_errors(run_splits(job, run, as_part), plan, case, sample)
  }
  run_cases(run, length(cases), run_case, function(parts) {
    all <- bind_parts(lapply(parts, `[[<-`, "predictions", NULL))
    repeats <- max(parts[[1]]$folds$repetition)
    new_result("cv_error", all$table, list(
      folds = all$folds,
      predictions = bind_held_out(lapply(parts, `[[`, "predictions")),
      scale = all$scale, squared = all$squared,
      arguments = data.frame(repeats, stratify)
    ))
  })
}

#' @evalNamespace vctrs_methods("cv_error")
cv_error_verb <- function() {
  new_verb(
    "Cross-validation error",
    keys = c("learner", "folds"), statistics = c("error", "error_by_row"),
    heading = character(),
    arguments = list(repeats = 1L, stratify = FALSE),
    kept = c("folds", "predictions"),
    notes = function(x) {
      c(
        if (!is.null(result_detail(x, "squared"))) {
          "Where the response is read as numbers, the error is the mean squared
           error."
        },
        "cv_interval() says how far such a figure can be trusted."
      )
    }
  )
}

check_suits_own_folds <- function(repeats, stratify, call = caller_env()) {
  if (repeats > 1 || stratify) {
    raise_error(
      c(
        "{.arg repeats} and {.arg stratify} cannot change your own
         {.arg folds}.",
        i = "Leave them out, or give a number of folds."
      ),
      "argument", call
    )
  }
}

own_folds_plan <- function(folds, sample, call) {
  if (!inherits(folds, "rset") &&
    !(is_label_vector(folds) && length(folds) == nrow(sample$data))) {
    wanted <- sprintf(
      "one number, a label for each of the %d rows, or a vfold_cv",
      nrow(sample$data)
    )
    refuse_argument(folds, wanted, "folds", call)
  }
  splits <- read_own_splits(folds, "folds", call)
  plan <- own_splits_plan("held_out", splits, sample, call)
  if (plan$splitter$kind != "partition") {
    raise_error(
      c(
        "{.arg folds} must test each of the {nrow(sample$data)} rows of
         {.arg data} once a repeat, as {.fn rsample::vfold_cv} does.",
        i = "{.fn cv_estimate} with {.fn est_splits} takes any other splits."
      ),
      "argument", call
    )
  }
  plan
}

# One learner's held-out predictions, fold errors and mean error.
fold_errors <- function(held_out, plan, case, sample) {
  packed <- packed_predictions(held_out, plan, case$population, sample)
  by_split <- prediction_columns(packed)
  losses <- if (is.double(packed$y)) {
    (by_split$truth - by_split$prediction)^2
  } else {
    as.double(by_split$truth != by_split$prediction)
  }
  sizes <- packed$tested
  errors <- as.vector(rowsum(losses, rep(seq_along(sizes), sizes))) / sizes
  keys <- list(learner = case$learner$label, folds = max(plan$round_sizes))
  table <- keyed_frame(keys, list(error = mean(errors)))
  if (has_unequal_groups(sample)) {
    table$error_by_row <- mean(losses)
  }
  list(
    table = table,
    folds = keyed_frame(keys, list(
      repetition = packed$repetition, fold = packed$fold, n_test = sizes,
      error = errors
    )),
    predictions = keyed_frame(keys, in_row_order(by_split)),
    scale = keyed_frame(keys, case$metrics[[1]]$scale),
    squared = if (is.double(packed$y)) list2DF(keys)
  )
}
