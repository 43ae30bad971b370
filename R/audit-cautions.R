# What an audit warns of. Each function returns some sentences, or NULL.

few_in_class <- 30
few_groups <- 20

audit_cautions <- function(audit, study, warnings) {
  summary <- audit_summary(audit)
  squish(c(
    character(),
    rare_class_caution(study),
    few_groups_caution(study$units),
    baseline_caution(summary, study$case$metrics),
    dependence_caution(study),
    learner_cautions(warnings, study$learner),
    mismatch_caution(audit$population$check),
    coverage_caution(summary),
    no_width_note(audit$estimate),
    few_errors_note(audit$estimate, row_resampling(audit$estimate)$rows)
  ))
}

squish <- function(text) {
  trimws(gsub("\\s+", " ", text))
}

rare_class_caution <- function(study) {
  counts <- if (is.factor(study$real$y)) tabulate(study$real$y)
  counts[counts == 0] <- NA
  if (any(counts < few_in_class, na.rm = TRUE)) {
    rarest <- which.min(counts)
    sprintf(
      "Few events: only %d %s %s = %s. That makes the figures
       here fragile, and more resampling does not help. %s",
      counts[[rarest]], if (counts[[rarest]] == 1) "row has" else "rows have",
      study$real$response, study$real$classes[[rarest]],
      if (sum(counts > 0, na.rm = TRUE) > 2) {
        "Get more rows, or merge rare classes."
      } else {
        "Only more rows do."
      }
    )
  }
}

few_groups_caution <- function(units) {
  if (units$name == "groups" && units$count < few_groups) {
    sprintf(
      "Few groups: %d show little of how groups differ, however many rows each
       has.", units$count
    )
  }
}

baseline_caution <- function(summary, metrics) {
  better <- vapply(metrics, `[[`, "", "better")
  is_error <- metric_facts(metrics, "is_zero_one")
  beats <- ifelse(
    better == "lower",
    summary$upper < summary$baseline, summary$lower > summary$baseline
  )
  fails <- beats %in% FALSE
  if (!any(fails)) {
    return(NULL)
  }
  titles <- vapply(metrics[fails], `[[`, "", "title")
  ranks_well <- any(metric_facts(metrics, "ranks") & beats %in% TRUE)
  paste(
    sprintf(
      "The %s %s not clearly better than the baseline.",
      and_list(titles), if (length(titles) > 1) "are" else "is"
    ),
    if (ranks_well && any(is_error[fails])) {
      "Yet the AUC shows that the model does rank the rows, so judge it by that.
       If one kind of mistake costs more, use metric_cost() for the error rate."
    } else if (ranks_well) {
      "Yet the AUC shows that the model does rank the rows."
    } else if (all(is_error)) {
      "The error rate can hide a weak signal, which the AUC would show."
    } else {
      ""
    }
  )
}

and_list <- function(words) {
  last <- length(words)
  if (last < 2) words else paste(toString(words[-last]), "and", words[[last]])
}

learner_cautions <- function(warnings, learner) {
  of_class <- function(kind) {
    Find(function(x) inherits(x, paste0("cvmoments_warning_", kind)), warnings)
  }
  own <- of_class("learner")
  text <- if (!is.null(own)) squish(cli::ansi_strip(conditionMessage(own)))
  separated <- !is.null(of_class("separated_fit")) ||
    isTRUE(grepl("numerically 0 or 1", text))
  c(
    if (separated) {
      "Separation: in some training sets the predictors settle the class of some
       rows, whose probabilities are then too extreme. Try a penalty, as in
       learner_logistic(penalty = NULL)."
    } else if (!is.null(own)) {
      sub("^.*?The first:", "The learner gave warnings. The first:", text)
    },
    if (!is.null(of_class("floored_probability"))) {
      "Some true classes got a probability of 0, so the log loss depends on its
       floor of 1e-15. The Brier score needs none."
    },
    if (!is.null(of_class("floored_logit"))) {
      "Some probabilities were 0 or 1, so the calibration depends on their floor
       of 1e-15. The Brier score needs none."
    }
  )
}

mismatch_caution <- function(check) {
  if (!all(check$matched)) {
    paste(
      "The simulated population does not match your data, so take the misses and
       the coverage as a rough guide.", describe_mismatch(check)
    )
  }
}

# Coverage counts as low if it is under 90%, and surely under the level.
coverage_caution <- function(summary) {
  low <- which(
    summary$coverage < pmin(0.9, 0.95 - 2 * summary$se_coverage)
  )
  if (length(low) > 0) {
    sprintf(
      "In the simulation the 95%% interval held the truth only %s of the time.
       Take it to be too narrow.",
      and_list(sprintf(
        "%.0f%% (%s)", 100 * summary$coverage[low], summary$title[low]
      ))
    )
  }
}

# Signs that rows are not independent. Each leaks training rows into the test
# sets, and so makes every estimate too good.

dependence_caution <- function(study) {
  real <- study$real
  repeated_caution(real) %||% if (is.null(study$group)) {
    grouping_caution(study$data, real) %||% twins_caution(real)
  }
}

