# Rows that are not independent leak from the training sets into the test sets,
# and make every estimate too good.
#
# A grouping is a guess at which rows belong together. It is a list of a `label`
# for each row and the `evidence` as a clause. If it is a `column`, it also has
# the `chance` of such evidence, and a score for other `signs` of a subject.

most_groupings <- 3
leak_splits <- 100

# Stops if some grouping moves an estimate by more than its standard error.
# Otherwise returns the likeliest grouping, with the `ratio` by which it would
# widen the intervals, or NULL if there is none.
check_leaks <- function(audited, run) {
  if (length(audited$suspects) == 0) {
    return(NULL)
  }
  run <- share_of_run(run, 1 / (1 + length(audited$suspects)))
  run$note <- ignore
  estimate <- function(label) {
    trial <- leak_trial(audited, label)
    split_intervals(trial$case, trial$methods, run)$table
  }
  by_row <- estimate(NULL)
  metrics <- audited$case$metrics[match(by_row$metric, names(audited$metric))]
  widened <- lapply(audited$suspects, function(grouping) {
    by_group <- withCallingHandlers(
      estimate(grouping$label),
      cvmoments_error_learner = function(error) {
        refuse_leak(
          grouping, "The learner failed when such rows stayed together.",
          audited,
          parent = error
        )
      }
    )
    worse_by <- mapply(shortfall, metrics, by_group$estimate) -
      mapply(shortfall, metrics, by_row$estimate)
    if (any(worse_by > by_group$se_estimate, na.rm = TRUE)) {
      i <- which.max(worse_by / by_group$se_estimate)
      figures <- c(by_row$estimate[[i]], by_group$estimate[[i]])
      refuse_leak(
        grouping, leak_words(metrics[[i]]$title, figures), audited,
        by_row = figures[[1]], by_group = figures[[2]]
      )
    }
    ratios <- by_group$se_estimate / by_row$se_estimate
    c(grouping, ratio = max(0, ratios[is.finite(ratios)]))
  })
  widened[[1]]
}

# A value on a scale on which lower is better.
shortfall <- function(metric, value) {
  switch(metric$better,
    lower = value,
    higher = -value,
    nearer = abs(value - metric$ideal)
  )
}

# The case with its rows grouped by `label`, if there is one, and the methods
# that estimate it. Calibration is too noisy to show a leak that others do not.
leak_trial <- function(audited, label) {
  case <- audited$case
  calibration <- measures_calibration(audited)
  case$metrics <- case$metrics[!calibration | all(calibration)]
  sample <- audited$sample
  if (!is.null(label)) {
    case$population$dataset$group <- as_group_codes(label)
    sample$groups <- max(case$population$dataset$group) + 1
  }
  units <- sample_units(sample, by_group = TRUE)
  methods <- split_methods(case, units, leak_splits, audited$call)
  list(case = case, methods = methods)
}

# Codes from 0. A row with no label is a group of its own.
as_group_codes <- function(label) {
  alone <- is.na(label) * seq_along(label)
  as.vector(vctrs::vec_group_id(list2DF(list(label = label, alone = alone)))) -
    1L
}

count_leak_fits <- function(audited) {
  labels <- lapply(audited$suspects, `[[`, "label")
  trials <- lapply(c(labels, if (length(labels) > 0) list(NULL)), function(x) {
    leak_trial(audited, x)$methods
  })
  count_interval_fits(unlist(trials, recursive = FALSE))
}

leak_words <- function(title, figures) {
  decimals <- max(0, 2 - floor(log10(max(abs(figures)))))
  shown <- sprintf("%.*f", decimals, figures)
  sprintf(
    "The %s is %s if rows are split at random, but %s if they stay together.",
    title, shown[[1]], shown[[2]]
  )
}

refuse_leak <- function(grouping, finding, audited, ...) {
  column <- grouping$column
  argument <- group_argument(column)
  raise_error(
    c(
      "Training rows leak into the test sets.",
      x = "The rows look grouped: {grouping$evidence}.",
      x = "{finding}",
      i = if (is.null(column)) {
        "Remove any copies. If the rows are of one subject, name the subject's
         column, as in {.code {argument}}."
      } else {
        "If new rows will have new values of {.var {column}}, give
         {.code {argument}}."
      },
      i = if (isTRUE(column %in% all.vars(audited$formula))) {
        "Then take it out of the formula, too."
      },
      i = if (vctrs::vec_unique_count(grouping$label) < fewest_units) {
        "An audit needs {fewest_units} groups, but {.fn cv_estimate} takes
         fewer."
      },
      i = "To treat the rows as independent, give {.code group = FALSE}."
    ),
    "leak", audited$call,
    column = column, ...
  )
}

