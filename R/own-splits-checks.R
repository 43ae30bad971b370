# Checks that a user's own splits suit the data, and keep its groups whole.

check_made_for <- function(splits, rows, sample, call) {
  if (is.null(sample$data) && !is.null(sample$groups)) {
    raise_error(
      c(
        "Your own {.arg {splits$arg}} cannot divide simulated samples of
         {sample$groups} groups, whose rows change from sample to sample.",
        i = "Use {.fn est_cv} or {.fn est_holdout}, which keep groups whole.
             {.fn cv_estimate} takes your splits on your own data."
      ),
      "argument", call
    )
  }
  made_for <- nrow(splits$data) %||% length(splits$labels)
  problem <- if (made_for > 0 && made_for != rows) {
    sprintf("They were made for %d rows.", made_for)
  } else if (max(0, unlist(splits$rounds)) > rows) {
    sprintf("They name row %.0f.", max(unlist(splits$rounds)))
  } else if (!is.null(splits$data) && !is.null(sample$data)) {
    rows_differ(splits$data, sample$data)
  }
  if (!is.null(problem)) {
    raise_error(
      c(
        "{.arg {splits$arg}} must be made for each of the {rows} rows of the
         data, in their present order.",
        x = "{problem}"
      ),
      "argument", call
    )
  }
}

# Columns may have been added, recoded, rescaled or imputed since the splits
# were made. Rows have changed if the same ones stand in another order, or if
# most columns have changed.
rows_differ <- function(before, now) {
  is_plain <- function(x) is.atomic(x) && NCOL(x) == 1
  shared <- intersect(
    names(Filter(is_plain, as.list(before))),
    names(Filter(is_plain, as.list(now)))
  )
  before <- as.list(before)[shared]
  now <- as.list(now)[shared]
  unchanged <- as.logical(Map(same_column, before, now))
  if (all(unchanged)) {
    return(NULL)
  }
  as_text <- function(x) vctrs::new_data_frame(lapply(x, as.character))
  row <- vctrs::vec_group_id(vctrs::vec_rbind(as_text(before), as_text(now)))
  earlier <- seq_along(before[[1]])
  if (identical(sort(row[earlier]), sort(row[-earlier]))) {
    "They were made for the same rows in another order."
  } else if (mean(unchanged) < 0.5) {
    paste0(
      "They were made for rows with other values of ",
      name_some(shared[!unchanged]), "."
    )
  }
}

# Numbers must rank alike, and labels must divide the rows alike.
same_column <- function(before, now) {
  known <- !is.na(before) & !is.na(now)
  pattern <- if (is.numeric(before) && is.numeric(now)) {
    function(x) rank(as.double(x), ties.method = "min")
  } else {
    function(x) match(as.character(x), as.character(x))
  }
  identical(pattern(before[known]), pattern(now[known]))
}

# Taking training rows for test rows would fit each model to a sliver of the
# data. Sets that do not overlap cannot be training rows unless there are two,
# and then it makes no difference.
check_holds_test_rows <- function(splits, rows, call) {
  if (!is.null(splits$data) || isTRUE(splits$stated)) {
    return(invisible())
  }
  sets <- lapply(unlist(splits$rounds, recursive = FALSE), `[[`, "test")
  largest <- max(0, lengths(sets))
  are_folds <- length(sets) > 1 && !anyDuplicated(unlist(sets))
  if (largest > rows / 2 && !are_folds) {
    evidence <- sprintf("A set has %d of the %d rows.", largest, rows)
    refuse_training_rows(evidence, splits$arg, call)
  }
}

refuse_training_rows <- function(evidence, arg, call) {
  raise_error(
    c(
      "{.arg {arg}} must list test rows, and these look like training rows.",
      x = "{evidence}",
      i = "For training rows, as caret makes them, use
           {.code est_splits({arg}, rows = \"training\")}.",
      i = "If large sets really are for testing, use {.code rows = \"test\"}."
    ),
    "argument", call
  )
}

check_groups_whole <- function(splitter, group, arg, call) {
  if (is.null(group)) {
    return(invisible())
  }
  divides <- if (splitter$kind == "partition") {
    fold_of <- matrix(splitter$fold_of, length(group))
    any(fold_of != fold_of[match(group, group), ])
  } else {
    straddles <- function(test, training) {
      any(group[test$rows + 1] %in% group[training$rows + 1])
    }
    any(mapply(straddles, splitter$test, splitter$training))
  }
  if (divides) {
    raise_error(
      c(
        "{.arg {arg}} put rows of one {.arg group} on both sides of a split,
         which flatters a model that can recognise the group.",
        i = "Make the splits by group, as {.fn rsample::group_vfold_cv} does, or
             let the package make them.",
        i = "To see the leak, use {.code est_cv(by_group = FALSE)}."
      ),
      "argument", call
    )
  }
}