# The chance that two rows have the same value.
chance_of_tie <- function(x) {
  counts <- as.double(tabulate(vctrs::vec_group_id(x)))
  sum(counts * (counts - 1)) / (sum(counts) * (sum(counts) - 1))
}

# Coarse predictors repeat by chance, so some predictor must be fine, and the
# repeats far more than independent columns would give. Repeats within a group
# stay on one side of a split, and do no harm.
repeated_caution <- function(real) {
  x <- real$x
  if (!is.null(real$dataset$group)) {
    cells <- data.frame(vctrs::vec_group_id(x), real$dataset$group)
    x <- take_rows(x, !vctrs::vec_duplicate_id(cells) < seq_len(nrow(x)))
  }
  chances <- vapply(x, chance_of_tie, numeric(1))
  repeats <- nrow(x) - vctrs::vec_unique_count(x)
  suspect <- repeats >= max(3, 0.03 * nrow(x)) && any(chances < 0.1) &&
    chance_of_tie(x) > 20 * prod(chances)
  if (suspect) {
    sprintf(
      "Repeated rows: %s of %s have the same predictors as an earlier row. If
       they are copies, or one subject measured again, the estimates are too
       good. Remove copies, or name the subject's column in `group`.",
      format_count(repeats), format_count(nrow(real$x))
    )
  }
}

grouping_caution <- function(data, real) {
  columns <- Filter(is_plain_column, .subset(data, seq_along(data)))
  columns <- lapply(columns, `[`, real$rows)
  columns <- columns[as.logical(Map(may_be_subject, columns, names(columns)))]
  measured <- c(list(real$y), real$x)
  names(measured)[[1]] <- real$response
  for (name in setdiff(names(columns), real$response)) {
    others <- utils::head(measured[names(measured) != name], 50)
    known <- !is.na(columns[[name]])
    label <- columns[[name]][known]
    chances <- vapply(others, function(x) chance_so_alike(x[known], label), 1)
    if (min(chances) * length(chances) < 1e-4) {
      return(sprintf(
        "The rows look grouped: those with the same %s (%d values) are alike. If
         new rows will have new values of it, the estimates are too good: pass
         group = %s, and leave it out of the formula.",
        name, vctrs::vec_unique_count(label), encodeString(name, quote = "\"")
      ))
    }
  }
}

is_plain_column <- function(x) {
  is.atomic(x) && is.null(dim(x))
}

# A subject's column has many values that recur. If it holds numbers, only its
# name can tell it from a measurement.
may_be_subject <- function(x, name) {
  x <- x[!is.na(x)]
  values <- vctrs::vec_unique_count(x)
  named_so <- grepl(subject_names, name, perl = TRUE, useBytes = TRUE)
  (named_so || is.factor(x) || is.character(x)) &&
    values >= 10 && values <= 0.9 * length(x)
}

subject_names <- paste0(
  "(?i:(^|[._ ])id$|^id[._ ]|subject|patient|person|cluster|site|cent(re|er)|",
  "hospital|school|family|household|litter|stratum)|[a-z]I[dD]$"
)

# The p-value of a one-way analysis of variance of the ranks of `x`.
chance_so_alike <- function(x, label) {
  ranks <- rank(vctrs::vec_rank(x, ties = "dense"))
  within <- sum((ranks - means_by(ranks, label))^2)
  between <- sum((ranks - mean(ranks))^2) - within
  values <- vctrs::vec_unique_count(label)
  freedom <- c(values - 1, length(x) - values)
  ratio <- (between / freedom[[1]]) / (within / freedom[[2]])
  chance <- stats::pf(ratio, freedom[[1]], freedom[[2]], lower.tail = FALSE)
  if (is.nan(chance)) 1 else chance
}

# In three or more dimensions, chance seldom puts a row's nearest neighbour five
# times as near as its tenth nearest.
twins_caution <- function(real) {
  fine <- Filter(function(x) is.numeric(x) && chance_of_tie(x) < 0.1, real$x)
  rows <- min(nrow(real$x), 1000)
  if (length(fine) < 3 || rows < 40) {
    return(NULL)
  }
  fine <- lapply(utils::head(as.list(fine), 100), utils::head, rows)
  ranks <- vapply(fine, rank, numeric(rows))
  # Closely correlated columns have fewer dimensions than they seem to.
  spread <- stats::cov(ranks)
  if (!isTRUE(sum(diag(spread))^2 / sum(spread^2) >= 2.5)) {
    return(NULL)
  }
  distances <- as.matrix(stats::dist(ranks))
  nearest <- apply(distances, 1, function(x) sort(x)[c(2, 11)])
  share <- mean(nearest[1, ] < nearest[2, ] / 5)
  if (share > 0.5) {
    sprintf(
      "The rows look grouped: %.0f%% have a near twin. If twins come from one
       subject, the estimates are too good. Name the subject's column in
       `group`.", 100 * share
    )
  }
}
