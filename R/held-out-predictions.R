# The held-out predictions that tidy(x, "predictions") returns.

# One plan's held-out predictions, as C left them and with what it takes to read
# them. Making columns of them would cost more than the quickest models' fits,
# so that waits until they are asked for.
packed_predictions <- function(held_out, plan, population, sample) {
  splits <- seq_len(sum(plan$round_sizes))
  index <- head_field(held_out, "index")[splits]
  list(
    repetition = head_field(held_out, "round")[splits] + 1L,
    fold = plan$fold_labels %||% (index + 1L),
    tested = head_field(held_out, "tested")[splits],
    rows = held_out$rows, kept = sample$kept, y = population$y
  )
}

# The columns, in order of split.
prediction_columns <- function(packed) {
  field <- function(i) packed$rows[i, seq_len(sum(packed$tested))]
  position <- as.integer(field(1)) + 1L
  classes <- levels(packed$y)
  columns <- list(
    repetition = rep(packed$repetition, packed$tested),
    fold = rep(packed$fold, packed$tested),
    row = packed$kept[position], truth = packed$y[position],
    prediction = field(2)
  )
  if (!is.null(classes)) {
    columns$prediction <- new_factor(columns$prediction + 1, classes)
  }
  probabilities <- seq_len(nrow(packed$rows) - 2)
  columns[paste0("prob_", classes)[probabilities]] <-
    lapply(probabilities + 2, field)
  columns
}

# `detail` has a row for each learner and estimator, with the `metrics` that
# shared its predictions. `packed` is NULL where no rows were held out.
unpack_predictions <- function(detail, x, call) {
  keys <- c("learner", "estimator")
  is_shown <- function(row) {
    any(x$metric[rows_in(x, detail[row, ], keys)] %in% detail$metrics[[row]])
  }
  shown <- vapply(seq_len(nrow(detail)), is_shown, logical(1))
  detail <- take_rows(detail, shown & lengths(detail$packed) > 0)
  detail <- vctrs::vec_unique(detail[c(keys, "packed")])
  if (nrow(detail) == 0 || anyDuplicated(detail[keys])) {
    raise_error(
      c(
        "{.arg x} has no one set of held-out predictions for each estimator.",
        i = "Some estimators hold no rows out. If {.arg x} was bound from
             several runs, take the rows of one."
      ),
      "argument", call
    )
  }
  bind_held_out(lapply(seq_len(nrow(detail)), function(row) {
    columns <- prediction_columns(detail$packed[[row]])
    keyed_frame(detail[row, keys], in_row_order(columns))
  }))
}

# Fold labels may be numbers for one estimator and text for another, and
# results that were bound may have read the response in different ways.
bind_held_out <- function(frames) {
  frames <- Filter(Negate(is.null), frames)
  for (name in c("fold", "truth", "prediction")) {
    has <- vapply(frames, rlang::has_name, logical(1), name)
    columns <- in_one_type(lapply(frames[has], `[[`, name))
    frames[has] <- Map(`[[<-`, frames[has], name, value = columns)
  }
  bind_frames(frames)
}

# Columns of several types become numbers if they all spell numbers, and
# otherwise text.
in_one_type <- function(columns) {
  if (length(unique(lapply(columns, class))) <= 1) {
    return(columns)
  }
  labels <- !vapply(columns, is.numeric, logical(1))
  columns[labels] <- lapply(columns[labels], as.character)
  whole <- all(grepl("^-?[0-9]+$", unique(unlist(columns[labels]))))
  lapply(columns, if (whole) as.double else as.character)
}

in_row_order <- function(columns) {
  lapply(columns, `[`, order(columns$repetition, columns$row))
}
