# A method is one kind of interval with its settings, and the targets that share
# its fits. A target is a quantity that gets an interval: one metric of one
# learner, or a weighted sum over two. See src/designs/interval_method.h.

# Checks a verb's arguments about intervals. `settings` is a list by name, with
# NULL for those not given. A NULL `interval` asks for all that suit a metric.
interval_request <- function(interval, level, settings, stratify, units,
                             call = caller_env()) {
  checks <- list(
    folds = function(x) check_interval_folds(x, units, call),
    repeats = function(x) check_whole(x, 1, 1e6, arg = "repeats", call = call),
    splits = function(x) check_whole(x, 2, 1e6, arg = "splits", call = call),
    halvings = function(x) {
      check_whole(x, 1, 1e6, arg = "halvings", call = call)
    },
    times = function(x) check_whole(x, 5, 1e6, arg = "times", call = call),
    test_fraction = function(x) {
      check_number(x, 0, 1, open = TRUE, arg = "test_fraction", call = call)
    }
  )
  given <- Filter(Negate(is.null), settings)
  known <- c("auto", names(interval_kinds()))
  check_enough_units(units, 2, "parts", call)
  list(
    kinds = if (!is.null(interval)) {
      check_choice(interval, known, several = TRUE, call = call)
    },
    level = check_number(level, 0, 1, open = TRUE, call = call),
    settings = Map(function(x, check) check(x), given, checks[names(given)]),
    stratify = if (!is.null(stratify)) check_flag(stratify, call = call)
  )
}

check_interval_folds <- function(folds, units, call) {
  rows <- if (units$name == "rows") units$count else Inf
  folds <- check_fold_counts(folds, rows, FALSE, call)
  if (is.finite(folds)) {
    check_enough_units(units, folds, "folds", call)
  }
  folds
}

# The methods of each case. `units` has the units of each case's sample.
plan_intervals <- function(request, cases, units, call) {
  plans <- Map(interval_methods, list(request), cases, units, list(call))
  check_fit_count(cases, vapply(plans, count_interval_fits, numeric(1)), call)
  methods <- unlist(plans, recursive = FALSE)
  warn_unused_settings(request, unique(vapply(methods, `[[`, "", "kind")))
  if (isTRUE(request$stratify) && "corrected_t" %in% request$kinds) {
    warn_hidden_spread(cases[[1]]$metrics)
  }
  plans
}

# Each target has the number of its `row` among the case's results, which run
# through the intervals of one metric before those of the next.
interval_methods <- function(request, case, units, call) {
  kinds <- lapply(case$metrics, chosen_intervals, request, case, call)
  metrics <- rep(seq_along(kinds), lengths(kinds))
  methods <- Map(function(kind, metric) {
    interval_method(kind, request, case$metrics[[metric]], case, units, call)
  }, unlist(kinds), metrics)
  lapply(unique(unname(methods)), function(method) {
    rows <- unname(which(vapply(methods, identical, NA, method)))
    targets <- Map(metric_targets, metrics[rows], rows, list(case), method$kind)
    c(method, list(targets = unlist(targets, recursive = FALSE)))
  })
}

chosen_intervals <- function(metric, request, case, call) {
  usual <- default_interval(metric, request$stratify, !is.null(case$reference))
  kinds <- request$kinds %||%
    c(usual, setdiff(suitable_intervals(metric), "bootstrap"))
  kinds <- unique(replace(kinds, kinds == "auto", usual))
  lapply(kinds, check_interval_suits, metric, call)
  kinds
}

interval_method <- function(kind, request, metric, case, units, call) {
  if (metric$needs_every_class && length(case$population$classes) > 2) {
    metric$class_sizes <- case$n * class_shares(case$population)
  }
  sizes <- interval_kinds()[[kind]]$sizes(request$settings, metric, units, call)
  freedom <- min(sizes$freedom, if (units$name == "groups") units$count - 1)
  c(
    list(
      kind = kind, level = request$level, units = units$count,
      stratify = request$stratify %||%
        (metric$ignores_shares && !is.null(case$population$classes)),
      quantiles = t_quantiles(request$level, freedom)
    ),
    sizes
  )
}

# For 1, 2, ... degrees of freedom. Beyond a thousand they hardly differ.
t_quantiles <- function(level, freedom) {
  fewer <- seq_len(min(freedom, 1000) - 1)
  stats::qt((1 - level) / 2, c(fewer, freedom), lower.tail = FALSE)
}

# Which of two learners is nearer an ideal value depends on their difference,
# and on the side of the ideal that their midpoint lies on.
metric_targets <- function(number, row, case, kind) {
  metric <- case$metrics[[number]]
  counted <- counting(metric, case$population)
  target <- function(role, weights, lowest, highest) {
    list(
      role = role, row = row, metric = number - 1L,
      of_learner = weights[[1]], of_reference = weights[[2]],
      lowest = lowest, highest = highest,
      wilson = kind != "wald" && role == "estimate",
      # The binomial margins of mistakes already allow for few events.
      limited_by_events = kind != "wald" && !is.null(case$population$classes) &&
        !counted %in% c("mistakes", "mistakes_by_class"),
      counting = counted, mistake = mistake_size(metric$scale)
    )
  }
  lowest <- metric$scale$lowest
  highest <- metric$scale$highest
  if (is.null(case$reference)) {
    return(list(target("estimate", c(1, 0), lowest, highest)))
  }
  c(
    list(target("difference", c(1, -1), lowest - highest, highest - lowest)),
    if (metric$better == "nearer") {
      list(target("midpoint", c(0.5, 0.5), lowest, highest))
    }
  )
}

# What a metric counts; see src/designs/interval_counts.c.
counting <- function(metric, population) {
  if (is.null(population$classes)) {
    "nothing"
  } else if (metric$is_misclassification) {
    "mistakes"
  } else if (metric$is_mean) {
    "losses"
  } else if (metric$ranks) {
    "pairs"
  } else if (metric$needs_every_class) {
    "mistakes_by_class"
  } else {
    "nothing"
  }
}

# The log loss has no worst value, but a misclassified row loses log(2) or more.
mistake_size <- function(scale) {
  if (is.finite(scale$highest)) scale$highest - scale$lowest else log(2)
}

warn_unused_settings <- function(request, kinds) {
  used <- interval_setting_names(kinds)
  unused <- setdiff(names(request$settings), used)
  if (length(unused) > 0) {
    raise_warning(
      c(
        "{.arg {unused}} {?has/have} no effect on {.val {kinds}}.",
        i = "Use {.arg {used}}, or choose another {.arg interval}."
      ),
      "unused"
    )
  }
}

warn_hidden_spread <- function(metrics) {
  labels <- metric_facts(Filter(strata_hide_spread, metrics), "label")
  if (length(labels) > 0) {
    raise_warning(
      c(
        "On stratified splits, {.val corrected_t} can be too narrow for
         {.val {labels}}.",
        i = "Leave {.arg stratify} out, or use {.val bootstrap}."
      ),
      "stratified"
    )
  }
}
