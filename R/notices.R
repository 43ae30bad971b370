# The words for each event that C counts (Notice, in src/core/threads.h). A name
# here is also the last part of its warning's class.
notices <- list(
  separated_fit = c(
    "Learner {.or {.val {learner}}} found the classes separated in {shown}
     {cli::qty(count)}fit{?s}, so the logistic model's coefficients were cut
     short.",
    i = "The predictors told the classes of some training rows apart perfectly,
         and the probabilities from such a fit are too extreme. A penalty
         helps, as in {.code learner_logistic(penalty = NULL)}."
  ),
  floored_probability = c(
    "Learner {.or {.val {learner}}} gave the true class a probability of 0, or
     nearly 0, in {shown} {cli::qty(count)}prediction{?s}.",
    i = "Each was raised to 1e-15 for the log loss, which therefore depends on
         that floor. The Brier score needs none."
  ),
  floored_logit = c(
    "Learner {.or {.val {learner}}} gave probabilities of 0 or 1, or nearly so,
     which have no logits.",
    i = "Each was kept 1e-15 away from 0 and 1 for the calibration, which
         therefore depends on that floor. The Brier score needs none."
  )
)

# C counts for a whole job, so a job that compares two learners names both.
log_notices <- function(counts, learners, log) {
  labels <- unname(vapply(learners, `[[`, character(1), "label"))
  for (kind in names(counts)[counts > 0]) {
    log_problem(log, kind, labels, as.double(counts[[kind]]))
  }
}

warn_of_notice <- function(kind, learner, count) {
  shown <- format(count, big.mark = ",", scientific = FALSE)
  values <- list(learner = learner, count = min(count, 2), shown = shown)
  raise_warning(notices[[kind]], kind, list2env(values, parent = baseenv()))
}
