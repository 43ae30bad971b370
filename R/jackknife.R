# Enough that a standard error is itself known to about 5%.
jackknife_bins <- 200L

#' Add records to running sums; see src/core/reducer.h
#'
#' @param tally List that this function returned, or `NULL` to start.
#' @param records Array by field, setting and replicate.
#' @param first Whole number of the first replicate, counted from 0.
#' @noRd
add_to_tally <- function(tally, records, first) {
  shape <- dim(records)
  tally <- tally %||% list(
    names = dimnames(records)[[1]],
    fields = shape[[1]], settings = shape[[2]], bins = jackknife_bins,
    origin = matrix(records[, , 1], shape[[1]]),
    sums = array(0, c(choose(shape[[1]] + 2, 2), jackknife_bins, shape[[2]]))
  )
  arguments <- c(tally, list(records = records, first = first))
  tally$sums <- .Call(ffi_reduce, arguments)
  tally
}

#' The means and covariances of one setting's fields
#'
#' Each is a vector: the value from all replicates, and then with each bin left
#' out in turn. A statistic computed from such vectors carries its own
#' jackknife, whatever its formula.
#'
#' @param tally List from `add_to_tally()`.
#' @param setting Whole number.
#' @return A list of `count`, and the functions `mean(field)` and
#'   `cov(field, other)`.
#' @noRd
tally_moments <- function(tally, setting) {
  used <- tally$sums[1, , setting] > 0
  product <- function(i, j) {
    position <- choose(max(i, j) + 1, 2) + min(i, j) + 1
    by_bin <- tally$sums[position, used, setting]
    sum(by_bin) - c(0, by_bin)
  }
  count <- product(0, 0)
  list(
    count = count,
    mean = function(field) {
      i <- match(field, tally$names)
      tally$origin[i, setting] + product(0, i) / count
    },
    cov = function(field, other = field) {
      i <- match(field, tally$names)
      j <- match(other, tally$names)
      (product(i, j) - product(0, i) * product(0, j) / count) / (count - 1)
    }
  )
}

#' Moments corrected by a control whose own mean and variance are known
#'
#' Each field is regressed on the control, and the part that the control
#' explains takes its known moments in place of the simulated ones.
#'
#' @param moments List from `tally_moments()`.
#' @param known Numbers `mean` and `variance`, of the field "control".
#' @return A list like `moments`, or `NULL` if no slope can be trusted.
#' @noRd
controlled_moments <- function(moments, known) {
  variance <- moments$cov("control")
  if (moments$count[[1]] < 50 || any(variance < known[["variance"]] / 4) ||
    known[["variance"]] == 0) {
    return(NULL)
  }
  mean_error <- moments$mean("control") - known[["mean"]]
  variance_error <- variance - known[["variance"]]
  slope <- function(field) moments$cov(field, "control") / variance
  list(
    count = moments$count,
    mean = function(field) moments$mean(field) - slope(field) * mean_error,
    cov = function(field, other = field) {
      moments$cov(field, other) - slope(field) * slope(other) * variance_error
    }
  )
}

#' The jackknife's standard error, for bins of unequal size
#'
#' @param values Numeric vector: a statistic of `tally_moments()`.
#' @param count Numeric vector: the replicates behind each value.
#' @noRd
jackknife_error <- function(values, count) {
  left_out <- rep_len(values, length(count))[-1]
  if (!all(is.finite(left_out))) {
    return(1) # too few replicates to say more than that errors lie in [0, 1]
  }
  kept <- count[-1]
  centre <- sum(kept * left_out) / sum(kept)
  min(1, sqrt(mean(kept / (count[[1]] - kept) * (left_out - centre)^2)))
}

#' A correlation that is `NA` where either variance is rounding or less
#'
#' @param covariance,first,second Numeric vectors; the last two are variances.
#' @noRd
correlation <- function(covariance, first, second) {
  varies <- first > 1e-18 & second > 1e-18
  ifelse(varies, covariance, NA) / sqrt(ifelse(varies, first * second, 1))
}
