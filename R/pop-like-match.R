# Sets the blur of R/pop-like-rows.R so that a learner's performance matches
# that on the real rows, and then checks it on other samples.

matching <- list(repeats = 4, steps = 7, samples = 20, close_enough = 0.01)

matched_population <- function(study, size = NULL) {
  size <- made_size(study, size)
  make_rows <- row_maker(
    study$formula, study$data, study$real, study$group, size, study$seed,
    study$call
  )
  real <- estimate_real(
    study, matching_estimator(study, matching$repeats), matched_metrics(study)
  )
  make_population <- function(blur) {
    population <- new_row_population(
      "like", make_rows(blur),
      blur = blur, units = study$units, learner = study$learner$label,
      check = data.frame()
    )
    population$group <- study$group
    population$group_names <- if (!is.null(study$group)) seq_len(size)
    population
  }
  population <- find_blur(make_population, function(population) {
    performance_gap(population, real, study)
  })
  population$label <- sprintf(
    "like(%s, %s)", study$real$response,
    paste(dim(study$real$x), collapse = "x")
  )
  population$check <- check_match(population, real, study)
  population
}

# With 30 times the sample, the set's being finite adds under 2% to a root mse.
made_size <- function(study, size) {
  units <- study$units$count
  rows_each <- length(study$real$y) / units
  columns <- max(1, ncol(study$real$x))
  most <- min(max_rows, max_made_values / columns) %/% rows_each
  if (!is.null(size)) {
    return(check_whole(size, 2 * units, most, call = study$call))
  }
  if (most < 10 * units) {
    raise_error(
      c(
        "A population like {.arg data} would hold more than
         {format_count(max_rows)} rows or {format_count(max_made_values)}
         values.",
        i = "With so many rows, pass them to {.fn pop_data} and study smaller
             samples, or go straight to {.fn cv_interval}."
      ),
      "limit", study$call
    )
  }
  ample <- max(30 * units, min(4000, 1e6 / columns) / rows_each)
  as.integer(min(ample, max(most / 5, 10 * units)))
}

max_made_values <- 1e8

# The error rate cannot see a signal that is too weak to change the commonest
# class, so the Brier score is matched too where there are probabilities.
matched_metrics <- function(study) {
  extra <- if (is.null(study$real$classes)) {
    "squared_error"
  } else if ("probabilities" %in% learner_predicts(study$learner)) {
    "brier"
  }
  extra <- rlang::set_names(setdiff(as.character(extra), names(study$metric)))
  c(study$metric, lapply(extra, new_metric))
}

matching_folds <- function(study) {
  min(10, study$units$count %/% 2)
}

matching_estimator <- function(study, repeats = 1) {
  folds <- matching_folds(study)
  stratify <- !is.null(study$real$classes)
  list("matched folds" = est_cv(folds, repeats, stratify))
}

# Bisects for the blur with no gap. The gap is noisy and may never reach 0, so
# the best population seen is kept.
find_blur <- function(make_population, gap_of) {
  ends <- c(0, 2)
  best <- NULL
  for (step in seq_len(matching$steps)) {
    population <- make_population(mean(ends))
    gap <- gap_of(population)
    if (is.null(best) || abs(gap) < best$gap) {
      best <- list(population = population, gap = abs(gap))
    }
    if (abs(gap) < matching$close_enough) {
      break
    }
    ends[[1 + (gap > 0)]] <- mean(ends)
  }
  best$population
}

# How much worse the learner does in the population than on the real rows, from
# -1 to 1. Cross-validation estimates the true performance of a model fitted to
# the training folds, which takes one fit a sample to find.
performance_gap <- function(population, real, study) {
  metrics <- matched_metrics(study)
  trained <- round(study$units$count * (1 - 1 / matching_folds(study)))
  truth <- without_notes(estimator_moments(
    population, study$learner, trained, est_apparent(),
    metric = metrics, reps = matching$samples, seed = study$seed,
    threads = study$threads
  ))
  gaps <- mapply(
    relative_gap, lapply(metrics, metric_record), truth$mean_truth,
    real$estimate,
    MoreArgs = list(study = study)
  )
  if (all(is.na(gaps))) 0 else mean(gaps, na.rm = TRUE)
}

# Each value is measured from the best possible. No errors on the real rows do
# not mean none in the population, so the aim is at least half an error.
relative_gap <- function(metric, made, real, study) {
  if (metric$better == "nearer") {
    return(NA_real_)
  }
  higher <- metric$better == "higher"
  best <- metric$range[[1 + higher]]
  best <- if (is.finite(best)) best else 0
  if (metric$counts_mistakes) {
    real <- max(real, one_row(study) / 2)
  }
  gap <- (made - real) / (abs(made - best) + abs(real - best) + one_row(study))
  if (higher) -gap else gap
}

one_row <- function(study) {
  if (is.null(study$real$classes)) 0 else 1 / length(study$real$y)
}

check_match <- function(population, real, study) {
  made <- without_notes(estimator_moments(
    population, study$learner, study$units$count, matching_estimator(study),
    metric = matched_metrics(study), reps = matching$samples,
    seed = bitwXor(study$seed, 1L), threads = study$threads
  ))
  close <- abs(made$mean_estimate - real$estimate) <=
    pmax(2 * made$sd_estimate, one_row(study))
  data.frame(
    metric = real$metric, real = real$estimate, population = made$mean_estimate,
    se_population = made$se_mean_estimate, sd = made$sd_estimate,
    matched = close %in% TRUE
  )
}
