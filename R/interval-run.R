# Intervals on one data set, for cv_interval() and cv_compare().

# What ffi_interval() returns.
interval_fields <- c(
  "estimate", "lower", "upper", "se", "noise_lower", "noise_upper", "undefined"
)

# `call` is the frame of the verb, from which the arguments that both verbs take
# are read.
run_intervals <- function(verb, cases, sample, call) {
  given <- rlang::env_get_list(
    call, c("interval", "level", "metric", "stratify", "seed", "threads")
  )
  settings <- rlang::env_get_list(call, interval_setting_names())
  cases <- mark_named_metrics(cases, given$metric)
  units <- sample_units(sample, by_group = TRUE)
  request <- interval_request(
    given$interval %||% "auto", given$level, settings, given$stratify, units,
    call
  )
  plans <- plan_intervals(request, cases, list(units), call)
  run <- new_run(given$seed, given$threads, sum(lengths(plans)), call)
  run_case <- function(i, run) {
    found <- lapply(plans[[i]], run_method, cases[[i]], run)
    interval_part(bind_frames(found), cases[[i]])
  }
  result <- run_cases(run, length(cases), run_case, function(parts) {
    result_of_parts(verb, parts, cases)
  })
  warn_missing_intervals(result)
  warn_no_width(result)
  result
}

# A row for each target.
run_method <- function(method, case, run) {
  job <- new_job(case, list(kind = "interval", method = method), run, fresh = 0)
  records <- collect_records(job, run, method$rounds)
  target_of <- sort(rep_len(seq_along(method$targets), nrow(records)))
  events <- count_events(case$population)
  bind_frames(lapply(seq_along(method$targets), function(number) {
    target <- method$targets[[number]]
    metric <- case$metrics[[target$metric + 1]]
    values <- .Call(ffi_interval, list(
      method = method, target = number - 1L, events = events,
      tallies = records[target_of == number, ]
    ))
    values[is.nan(values)] <- NA
    data.frame(
      target[c("role", "row")],
      interval = method$kind, metric = metric$label, better = metric$better,
      as.list(rlang::set_names(values, interval_fields)),
      level = method$level, remedy = steadier_settings(method)
    )
  }))
}

# The rows outside the commonest class, or all the rows of a numeric response.
count_events <- function(population) {
  rows <- length(population$y)
  if (is.null(population$classes)) rows else rows - max(table(population$y))
}

# Ten times the rounds leave a third of the noise.
steadier_settings <- function(method) {
  raised <- 10 * interval_kinds()[[method$kind]]$steadied_by(method)
  paste(sprintf("%s = %.0f", names(raised), raised), collapse = " and ")
}

interval_part <- function(found, case) {
  midpoints <- found[found$role == "midpoint", ]
  found <- found[found$role != "midpoint", ]
  found <- take_rows(found, order(found$row))
  learners <- case[intersect(c("learner", "reference"), names(case))]
  keys <- data.frame(
    lapply(learners, `[[`, "label"), found[c("interval", "metric")]
  )
  values <- found[c("estimate", "lower", "upper", "se", "level")]
  names(values)[c(1, 4)] <- paste0(c("", "se_"), found$role[[1]])
  noted <- c("lower", "upper", "noise_lower", "noise_upper", "undefined")
  tables <- list(
    table = cbind(keys, values),
    resampling = cbind(
      keys, found[c(noted, "remedy", "better")],
      midpoint_sides(midpoints[match(found$row, midpoints$row), ], case),
      rows = case$n,
      events = if (is.null(case$population$classes)) {
        NA_integer_
      } else {
        count_events(case$population)
      }
    ),
    scale = metric_scales(case, keys)
  )
  lapply(tables, with_metric_key, case)
}

# `side` is 1 if two learners' midpoint is clearly above the metric's ideal, -1
# if clearly below, and otherwise 0.
midpoint_sides <- function(midpoints, case) {
  ideals <- metric_facts(case$metrics, "ideal")
  ideal <- ideals[match(midpoints$metric, metric_labels(case))]
  lower <- midpoints$lower - ideal
  upper <- midpoints$upper - ideal
  data.frame(
    side = interval_sign(lower, upper),
    side_could_change = sign_could_change(
      lower, upper, midpoints$noise_lower, midpoints$noise_upper
    )
  )
}

warn_missing_intervals <- function(result) {
  missing <- plain_frame(result)[is.na(result$lower), ]
  if (nrow(missing) > 0) {
    raise_warning(
      c(
        "{.val {missing$learner[[1]]}} has no {.val {missing$interval[[1]]}}
         interval, because too few test sets could define
         {.val {missing$metric[1] %||% 'the metric'}}.",
        i = "A larger {.arg test_fraction} may help. See
             {.topic [the metrics](cvmoments::metrics)} for what each needs."
      ),
      "undefined"
    )
  }
}

# On easy problems the error rate's interval often has no width, so that gets
# only a note in the print-out. Other metrics get a warning too.
warn_no_width <- function(result) {
  kinds <- case_fact(result, "metric_kind")
  flat <- which(result$lower == result$upper & kinds != "error")
  if (inherits(result, "cv_interval") && length(flat) > 0) {
    raise_warning(
      c(
        "The interval for the {metric_titles(result)[[flat[[1]]]]} of
         {.val {result$learner[[flat[[1]]]]}} has no width, because every test
         set gave the same value.",
        i = "That is not certainty. It happens when events or mistakes are too
             few to measure, or when the model ignores its predictors."
      ),
      "no_width"
    )
  }
}
