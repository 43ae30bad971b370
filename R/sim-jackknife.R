# Enough that a standard error is itself known to about 5%.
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
# Returns a list of `count`, and the functions `mean(field)` and `cov(field,
# other)`.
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

# Moments corrected by a control whose own mean and variance are known. Each
# field is regressed on the control, and the part that the control explains
# takes its known moments in place of the simulated ones. Returns a list like
# `moments`, or `NULL` if no slope can be trusted.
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

# The jackknife's standard error, for bins of unequal size. With too few
# replicates it is `most`, the largest that the statistic's range allows.
jackknife_error <- function(values, count, most = 1) {
  deviations <- jackknife_deviations(values, count)
  if (all(is.finite(deviations))) min(most, sqrt(sum(deviations^2))) else most
}

# Each bin's part in the error, scaled so that the squares add up to its square.
jackknife_deviations <- function(values, count) {
  left_out <- rep_len(values, length(count))[-1]
  kept <- count[-1]
  centre <- sum(kept * left_out) / sum(kept)
  (left_out - centre) * sqrt(kept / (count[[1]] - kept) / length(kept))
}

# The fields of src/designs/estimators.c are 0 where they are undefined, so
# their moments elsewhere follow from the share that is defined.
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

# The settings of one run share their samples and their jackknife bins, so their
# errors are correlated. The detail "pairing" keeps what shows by how much: for
# each setting and simulated statistic, every bin's part in the error.

# `rows` holds each setting's result from `summarise_setting()`. `samples` is a
# string that is equal wherever the same samples fell in the same bins.
pairing_detail <- function(keys, rows, samples) {
  bind_frames(lapply(seq_along(rows), function(setting) {
    row <- rows[[setting]]
    simulated <- which(row$error > 0)
    deviations <- lapply(unname(row$deviations[simulated]), function(parts) {
      # A correlation can be undefined without one of the bins.
      if (all(is.finite(parts))) parts else numeric(length(parts))
    })
    shown <- vapply(deviations, function(parts) sqrt(sum(parts^2)), numeric(1))
    columns <- list(
      statistic = names(row$value)[simulated],
      estimate = unname(row$value[simulated]),
      samples = rep(samples, length(simulated)), shown = shown,
      bins = lapply(deviations, pack_deviations)
    )
    owner <- lapply(keys[setting, , drop = FALSE], rep, length(simulated))
    new_frame(c(owner, columns), length(simulated))
  }))
}

# Rounding each bin to one byte changes the standard error of a difference by
# about 1% of the standard errors of its two terms.
pack_deviations <- function(deviations) {
  largest <- max(abs(deviations), .Machine$double.xmin)
  as.raw(127 + round(127 * deviations / largest))
}

# The deviations, scaled to have the root sum of squares `size`.
unpack_deviations <- function(bins, size) {
  deviations <- as.integer(bins) - 127
  size * deviations / max(1, sqrt(sum(deviations^2)))
}

# The pairing of each row of `x`, all NA where there is none. A value that has
# been changed since the run has none.
row_pairing <- function(x, statistic) {
  detail <- result_detail(x, "pairing") %||%
    data.frame(statistic = "", estimate = 0, samples = "")[0, ]
  rows <- plain_frame(x)[result_keys(x)]
  rows$statistic <- rep(statistic, nrow(x))
  rows$estimate <- x[[statistic]]
  vctrs::vec_slice(detail, match_rows(rows, detail, names(rows)))
}

# The correlations between the simulation errors of a statistic in the rows of a
# result. Rows that are not paired, and any part of an error that the bins do
# not show, count as independent.
error_correlations <- function(x, statistic) {
  pairing <- row_pairing(x, statistic)
  errors <- standard_errors(x, statistic)
  correlations <- diag(nrow(x))
  paired <- which(!is.na(pairing$samples) & errors > 0)
  for (rows in split(paired, pairing$samples[paired])) {
    shares <- pmin(1, pairing$shown[rows] / errors[rows])
    parts <- Map(unpack_deviations, pairing$bins[rows], shares)
    correlations[rows, rows] <- crossprod(do.call(cbind, parts))
  }
  diag(correlations) <- 1
  correlations
}

# The standard errors of `a[i] - b[j]`, from those of `a` and `b` and the
# correlations between them.
difference_errors <- function(a, b, correlations) {
  sqrt(pmax(outer(a^2, b^2, `+`) - 2 * correlations * outer(a, b), 0))
}
