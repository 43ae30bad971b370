# Prepares a tuned learner's inner estimator and metrics, as the list `tuning`
# that src/ffi/learner.c reads, and checks that est_tuning() can report on it.

#' @rdname wrappers
#' @export
est_tuning <- function(correct = FALSE) {
  settings <- list(correct = check_flag(correct))
  label <- if (correct) "corrected tuning score" else "tuning score"
  new_estimator("tuning", label, settings)
}

tuning_kinds <- c(plain = "tuning", corrected = "corrected_tuning")

tuning_plan <- function(settings, sample, call) {
  kind <- tuning_kinds[[if (isTRUE(settings$correct)) "corrected" else "plain"]]
  list(kind = kind, fits = 1, no_baseline = TRUE)
}

check_inner_estimator <- function(x, arg, call) {
  x <- check_estimator(x, arg, call)
  reason <- estimator_kinds[[x$kind]]$cannot_tune
  if (!is.null(reason)) {
    raise_error(
      c(
        "The {.arg {arg}} {.val {x$label}} cannot choose among candidates.",
        i = reason,
        i = "Use {.fn est_cv}, {.fn est_holdout} or {.fn est_bootstrap}."
      ),
      "argument", call
    )
  }
  x
}

# Gives each tuned learner that has no metric of its own one of the call's.
with_tuning_metric <- function(learner, metrics, call) {
  if (learner$kind == "tuned" && is.null(learner$settings[["metric"]])) {
    learner$settings$metric <- choose_tuning_metric(metrics, learner, call)
  }
  if (is_wrapper(learner)) {
    learner$inner <- lapply(learner$inner, with_tuning_metric, metrics, call)
  }
  learner
}

choose_tuning_metric <- function(metrics, learner, call) {
  metrics <- metrics[!duplicated(lapply(metrics, `[`, c("kind", "settings")))]
  rank <- metric_facts(lapply(metrics, metric_record), "tuning_rank")
  best <- metrics[rank == min(rank)]
  if (length(best) > 1) {
    raise_error(
      c(
        "{.val {learner$label}} could be tuned by
         {.or {.val {vapply(best, `[[`, '', 'label')}}}.",
        i = "Say which with {.code learner_tuned(metric = )}."
      ),
      "argument", call
    )
  }
  best[[1]]
}

# C fits the splits to however many rows each fit has, so the plan is made for
# the largest sample.
bind_tuned <- function(learner, population, call) {
  metric <- learner$settings$metric
  case <- list(population = population, learner = learner)
  sample <- case_sample(list(population = population, n = max_rows))
  plan <- plan_estimators(list(learner$settings$estimator), sample, call)[[1]]
  learner$tuning <- list(
    plan = plan, metrics = list(bind_metric(metric, case, call))
  )
  check_plan_suits(plan, learner$tuning$metrics, call)
  learner
}

connect_tuned <- function(learner, job, log, call) {
  kinds <- vapply(
    job$specification$design$estimators, `[[`, character(1), "kind"
  )
  reported <- if (any(kinds %in% tuning_kinds)) job$specification$metrics
  metrics <- c(learner$tuning$metrics, reported)
  learner$tuning <- c(engine_estimators(list(learner$tuning$plan)), list(
    metrics = connect_metrics(metrics, job, log, call),
    ideal = metrics[[1]]$ideal,
    keeps_predictions = tuning_kinds[["corrected"]] %in% kinds
  ))
  # Only the outermost tuning is reported.
  job$specification$design$estimators <- NULL
  connect_inner(learner, job, log, call)
}

check_reports_tuning <- function(plan, case, call) {
  tuned <- case$learner
  if (tuned$kind != "tuned" && holds_tuning(tuned)) {
    raise_error(
      c(
        "{.fn est_tuning} cannot report on {.val {tuned$label}}: its predictors
         are chosen on the very rows that then score the candidates.",
        i = "Screen inside the tuning, as in
             {.code learner_tuned(lapply(candidates, learner_screened, keep))},
             or use {.fn est_cv}."
      ),
      "argument", call
    )
  }
  if (tuned$kind != "tuned") {
    raise_error(
      c(
        "{.fn est_tuning} needs a tuned learner, and {.val {case$learner$label}}
         is not one.",
        i = "Use {.fn learner_tuned}, or another estimator."
      ),
      "argument", call
    )
  }
  if (plan$kind == tuning_kinds[["plain"]]) {
    check_plan_suits(tuned$tuning$plan, case$metrics, call)
  } else {
    check_kept_predictions(tuned, case$n, call)
  }
}

holds_tuning <- function(learner) {
  learner$kind == "tuned" || any(vapply(learner[["inner"]], holds_tuning, NA))
}

check_kept_predictions <- function(tuned, rows, call) {
  count <- as.double(tuned$tuning$plan$rounds) * rows * length(tuned$inner)
  if (count > max_kept) {
    raise_error(
      c(
        "The corrected tuning score would keep up to {format_count(count)}
         predictions, and the limit is {format_count(max_kept)}.",
        i = "Tune with fewer repeats, resamples or candidates."
      ),
      "limit", call
    )
  }
}
