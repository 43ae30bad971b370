# A user's own splits are held as a list of:
#   labels  a fold label for each row, if that is how they were given
#   rounds  otherwise, a list of repeats, each a list of splits, each a list of
#           its `test` rows, its `training` rows, or both
#   stated  TRUE if the user said which of those a list holds
#   data    the rows that an rsample object was made from
#   arg     the argument's name, for messages
#   rows    from for_kept_rows(): the rows of the data, with those `kept`

# `rows` is "test" or "training" if the user has said what a list holds.
read_own_splits <- function(splits, arg, call, rows = NULL) {
  read <- if (is_row_list(splits)) {
    side <- rows %||% "test"
    sets <- lapply(unname(splits), function(x) rlang::set_names(list(x), side))
    if (side == "test" && any(vapply(splits, anyDuplicated, 1) > 0)) {
      refuse_training_rows("A set has the same row twice.", arg, call)
    }
    list(rounds = list(sets), stated = !is.null(rows))
  } else if (!is.null(rows)) {
    wanted <- "a list of row numbers when `rows` is given"
    refuse_argument(splits, wanted, arg, call)
  } else if (inherits(splits, "rset") && nrow(splits) > 0) {
    list(rounds = rset_rounds(splits), data = splits$splits[[1]]$data)
  } else if (is_label_vector(splits) && length(splits) > 1) {
    list(labels = unname(c(splits)))
  } else {
    wanted <- "a label for each row, a list of test rows, or an rsample rset"
    refuse_argument(splits, wanted, arg, call)
  }
  c(read, arg = arg)
}

is_label_vector <- function(x) {
  typeof(x) %in% c("logical", "integer", "double", "character") && NCOL(x) == 1
}

is_row_list <- function(x) {
  are_rows <- function(rows) {
    is_numbers(rows, several = TRUE) && all(rows == round(rows) & rows >= 1)
  }
  is.list(x) && !is.data.frame(x) && length(x) > 0 &&
    all(vapply(x, are_rows, logical(1)))
}

# Each random split is a repeat of its own. The split that bootstraps() can add
# for the apparent error is no resample, and is left out.
rset_rounds <- function(rset) {
  random <- c("bootstraps", "mc_cv", "group_bootstraps", "group_mc_cv")
  round <- if (inherits(rset, random)) {
    seq_len(nrow(rset))
  } else if ("id2" %in% names(rset)) {
    match(rset$id, rset$id)
  } else {
    integer(nrow(rset))
  }
  resampled <- !vapply(rset$splits, inherits, logical(1), "apparent_split")
  used <- resampled | !any(resampled)
  splits <- lapply(unclass(rset$splits)[used], function(split) {
    test <- split$out_id
    if (anyNA(test)) {
      test <- setdiff(seq_len(nrow(split$data)), split$in_id)
    }
    list(test = test, training = split$in_id)
  })
  unname(split(unname(splits), round[used]))
}

# The same estimator, for simulated samples that have as many rows as were kept
# of the data.
for_kept_rows <- function(estimator, sample) {
  if (!is.null(estimator$settings[["splits"]])) {
    estimator$settings$splits[c("rows", "kept")] <-
      list(nrow(sample$data), sample$kept)
  }
  estimator
}

# The plan, with the `fold_labels` of its splits if they are partitions.
own_splits_plan <- function(splits, sample, call) {
  kept <- sample$kept %||% splits[["kept"]] %||% seq_len(sample$rows)
  rows <- nrow(sample$data) %||% splits[["rows"]] %||% sample$rows
  check_made_for(splits, rows, sample, call)
  check_holds_test_rows(splits, rows, call)
  rounds <- lapply(splits$rounds, lapply, function(split) {
    split$test <- split$test %||% seq_len(rows)[-split$training]
    split
  })
  partitions <- if (length(rounds) == 0) {
    list(splits$labels)
  } else {
    lapply(rounds, partition_labels, rows)
  }
  are_partitions <- all(lengths(partitions) > 0)
  plan <- if (are_partitions) {
    partition_plan(lapply(partitions, `[`, kept), splits$arg, call)
  } else {
    listed_plan(rounds, kept, rows, splits$arg, call)
  }
  check_groups_whole(plan$splitter, sample$group, splits$arg, call)
  sizes <- plan$round_sizes
  plan$splitter[c("stratify", "by_group")] <- FALSE
  plan$splitter$pools_rounds <- !are_partitions
  plan$splitter$round_sizes <- sizes
  c(plan, list(fits = as.double(sum(sizes)), rounds = length(sizes)))
}

# Each row's fold, or NULL unless the splits test every row once and train on
# all the others.
partition_labels <- function(splits, rows) {
  tests <- lapply(splits, `[[`, "test")
  tested <- unlist(tests)
  is_complement <- function(split) {
    both <- c(split$test, split$training)
    is.null(split$training) || (length(both) == rows && !anyDuplicated(both))
  }
  if (length(tested) == rows && !anyDuplicated(tested) &&
    all(vapply(splits, is_complement, logical(1)))) {
    rep(seq_along(tests), lengths(tests))[order(tested)]
  }
}

# A fold that has lost all its rows, for want of a response, is skipped.
partition_plan <- function(partitions, arg, call) {
  labels <- lapply(partitions, function(x) sort(unique(x), method = "radix"))
  fold_of <- unlist(Map(match, partitions, labels))
  if (anyNA(fold_of) || any(lengths(labels) < 2)) {
    raise_error(
      "{.arg {arg}} must put every row in one of two or more folds.",
      "argument", call
    )
  }
  list(
    splitter = list(kind = "partition", fold_of = fold_of - 1L),
    round_sizes = lengths(labels), fold_labels = do.call(c, labels), tested = 1,
    one_row_tests = sum(lengths(labels)) == length(fold_of)
  )
}

listed_plan <- function(rounds, kept, rows, arg, call) {
  position <- match(seq_len(rows), kept) - 1L
  known <- function(x) list(rows = position[x][!is.na(position[x])])
  in_positions <- function(split) {
    training <- split$training %||% seq_len(rows)[-split$test]
    list(test = known(split$test), training = known(training))
  }
  is_usable <- function(split) min(lengths(unlist(split, FALSE))) > 0
  rounds <- lapply(
    rounds, function(x) Filter(is_usable, lapply(x, in_positions))
  )
  rounds <- Filter(length, rounds)
  if (length(rounds) == 0) {
    raise_error(
      "{.arg {arg}} must have a split with both training rows and test rows.",
      "argument", call
    )
  }
  splits <- unlist(rounds, recursive = FALSE)
  tests <- lapply(splits, `[[`, "test")
  sizes <- lengths(lapply(tests, `[[`, "rows"))
  list(
    splitter = list(
      kind = "listed", test = tests, training = lapply(splits, `[[`, "training")
    ),
    round_sizes = lengths(rounds),
    tested = sum(sizes) / length(rounds) / length(kept),
    one_row_tests = all(sizes == 1)
  )
}
