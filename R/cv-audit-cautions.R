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
