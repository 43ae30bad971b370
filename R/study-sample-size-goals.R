# What sample_size() aims at, for a case with one metric. A goal is a list of:
#   keys        the columns that name it in the result
#   acceptable  the range in which the curve must end
#   sizes       the smallest and largest sizes to try
#   share       the most of a finite population that a sample may take
#   best        the best value that any model has, if the goal is beyond it
#   plans       the plan of its estimator in a list, or NULL
#   reps        function of a size, which gives the usual number of samples
#   simulate    function of the case at one size, the number of samples and the
#               run. It returns a function of a confidence level, which gives
#               that size's `value`, `lower`, `upper` and `reps`.

# A target for the true value --------------------------------------------------

target_goal <- function(case, target, max_n, call) {
  metric <- case$metrics[[1]]
  acceptable <- acceptable_values(metric, target, call)
  best <- best_possible(metric, case$population)
  beyond <- switch(metric$better,
    lower = target < best - 1e-12,
    higher = target > best + 1e-12,
    nearer = FALSE
  )
  share <- 0.9
  # A goal beyond reach needs only enough of a curve to plot.
  largest <- min(largest_size(case, max_n, share), if (beyond) 640)
  list(
    keys = list(target = target), acceptable = acceptable,
    sizes = c(1, largest), share = share, best = if (beyond) best,
    reps = function(n) min(max(2e6 %/% n, 400), 4000),
    simulate = simulate_mean_truth
  )
}

acceptable_values <- function(metric, target, call) {
  if (metric$better != "nearer") {
    return(if (metric$better == "lower") c(-Inf, target) else c(target, Inf))
  }
  ideal <- metric$ideal
  if (target == ideal) {
    raise_error(
      c(
        "{.arg target} must differ from {ideal}, the ideal {metric$title}.",
        i = "Give the furthest from {ideal} that you would accept, such as
             {ideal - 0.1}."
      ),
      "argument", call
    )
  }
  ideal + c(-1, 1) * abs(target - ideal)
}

# The mean true value. It is NA if many models had no true value, since the mean
# of the rest would say little about this size.
simulate_mean_truth <- function(case, reps, run) {
  request <- with_undefined_share(curve_request("auto", reps), list(case))
  study <- curve_study(case)
  selection <- case_selection(case, study, request, run$call)
  row <- case_moments(case, study, selection, request, run)$table
  usable <- (row[["undefined"]] %||% 0) <= most_undefined
  value <- if (usable) row$mean_ge else NA_real_
  function(level) {
    half_width <- stats::qnorm((1 + level) / 2) * row$se_mean_ge
    list(
      value = value, lower = value - half_width, upper = value + half_width,
      reps = row$reps
    )
  }
}

# A finite population must keep some of its rows to give the true value.
largest_size <- function(case, max_n, share) {
  min(max_n, max(1, floor(share * population_size(case$population))))
}

# A margin for the estimate ----------------------------------------------------

# The share of estimates that must lie within the margin.
margin_share <- 0.95

margin_goal <- function(case, margin, estimator, max_n, call) {
  folds <- estimator$settings$folds %||% Inf
  rows_a_fold <- if (case$metrics[[1]]$is_mean) 1 else 2
  smallest <- rows_a_fold * if (is.finite(folds)) folds else 2
  share <- 0.5
  largest <- largest_size(case, max_n, share)
  # Refuses an estimator that does not suit, before any work is done.
  study <- estimator_study(at_size(case, largest), list(estimator), call)
  list(
    keys = list(margin = margin, estimator = estimator$label),
    acceptable = c(-Inf, margin), sizes = c(min(smallest, largest), largest),
    share = share, plans = study$plans,
    reps = function(n) min(max(1e6 %/% n, 400), 2000),
    simulate = function(case, reps, run) {
      simulate_miss(case, estimator, reps, run)
    }
  )
}

at_size <- function(case, n) {
  replace(case, "n", as.integer(n))
}

# The quantile `margin_share` of the misses. Its limits are order statistics, so
# they hold for any distribution.
simulate_miss <- function(case, estimator, reps, run) {
  misses <- sort(simulated_misses(case, estimator, reps, run))
  function(level) {
    tails <- (1 + c(-1, 1) * level) / 2
    ranks <- stats::qbinom(tails, reps, margin_share) + 0:1
    limits <- c(0, misses, Inf)[ranks + 1]
    list(
      value = misses[[ceiling(margin_share * reps)]],
      lower = limits[[1]], upper = limits[[2]], reps = reps
    )
  }
}

