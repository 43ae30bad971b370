# Turns the records of replicates into moments, and gives any statistic of those
# moments a standard error by the grouped jackknife.

# Replicates are divided among this many bins, which is enough for a standard
# error to be itself known to about 5%.
jackknife_bins <- 200L

# Add records to running sums; see src/core/reducer.h.
add_to_sums <- function(sums, records, first) {
  shape <- dim(records)
  sums <- sums %||% list(
    names = dimnames(records)[[1]],
    fields = shape[[1]], settings = shape[[2]], bins = jackknife_bins,
    origin = matrix(records[, , 1], shape[[1]]),
    sums = array(0, c(choose(shape[[1]] + 2, 2), jackknife_bins, shape[[2]]))
  )
  arguments <- c(sums, list(records = records, first = first))
  sums$sums <- .Call(ffi_reduce, arguments)
  sums
}

# The means and covariances of one setting's fields. Each is a vector: the value
# from all replicates, and then with each bin left out in turn. A statistic
# computed from such vectors carries its own jackknife, whatever its formula.
# Returns a list of `count`, and the functions `mean(field)`,
# `cov(field, other)` and `departures(field)`.
setting_moments <- function(sums, setting) {
  used <- sums$sums[1, , setting] > 0
  by_bin <- function(i, j) {
    sums$sums[choose(max(i, j) + 1, 2) + min(i, j) + 1, used, setting]
  }
  product <- function(i, j) {
    parts <- by_bin(i, j)
    sum(parts) - c(0, parts)
  }
  count <- product(0, 0)
  list(
    count = count,
    mean = function(field) {
      i <- match(field, sums$names)
      sums$origin[i, setting] + product(0, i) / count
    },
    cov = function(field, other = field) {
      i <- match(field, sums$names)
      j <- match(other, sums$names)
      (product(i, j) - product(0, i) * product(0, j) / count) / (count - 1)
    },
    # Each bin's sum of squares about the field's usual value.
    departures = function(field) {
      i <- match(field, sums$names)
      usual <- stats::median(by_bin(0, i) / by_bin(0, 0))
      shift <- usual * (2 * by_bin(0, i) - usual * by_bin(0, 0))
      squares <- by_bin(i, i) - shift
      squares * (squares > 1e-10 * by_bin(i, i))
    }
  )
}

# The moments over only those replicates in which the fields are defined.
# src/designs/estimators.c records 0 in the others, so these follow from the
# moments over all replicates and the share that is defined.
defined_moments <- function(moments) {
  share <- moments$mean("defined")
  defined <- round(share * moments$count)
  share[defined < 2] <- NA
  list(
    count = defined,
    mean = function(field) moments$mean(field) / share,
    cov = function(field, other = field) {
      zeros <- moments$mean(field) * moments$mean(other) * (1 / share - 1)
      products <- moments$cov(field, other) * (1 - 1 / moments$count) - zeros
      products[which(abs(products) < 1e-12 * abs(zeros))] <- 0
      products * moments$count / (defined - 1)
    }
  )
}

# `values` is a named list of statistics, each as a vector for the jackknife.
jackknife_estimates <- function(values, count, scale) {
  most <- largest_errors(names(values), scale)
  list(
    value = vapply(values, `[[`, numeric(1), 1),
    error = mapply(jackknife_error, values, list(count), most),
    deviations = lapply(values, jackknife_deviations, count)
  )
}

# The jackknife's standard error, for bins of unequal size. With too few
# replicates it is `most`, the largest that the statistic's range allows.
jackknife_error <- function(values, count, most = 1) {
  deviations <- jackknife_deviations(values, count)
  if (all(is.finite(deviations))) min(most, sqrt(sum(deviations^2))) else most
}

# Each bin's contribution to the standard error, which is their root sum of
# squares.
jackknife_deviations <- function(values, count) {
  left_out <- rep_len(values, length(count))[-1]
  kept <- count[-1]
  centre <- sum(kept * left_out) / sum(kept)
  (left_out - centre) * sqrt(kept / (count[[1]] - kept) / length(kept))
}