group_argument <- function(column) {
  paste("group =", encodeString(column %||% "<column>", quote = "\""))
}

# Signs of groups --------------------------------------------------------------

suspected_groupings <- function(audited) {
  columns <- kept_columns(audited)
  inputs <- input_columns(audited, columns)
  groupings <- c(
    column_groupings(audited, columns, inputs),
    list(repeated_grouping(inputs) %||% twin_grouping(inputs))
  )
  groupings <- Filter(length, groupings)
  codes <- lapply(groupings, function(x) as_group_codes(x$label))
  # Splits that the user has made by group have no such leak.
  own <- utils::head(audited$estimators[are_own_splits(audited$estimators)], 1)
  plans <- plan_estimators(own, audited$sample, audited$call)
  divided <- vapply(codes, function(group) {
    all(vapply(plans, function(plan) divides_groups(plan$splitter, group), NA))
  }, NA)
  utils::head(groupings[divided & !duplicated(codes)], most_groupings)
}

# The plain columns of the data, at the rows that are used.
kept_columns <- function(audited) {
  is_plain <- function(x) is.atomic(x) && is.null(dim(x))
  columns <- Filter(is_plain, .subset(audited$data, seq_along(audited$data)))
  lapply(columns, `[`, audited$real$rows)
}

# The columns from which the predictors are computed. Terms such as x and x^2
# repeat together, which is no sign of anything.
input_columns <- function(audited, columns) {
  used <- c(names(audited$real$x), names(audited$real$variables))
  new_frame(columns[names(columns) %in% used], audited$sample$rows)
}

# The columns whose rows are alike, with the likeliest subjects first.
column_groupings <- function(audited, columns, inputs) {
  real <- audited$real
  columns <- columns[!names(columns) %in% all.vars(audited$formula[[2]])]
  groupings <- Map(function(label, name) {
    others <- utils::head(c(list(real$y), real$x[names(real$x) != name]), 50)
    named_so <- grepl(subject_names, name, perl = TRUE, useBytes = TRUE)
    if (!may_be_subject(label, name %in% names(inputs), named_so)) {
      return(NULL)
    }
    known <- !is.na(label)
    others <- lapply(others, `[`, known)
    chance <- length(others) *
      min(vapply(others, chance_so_alike, numeric(1), label[known]))
    is_bands <- !named_so && any(vapply(others, is_banded, NA, label[known]))
    if (chance < 1e-4 && !is_bands) {
      evidence <- sprintf(
        "those with the same %s (%s values) are alike", name,
        format_count(vctrs::vec_unique_count(label[known]))
      )
      list(
        label = label, evidence = evidence, column = name, chance = chance,
        signs = 2 * named_so + !is.numeric(label)
      )
    }
  }, columns, names(columns))
  groupings <- Filter(length, unname(groupings))
  field <- function(name) vapply(groupings, `[[`, numeric(1), name)
  groupings[order(-field("signs"), field("chance"))]
}

# A subject's column has values that recur. Unless its name gives it away, it
# takes more to suspect numbers, which may be measurements, and a predictor,
# which is meant to have the same values in new rows.
may_be_subject <- function(x, is_input, named_so) {
  known <- x[!is.na(x)]
  sizes <- tabulate(vctrs::vec_group_id(known))
  values <- length(sizes)
  fewest <- if (named_so) {
    if (is_input) 10 else 5
  } else if (is.factor(x) || is.character(x)) {
    if (is_input) max(30, length(known) / 20) else 10
  } else {
    are_codes <- rlang::is_bare_integerish(known) &&
      max(sizes, 0) <= length(known) / 10
    if (are_codes && !is_input) 20 else Inf
  }
  values >= fewest && values <= 0.9 * length(known) && mean(is.na(x)) < 0.5
}

