# Finds the moments of a verb's cases: exactly where that is chosen, and
# otherwise by simulation. The verb's work on one case is a study, a list of:
#   keys         data frame with a row for each setting
#   exact_spec   what select_exact() reads, or NULL if nothing is exact
#   scale        the metric's range and unit, once or for each setting, or NULL
#                for those of the error rate
#   simulate     function of the settings (row numbers) and the statistics that
#                are not exact, which returns a simulation
#   fits         function of the same, which returns the fits to one sample, or
#                NULL for one fit a setting
# A simulation is a list of:
#   engine_spec  what C reads
#   formulas     function of moments, a setting and its exact values, which
#                returns every statistic as a vector for the jackknife
#   steps        function of a setting, which returns statistic_steps()
#   variance     the name of the statistic that `precision` is about, or NULL if
#                it is not simulated
#   watches      function of a setting, which returns its watches, as
#                R/sim-rare-samples.R describes them
#   fresh_rows   how many new rows measure each true value; see fresh_rows()
#   control      the known moments of a control variate, or NULL
#   pairs        function that takes from records the estimates and true errors
#                to keep, or NULL for drawn_pairs()
#   scale        that of the study, for the settings simulated

# Check the arguments that say how moments are found.
moment_request <- function(available, statistics, method, reps, precision,
                           keep, call = caller_env()) {
  statistics <- statistics %||% available
  request <- list(
    statistics = intersect(
      available,
      check_choice(statistics, available, several = TRUE, call = call)
    ),
    method = check_choice(method, c("auto", "exact", "simulate"), call = call),
    reps = check_reps(reps, call),
    precision = check_number(precision, 0, 1, open = TRUE, call = call),
    keep = check_flag(keep, call = call)
  )
  if (request$keep && request$method == "exact") {
    raise_error(
      c(
        "{.arg keep} needs replicates, and exact moments have none.",
        i = "Use {.code method = \"auto\"} or {.code method = \"simulate\"}."
      ),
      "argument", call
    )
  }
  request
}

check_reps <- function(reps, call = caller_env()) {
  if (!is.null(reps)) check_whole(reps, 2, 1e9, call = call)
}

# All exact work is selected before any starts, so that a refusal is quick.
# `finish` makes the result from a list of the `table` and its `details`. After
# an interrupt, those cover only the first few cases.
study_moments <- function(cases, studies, request, seed, threads, finish,
                          call = caller_env()) {
  check_exact_metrics(cases, request, call)
  check_kept(studies, request, call)
  run <- new_run(seed, threads, length(cases), call)
  selections <- Map(
    function(case, study) case_selection(case, study, request, call),
    cases, studies
  )
  fits <- Map(count_study_fits, cases, studies, selections, list(request))
  check_fit_count(cases, unlist(fits), call)
  run_case <- function(i, run) {
    case_moments(cases[[i]], studies[[i]], selections[[i]], request, run)
  }
  run_cases(run, length(cases), run_case, function(parts) {
    finish(gather_moments(parts, cases, studies))
  })
}

# Refuse to keep more replicates than memory is likely to hold.
check_kept <- function(studies, request, call) {
  rows <- sum(vapply(studies, function(study) nrow(study$keys), numeric(1)))
  reps <- request$reps %||% replicate_limits(request$precision)$typical
  if (request$keep && rows * reps > max_kept) {
    raise_error(
      c(
        "{.arg keep} can hold {format_count(max_kept)} replicates in all, not
         {format_count(reps)} for each of {rows} setting{?s}.",
        i = "Ask for fewer replicates or settings."
      ),
      "limit", call
    )
  }
}

# A case's selection of exact columns, or NULL if it is only simulated.
case_selection <- function(case, study, request, call) {
  if (request$method != "simulate" && !is.null(study$exact_spec)) {
    # Exact work is weighed against a simulation of at least the typical length,
    # since a shorter one would be imprecise.
    reps <- max(request$reps, replicate_limits(request$precision)$typical)
    select_exact(
      case$population, case$learner, study$exact_spec, request$statistics,
      request$method, call, reps
    )
  }
}

# The fewest fits that a case can need, to simulate what will not be exact.
count_study_fits <- function(case, study, selection, request) {
  exact <- selection$columns %||% vector("list", nrow(study$keys))
  missing <- lapply(exact, setdiff, x = request$statistics)
  open <- which(request$keep | lengths(missing) > 0)
  if (length(open) == 0) {
    return(0)
  }
  fits <- study[["fits"]] %||% function(open, missing) length(open)
  fewest <- replicate_limits(request$precision)$fewest
  reps <- choose_reps(request$reps, case$learner, fewest)
  as.double(reps) * fits(open, unique(unlist(missing)))
}

# Join one case's exact columns with simulated ones.
case_moments <- function(case, study, selection, request, run) {
  wanted <- request$statistics
  known <- if (is.null(selection)) {
    rep(list(numeric()), nrow(study$keys))
  } else {
    run_exact(selection, run$threads, run$call)
  }
  missing <- lapply(known, function(exact) setdiff(wanted, names(exact)))
  open <- which(request$keep | lengths(missing) > 0)
  rows <- lapply(known, function(exact) {
    list(value = exact[wanted], error = numeric(length(wanted)), reps = 0)
  })
  if (length(open) == 0) {
    run$advance(1)
    return(list(table = moment_table(study$keys, rows, wanted)))
  }

  simulation <- study$simulate(open, unique(unlist(missing)))
  simulation$scale <- if (!is.null(study$scale)) scale_at(study$scale, open)
  simulate_case(case, simulation, known[open], request, run, function(outcome) {
    rows[open] <- lapply(seq_along(open), function(i) {
      summarise_setting(outcome$sums, simulation, i, known[[open[[i]]]], wanted)
    })
    keys <- study$keys[open, , drop = FALSE]
    samples <- toString(c(run$seed, case$stream, rows[[open[[1]]]]$reps))
    list(
      table = moment_table(study$keys, rows, wanted),
      replicates = if (request$keep) kept_pairs(keys, outcome$pairs),
      pairing = pairing_detail(keys, rows[open], samples),
      capped = keys[outcome$capped, , drop = FALSE]
    )
  })
}

moment_table <- function(keys, rows, statistics) {
  gather <- function(field, names) {
    values <- do.call(rbind, lapply(rows, function(row) unname(row[[field]])))
    colnames(values) <- names
    values
  }
  data.frame(
    keys,
    gather("value", statistics), gather("error", paste0("se_", statistics)),
    reps = as.integer(gather("reps", "reps"))
  )
}

# A row for each setting, which holds its estimates and true values as vectors.
kept_pairs <- function(keys, pairs) {
  values <- unlist(pairs)
  dim(values) <- c(2, nrow(keys), length(values) / (2 * nrow(keys)))
  settings <- seq_len(nrow(keys))
  keys$estimate <- lapply(settings, function(i) values[1, i, ])
  keys$true_error <- lapply(settings, function(i) values[2, i, ])
  keys
}

gather_moments <- function(parts, cases, studies) {
  all <- bind_parts(parts)
  list(
    table = all$table,
    details = list(
      replicates = all$replicates, capped = all$capped,
      pairing = all$pairing, finite = finite_sizes(cases),
      scale = bind_frames(lapply(studies, scale_detail))
    )
  )
}

scale_detail <- function(study) {
  if (!is.null(study$scale)) {
    data.frame(study$keys, study$scale[names(error_scale)])
  }
}
