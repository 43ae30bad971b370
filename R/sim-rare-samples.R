# A jackknife sees only the replicates that were drawn. Where a statistic varies
# only through rare samples, few or none of those may have come, and its error
# is then far too small. So a simulation names its sources of variation, each a
# list of:
#   fields  the fields of a record that are watched
#   reach   the furthest that one sample could move them
#   mean    the statistic that is their mean, whose exact value may be known
#   drag    NULL, or the `fields` that a rare sample moves along with them and
#           the likely size of that `jump`
# When the watched fields are constant, or nearly so, the error allows for
# samples that did not come. Otherwise it is left exactly as it was.

# The number of rare samples that an error allows for. With two, the true count
# is more than four standard errors away less than 1% of the time.
unseen_samples <- 2

# From this many rare samples on, those seen are taken to show their size.
enough_events <- 12

# `mean` may be NULL, and `scale` is one setting's.
estimate_source <- function(field, mean, scale) {
  list(fields = field, reach = plausible_reach(scale), mean = mean)
}

# `scale` is NULL for the error rate, whose true value the population bounds.
truth_source <- function(fields, mean, case, scale) {
  population <- case$population
  reach <- if (!is.null(scale) || !has_known_masses(population)) {
    plausible_reach(scale)
  } else if (case$learner$kind == "majority") {
    diff(range(class_shares(population)))
  } else {
    sum(cell_gaps(population))
  }
  list(fields = fields, reach = reach, mean = mean)
}

# How far a change in each cell's prediction can move the true error rate.
cell_gaps <- function(population) {
  row_ranges(point_masses(population))
}

# How far the majority learner's true error rate moves if the second commonest
# class is the commonest among `rows` training rows. It is 0 if that is too
# unlikely to affect a variance.
majority_flip <- function(population, rows) {
  shares <- c(sort(unname(class_shares(population)), decreasing = TRUE), 0)
  both <- shares[[1]] + shares[[2]]
  rivals <- round(rows * both)
  chance <- stats::pbinom(rivals / 2, rivals, shares[[1]] / both)
  if (chance > 1e-6) shares[[1]] - shares[[2]] else 0
}

plausible_reach <- function(scale) {
  reach <- scale_reach(scale %||% error_scale)
  if (is.finite(reach)) reach else scale$unit
}

# The bins in which a field left its usual value, if it did so only rarely, and
# otherwise NULL. `count` is the number of bins that hold nine tenths of the
# field's variation, and `size` is the largest departure.
rare_events <- function(moments, fields, unit) {
  squares <- do.call(pmax, lapply(fields, moments$departures))
  squares[squares < rounding_variance(unit)] <- 0
  largest <- order(squares, decreasing = TRUE)
  count <- sum(c(0, cumsum(squares[largest])) < 0.9 * sum(squares))
  per_bin <- moments$count[[1]] / length(squares)
  mostly_constant <- mean(squares == 0) > max(0.85^per_bin, 0.5)
  if (mostly_constant || count < min(enough_events, length(squares) / 10)) {
    list(
      bins = if (mostly_constant) squares > 0 else largest[seq_len(count)],
      count = count, size = sqrt(max(squares))
    )
  }
}

# What to add in quadrature to each statistic's `error`. `evaluate` turns
# moments into the statistics, each as a vector for the jackknife.
rare_allowance <- function(moments, sources, known, evaluate, error, unit) {
  squares <- numeric(length(error))
  for (source in sources) {
    events <- rare_events(moments, source$fields, unit)
    if (!is.null(events)) {
      effect <- rare_effect(moments, source, events, known, evaluate)
      added <- unseen_samples * effect^2
      # An error is left alone if it would grow by under a quarter or, once
      # there are many events to go by, if it would not double.
      growth <- if (events$count < enough_events) 1.25 else 2
      squares <- squares + added * (added > (growth^2 - 1) * error^2)
    }
  }
  sqrt(squares)
}

# How far one more rare sample could move each statistic.
rare_effect <- function(moments, source, events, known, evaluate) {
  values <- evaluate(moments)
  effect <- function(...) {
    moved <- evaluate(with_extra_replicate(moments, ...))
    change <- mapply(function(a, b) abs(a[[1]] - b[[1]]), moved, values)
    replace(change, !is.finite(change), 0)
  }
  driven <- vapply(values, is_driven_by, NA, events$bins, moments$count)
  if (events$count >= enough_events) {
    return(driven * effect(source$fields, events$size))
  }
  jump <- max(events$size, unseen_jump(moments, source, events, known))
  direct <- pmax(effect(source$fields, jump), effect(source$fields, jump, TRUE))
  dragged <- if (!is.null(source$drag) && jump > source$reach / 100) {
    effect(source$drag$fields, source$drag$jump)
  }
  pmax(driven * direct, dragged %||% 0)
}

# How far a sample of a kind not yet seen might move a field. With no event to
# go by, that is as far as is possible, and it shrinks as events gather.
unseen_jump <- function(moments, source, events, known) {
  larger <- events$size * (2 - events$count / enough_events)
  jump <- min(max(source$reach / (1 + events$count), larger), source$reach)
  if (isTRUE(source$mean %in% names(known))) {
    # The samples not seen can only make up what the simulated mean lacks.
    gap <- abs(known[[source$mean]] - moments$mean(source$fields[[1]])[[1]])
    gap <- max(0, gap - 1e-13 * source$reach)
    jump <- min(jump, sqrt(moments$count[[1]] * gap * source$reach))
  }
  jump
}

# Whether most of a statistic's error comes from some bins, or it has none.
is_driven_by <- function(values, bins, count) {
  squares <- jackknife_deviations(values, count)^2
  rounding <- (1e-11 * values[[1]])^2 + 1e-36
  !isTRUE(sum(squares[bins]) < (sum(squares) - rounding) / 2)
}

# The moments with one more replicate, in which `fields` jump. That changes
# their own moments and, if `across`, instead their covariances with the others.
with_extra_replicate <- function(moments, fields, jump, across = FALSE) {
  share <- 1 / moments$count
  partner <- function(field) {
    # A field that has not varied could have jumped as well.
    spread <- sqrt(max(0, moments$cov(field)[[1]]))
    if (spread > 1e-9 * jump) 2 * spread else jump
  }
  list(
    count = moments$count,
    mean = function(field) {
      moments$mean(field) + share * jump * (field %in% fields && !across)
    },
    cov = function(field, other = field) {
      outside <- setdiff(c(field, other), fields)
      product <- if (!across) {
        jump^2 * (length(outside) == 0)
      } else if (xor(field %in% fields, other %in% fields)) {
        jump * partner(outside)
      } else {
        0
      }
      moments$cov(field, other) + share * product
    }
  )
}