# Each sample's distance between estimate and truth, which is infinite if either
# is undefined. Judging by fresh rows adds a known variance to the truth, and
# the distances are scaled down to take that out.
simulated_misses <- function(case, estimator, reps, run) {
  study <- estimator_study(case, list(estimator), run$call)
  simulation <- study$simulate(1, "rmse")
  job <- new_job(
    with_estimator_code(case, study$plans), simulation$engine_spec, run,
    simulation$fresh_rows
  )
  gather <- function(state, records, first) {
    miss <- defined_values(records, "estimate") - records["truth", , ]
    list(
      misses = c(state$misses, abs(miss)),
      noise = sum(state$noise, records["truth_noise", , ])
    )
  }
  found <- run_job(job, run, NULL, gather, fixed_schedule(reps))
  squares <- sum(found$misses^2, na.rm = TRUE)
  real <- if (squares > 0) sqrt(max(0, 1 - found$noise / squares)) else 1
  replace(real * found$misses, is.na(found$misses), Inf)
}

# The answer in words ----------------------------------------------------------

size_reason <- function(case, goal, answer, curve) {
  units <- sample_units(case_sample(case), by_group = TRUE)$name
  sentences <- if (is.na(answer$n)) {
    why_unmet(case, goal, answer, curve, units)
  } else {
    c(
      sprintf(
        "With %s%s %s, %s.", if (answer$lower < answer$upper) "about " else "",
        format_count(answer$n), units, goal_words(case, goal)
      ),
      size_cautions(case, goal, answer, curve)
    )
  }
  gsub("\\s+", " ", paste(sentences, collapse = " "))
}

goal_words <- function(case, goal) {
  metric <- case$metrics[[1]]
  if (!is.null(goal$keys$margin)) {
    return(sprintf(
      "the %s estimate is within %g of the true %s in %s of samples",
      goal$keys$estimator, goal$keys$margin, metric$title, percent(margin_share)
    ))
  }
  range <- switch(metric$better,
    lower = sprintf("%g or less", goal$acceptable[[2]]),
    higher = sprintf("%g or more", goal$acceptable[[1]]),
    sprintf("between %g and %g", goal$acceptable[[1]], goal$acceptable[[2]])
  )
  sprintf("the true %s is %s on average", metric$title, range)
}

size_cautions <- function(case, goal, answer, curve) {
  baseline <- if (is.null(goal$keys$margin)) true_baselines(case) else NA
  trivial <- baseline >= goal$acceptable[[1]] & baseline <= goal$acceptable[[2]]
  c(
    if (answer$upper == Inf) {
      sprintf(
        "Simulation noise leaves it open whether even %s would do; raise reps.",
        format_count(max(curve$n))
      )
    } else if (answer$upper > 1.5 * answer$lower + 1) {
      "Simulation noise leaves this size rough; raise reps to narrow it."
    },
    if (isTRUE(trivial)) {
      sprintf(
        "Beware that a model with no predictors, which scores %.3g, also meets
         this target.", baseline
      )
    }
  )
}

why_unmet <- function(case, goal, answer, curve, units) {
  title <- case$metrics[[1]]$title
  if (!is.null(goal$best)) {
    return(sprintf(
      "No sample size can reach %g: in this population, no model's %s can be
       better than %.4g.", goal$keys$target, title, goal$best
    ))
  }
  last <- curve[nrow(curve), ]
  found <- if (!is.finite(last$value)) {
    sprintf("too many samples cannot define the %s", title)
  } else if (is.null(goal$keys$margin)) {
    sprintf("the true %s is %.5g on average", title, last$value)
  } else {
    sprintf(
      "%s of estimates are within %.2g", percent(margin_share), last$value
    )
  }
  c(
    sprintf(
      "The goal is not met with up to %s %s, where %s.",
      format_count(last$n), units, found
    ),
    if (answer$lower <= last$n) {
      "Simulation noise leaves it open whether that many would do; raise reps."
    } else if (last$n == largest_size(case, Inf, goal$share)) {
      "The data have too few rows to try more; pop_like() allows any size."
    } else {
      "Raise max_n to search further, unless plot() shows that the curve has
       levelled off."
    }
  )
}
