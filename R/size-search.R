# Finds where a noisy curve enters a range of acceptable values, and stays.
#
# A curve is a data frame with a row for each size tried, in order: `n`, the
# `value`, its 95% limits `lower` and `upper`, and `reps`. An answer's own
# limits are the sizes at which those limits cross. They miss the true size only
# if the curve's limits miss the true value there, so they need no model of the
# curve.

# The search starts here, because smaller samples can stop a user's learner.
first_size <- 20

# A small sample can meet a goal by the luck of a coarse scale, such as an error
# rate in tenths. Below this size, twice as many rows must meet the goal too.
trusted_size <- 200

# Between sizes in this ratio, a straight line is within 0.1% of a power law.
finest_ratio <- 1.1

most_sizes <- 40

starting_size <- function(sizes) {
  min(max(first_size, sizes[[1]]), sizes[[2]])
}

# `measure` is a function of a size that returns its row of the curve. `sizes`
# and `acceptable` are ranges.
search_sizes <- function(measure, sizes, acceptable) {
  curve <- measure(starting_size(sizes))
  while (nrow(curve) < most_sizes) {
    n <- next_size(curve, sizes, acceptable)
    if (is.na(n)) {
      break
    }
    curve <- rbind(curve, measure(n))
    curve <- take_rows(curve, order(curve$n))
  }
  curve
}

# How far each value lies outside the acceptable range: at least, by its
# estimate, and at most. Values inside the range give 0 or less.
shortfalls <- function(curve, acceptable) {
  outside <- function(low, high) {
    beyond <- pmax(acceptable[[1]] - low, high - acceptable[[2]], na.rm = TRUE)
    replace(beyond, is.na(beyond), Inf)
  }
  list(
    least = outside(curve$upper, curve$lower),
    estimate = outside(curve$value, curve$value),
    most = outside(curve$lower, curve$upper)
  )
}

# For each kind of shortfall, the last row that falls short, or 0.
last_short_rows <- function(short) {
  vapply(short, function(x) max(0L, which(x > 0)), integer(1))
}

# Doubles until the goal is surely met, halves until it is surely not, and then
# narrows the gaps in which the curve and its limits cross. NA ends the search.
next_size <- function(curve, sizes, acceptable) {
  n <- curve$n
  last <- length(n)
  rows <- last_short_rows(shortfalls(curve, acceptable))
  met_twice <- rows[["most"]] < last - 1 && n[[last]] >= 2 * first_size
  met <- met_twice || (rows[["most"]] < last && n[[last]] >= trusted_size)
  if (!met && n[[last]] < sizes[[2]]) {
    return(min(2 * n[[last]], sizes[[2]]))
  }
  if (rows[["least"]] == 0 && n[[1]] > sizes[[1]]) {
    return(max(n[[1]] %/% 2, sizes[[1]]))
  }
  rows <- rows[rows > 0 & rows < last]
  exact <- curve$reps[rows] + curve$reps[rows + 1] == 0
  wide <- exact | n[rows + 1] > finest_ratio * n[rows]
  row <- rows[wide & n[rows + 1] > n[rows] + 1][1]
  unname(pmax(round(sqrt(n[row] * n[row + 1])), n[row] + 1))
}

# The answer `n` with its limits. Where the last size falls short, `n` is NA.
crossing_sizes <- function(curve, acceptable) {
  short <- shortfalls(curve, acceptable)
  found <- mapply(crossing_size, short, last_short_rows(short), list(curve$n))
  list(
    n = if (is.finite(found[["estimate"]])) found[["estimate"]] else NA_real_,
    lower = min(found[["least"]], max(curve$n) + 1), upper = found[["most"]]
  )
}

crossing_size <- function(short, row, n) {
  if (row == 0 || row == length(n)) {
    return(if (row == 0) n[[1]] else Inf)
  }
  share <- short[[row]] / (short[[row]] - short[[row + 1]])
  share <- if (is.finite(share)) share else 1
  between <- n[[row]] * (n[[row + 1]] / n[[row]])^share
  min(max(ceiling(between), n[[row]] + 1), n[[row + 1]])
}