# Whether a few labels cut a number into bands, as age groups do.
is_banded <- function(x, label) {
  values <- vctrs::vec_unique_count(label)
  is.numeric(x) && values < 30 && vctrs::vec_unique_count(x) > 2 * values &&
    share_between(x, label) > 0.75
}

subject_names <- paste0(
  "(?i:(^|[._ ])id$|^id[._ ]|subj|patient|person|participant|cluster|site|",
  "cent(re|er)|hospital|school|family|household|litter|stratum)|[a-z]I[dD]$"
)

# The share of the variance of the ranks of `x` that lies between labels.
share_between <- function(x, label) {
  ranks <- rank(vctrs::vec_rank(x, ties = "dense"))
  1 - sum((ranks - means_by(ranks, label))^2) / sum((ranks - mean(ranks))^2)
}

# The p-value of a one-way analysis of variance of the ranks of `x`.
chance_so_alike <- function(x, label) {
  values <- vctrs::vec_unique_count(label)
  shapes <- c(values - 1, length(x) - values) / 2
  share <- share_between(x, label)
  chance <- stats::pbeta(share, shapes[[1]], shapes[[2]], lower.tail = FALSE)
  if (is.na(chance)) 1 else chance
}

# The chance that two rows have the same value.
chance_of_tie <- function(x) {
  counts <- as.double(tabulate(vctrs::vec_group_id(x)))
  sum(counts * (counts - 1)) / (sum(counts) * (sum(counts) - 1))
}

# Whether rows repeat far more than independent columns would make them. Coarse
# predictors repeat by chance or by design, so one must be fine.
repeat_unduly <- function(x) {
  chances <- vapply(x, chance_of_tie, numeric(1))
  count_repeats(x) >= max(3, 0.03 * nrow(x)) && any(chances < 0.1) &&
    vctrs::vec_unique_count(x) >= 20 && chance_of_tie(x) > 20 * prod(chances)
}

count_repeats <- function(x) {
  nrow(x) - vctrs::vec_unique_count(x)
}

repeated_grouping <- function(x) {
  # One column cannot repeat unduly, but a measurement seldom repeats at all.
  is_measured <- ncol(x) == 1 && is.double(x[[1]]) &&
    !rlang::is_integerish(x[[1]]) &&
    vctrs::vec_unique_count(x) >= 30 && count_repeats(x) >= nrow(x) / 3
  if (is_measured || repeat_unduly(x)) {
    evidence <- sprintf(
      "%s of %s have the same predictors as an earlier row",
      format_count(count_repeats(x)), format_count(nrow(x))
    )
    list(label = as.vector(vctrs::vec_group_id(x)), evidence = evidence)
  }
}

# Twins are looked for among so many rows, since every pair is compared.
most_twin_rows <- 2000

# A row has a twin if its nearest neighbour is five times as near as its tenth
# nearest. The more dimensions there are, the less often chance does that.
twin_grouping <- function(x) {
  is_fine <- function(x) is.numeric(x) && chance_of_tie(x) < 0.1
  fine <- utils::head(Filter(is_fine, as.list(x)), 100)
  rows <- min(nrow(x), most_twin_rows)
  if (length(fine) < 2 || rows < 40) {
    return(NULL)
  }
  ranks <- vapply(fine, function(x) rank(x[seq_len(rows)]), numeric(rows))
  # Closely correlated columns have fewer dimensions than they seem to.
  spread <- stats::cov(ranks)
  dimensions <- sum(diag(spread))^2 / sum(spread^2)
  distances <- stats::dist(ranks)
  nearest <- apply(as.matrix(distances), 1, function(x) {
    sort(x, partial = c(2, 11))[c(2, 11)]
  })
  share <- mean(nearest[1, ] < nearest[2, ] / 5)
  by_chance <- 1 - (1 - 5^-dimensions)^9
  if (isTRUE(share > (1 + by_chance) / 2)) {
    tree <- stats::hclust(distances, "single")
    label <- stats::cutree(tree, h = stats::median(nearest[2, ]) / 5)
    if (max(label) >= fewest_units) {
      evidence <- sprintf("%.0f%% of them have a near twin", 100 * share)
      list(label = label[seq_len(nrow(x))], evidence = evidence)
    }
  }
}
