# One learner's part of a result of cv_estimate().

# The plans that share a splitter share one run of its splits. `held_out` holds
# those runs' records, with an element for each plan.
case_estimates <- function(case, plans, sample, run) {
  engine <- engine_estimators(plans)$estimators
  sharing <- split(seq_along(plans), vapply(engine, `[[`, 1L, "resampling"))
  splits <- vapply(plans, function(plan) sum(plan$round_sizes), numeric(1))
  weights <- vapply(sharing, function(own) max(splits[own]), numeric(1))
  part_of_run <- function(weight) share_of_run(run, weight / (1 + sum(weights)))

  full_fit <- full_fit_values(case, plans, part_of_run(1))
  held_out <- vector("list", length(plans))
  for (i in seq_along(sharing)) {
    as_part <- function(records) {
      held_out[sharing[[i]]] <- list(records)
      tabulate_estimates(
        case, plans, held_out, full_fit, sample, quiet_run(run)
      )
    }
    job <- splits_job(case, plans[sharing[[i]]], all_predictions(case), run)
    records <- run_splits(job, part_of_run(weights[[i]]), as_part)
    held_out[sharing[[i]]] <- list(records)
  }
  tabulate_estimates(case, plans, held_out, full_fit, sample, run)
}

# Returns NULL if no plan has finished a round.
tabulate_estimates <- function(case, plans, held_out, full_fit, sample, run) {
  splits <- !vapply(plans, function(plan) is.null(plan$splitter), logical(1))
  plans[splits] <- Map(finished_plan, plans[splits], held_out[splits])
  finished <- lengths(plans) > 0
  if (!any(finished)) {
    return(NULL)
  }
  values <- estimate_values(case, plans, held_out, full_fit, run)
  values["estimate", !splits, ] <- full_fit$own
  field <- function(name) as.vector(values[name, finished, ])
  plans <- plans[finished]
  labels <- vapply(plans, `[[`, character(1), "label")
  keys <- data.frame(
    learner = case$learner$label,
    metric = rep(metric_labels(case), each = length(plans)), estimator = labels
  )
  table <- cbind(
    keys,
    estimate = field("estimate"), se_resampling = field("se_resampling"),
    baseline = as.vector(baseline_estimates(case, plans, run))
  )
  if (has_unequal_groups(sample)) {
    by_split <- vapply(plans, `[[`, character(1), "kind") == "held_out"
    table$estimate_by_row <- replace(field("over_rows"), !by_split, NA)
  }
  packed <- Map(function(records, plan) {
    if (!is.null(records)) {
      packed_predictions(records, plan, case$population, sample)
    }
  }, held_out[finished], plans)
  learner <- list(learner = case$learner$label)
  list(
    table = table,
    predictions = keyed_frame(learner, list(
      estimator = labels, packed = packed,
      metrics = rep(list(metric_labels(case)), length(plans))
    )),
    undefined = undefined_detail(keys, field("undefined")),
    cautions = caution_detail(case, plans, held_out[finished], keys),
    scale = metric_scales(case, keys),
    event = event_detail(case, list2DF(learner))
  )
}

# The fields that src/ffi/estimates.c returns.
estimate_fields <- c("estimate", "se_resampling", "undefined", "over_rows")

# An array by field, plan and metric, filled in for the plans that split the
# rows. Plans with the same splits are measured together.
estimate_values <- function(case, plans, held_out, full_fit, run) {
  values <- array(
    NA_real_, c(length(estimate_fields), length(plans), length(case$metrics)),
    list(estimate_fields, NULL, NULL)
  )
  used <- lapply(plans, `[`, c("splitter", "rounds"))
  for (own in Filter(function(x) !is.null(x$splitter), unique(used))) {
    alike <- which(vapply(used, identical, logical(1), own))
    job <- splits_job(case, plans[alike], all_predictions(case), run)
    values[, alike, ] <- combine_splits(
      job, held_out[[alike[[1]]]], full_fit, run
    )
  }
  replace(values, is.nan(values), NA)
}

# What the fit to all the rows gives: the estimates of the plans that need
# nothing more, as `own`, and the two values that the bootstraps start from.
full_fit_values <- function(case, plans, run) {
  kinds <- vapply(plans, `[[`, character(1), "kind")
  own <- Filter(function(plan) is.null(plan$splitter), plans)
  wanted <- c(
    apparent = any(kinds %in% c(".632", ".632+", "optimism")),
    no_information = any(kinds == ".632+")
  )
  helpers <- lapply(names(which(wanted)), function(kind) list(kind = kind))
  values <- whole_data_estimates(case, c(own, helpers), run)
  found <- lapply(wanted, function(x) rep(NA_real_, length(case$metrics)))
  found[wanted] <- asplit(values, 1)[length(own) + seq_along(helpers)]
  c(found, list(own = values[seq_along(own), ]))
}

# Runs the plans in one go, on one thread. Returns a matrix by plan and metric.
whole_data_estimates <- function(case, plans, run) {
  if (length(plans) == 0) {
    run$advance(1)
    return(matrix(NA_real_, 0, length(case$metrics)))
  }
  design <- c(list(kind = "estimates"), engine_estimators(plans))
  job <- new_job(with_estimator_code(case, plans), design, run = run, fresh = 0)
  take <- function(state, records, first) defined_values(records, "estimate")
  matrix(run_job(job, run, NULL, take, fixed_schedule(1)), length(plans))
}

defined_values <- function(records, field) {
  replace(records[field, , ], records["defined", , ] == 0, NA)
}

combine_splits <- function(job, held_out, full_fit, run) {
  log <- new.env(parent = emptyenv())
  arguments <- c(
    list(job = connected_specification(job, log, run$call)),
    held_out, full_fit[c("apparent", "no_information")]
  )
  values <- with_c_errors(.Call(ffi_estimates, arguments), run$call)
  log_notices(attr(values, "notices"), job$learners, log)
  run$note(log$problems)
  values
}

# A user's metric need not cope with constant predictions, so its failure there
# only leaves the baseline unknown.
baseline_estimates <- function(case, plans, run) {
  case$learner <- baseline_learner(case$population)
  run <- quiet_run(run)
  usable <- !vapply(plans, function(plan) isTRUE(plan$no_baseline), logical(1))
  values <- matrix(NA_real_, length(plans), length(case$metrics))
  estimate <- function(metrics) {
    case$metrics <- case$metrics[metrics]
    suppressWarnings(whole_data_estimates(case, plans[usable], run))
  }
  in_r <- vapply(case$metrics, function(x) !is.null(x$measure), logical(1))
  if (!all(in_r)) {
    values[usable, !in_r] <- estimate(!in_r)
  }
  for (metric in which(in_r)) {
    values[usable, metric] <-
      tryCatch(estimate(metric), cvmoments_error_metric = function(error) NA)
  }
  values
}

baseline_learner <- function(population) {
  if (is.null(population$classes)) {
    new_learner("sample_mean", "sample mean", list())
  } else {
    learner_majority()
  }
}
