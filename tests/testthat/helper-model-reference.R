# ID3 and the info-fuzzy network, written straight from their definitions with
# no thought for speed. Both take factors and numbers, and carry the new rows
# down as they grow. Scores within `near` of each other are tied.
near <- 1e-9

# Rows times mutual information, in nats.
plain_gain <- function(branch, y) {
  observed <- table(addNA(factor(branch), ifany = TRUE), y)
  expected <- outer(rowSums(observed), colSums(observed)) / length(y)
  sum((observed * log(observed / expected))[observed > 0])
}

plain_id3_split <- function(x, y, normalized) {
  if (is.factor(x)) {
    divisor <- if (normalized) log2(max(2, nlevels(x))) else 1
    gain <- if (length(unique(x)) > 1) plain_gain(x, y) / divisor else -Inf
    return(list(gain = gain, branch = as.character))
  }
  values <- sort(unique(x))
  if (length(values) < 2) {
    return(list(gain = -Inf))
  }
  cuts <- (values[-1] + values[-length(values)]) / 2
  gains <- vapply(cuts, function(cut) plain_gain(x <= cut, y), double(1))
  tied <- cuts[gains > max(gains) - near]
  known <- x[!is.na(x)]
  left <- vapply(tied, function(cut) sum(known <= cut), double(1))
  cut <- tied[[which.min(abs(left - (floor(length(known) / 2) + 1)))]]
  list(gain = max(gains), branch = function(x) x <= cut)
}

plain_id3 <- function(x, y, new, normalized, depth, parent_class = NA) {
  counts <- table(y)
  tied <- names(counts)[counts == max(counts)]
  class <- if (parent_class %in% tied) parent_class else tied[[1]]
  fit <- list(prediction = rep(class, nrow(new)), splits = character())
  splits <- lapply(x, plain_id3_split, y, normalized)
  gains <- vapply(splits, `[[`, double(1), "gain")
  if (max(counts) == length(y) || depth == 0 || all(gains == -Inf)) {
    return(fit)
  }
  j <- which(gains > max(gains) - near)[[1]]
  fit$splits <- names(x)[[j]]
  branch <- splits[[j]]$branch(x[[j]])
  new_branch <- splits[[j]]$branch(new[[j]])
  for (value in unique(branch)) {
    rows <- branch %in% value
    new_rows <- new_branch %in% value
    child <- plain_id3(
      x[rows, ], y[rows], new[new_rows, ], normalized, depth - 1, class
    )
    fit$prediction[new_rows] <- child$prediction
    fit$splits <- c(fit$splits, child$splits)
  }
  fit
}

# G-squared for each node of a layer, or 0 where it is not significant.
plain_tests <- function(branch, y, layer, alpha) {
  vapply(layer, function(rows) {
    freedom <- (length(unique(branch[rows])) - 1) *
      (length(unique(y[rows])) - 1)
    if (length(rows) == 0 || freedom == 0) {
      return(0)
    }
    g2 <- 2 * plain_gain(branch[rows], y[rows])
    if (stats::pchisq(g2, freedom, lower.tail = FALSE) < alpha) g2 else 0
  }, double(1))
}

plain_cuts <- function(x, y, layer, alpha, candidates) {
  tests <- lapply(candidates, function(t) plain_tests(x < t, y, layer, alpha))
  scores <- vapply(tests, sum, double(1))
  if (all(scores == 0)) {
    return(list(g2 = double(length(layer)), cuts = NULL))
  }
  best <- which(scores > max(scores) - near)[[1]]
  cut <- candidates[[best]]
  halves <- lapply(c(TRUE, FALSE), function(low) {
    within <- lapply(layer, function(rows) rows[(x[rows] < cut) == low])
    plain_cuts(x, y, within, alpha, candidates[(candidates < cut) == low])
  })
  list(
    g2 = tests[[best]] + halves[[1]]$g2 + halves[[2]]$g2,
    cuts = c(halves[[1]]$cuts, cut, halves[[2]]$cuts)
  )
}

plain_ifn_split <- function(x, y, layer, alpha) {
  if (is.factor(x)) {
    return(list(g2 = plain_tests(x, y, layer, alpha), branch = as.character))
  }
  lowest <- function(x) replace(x, is.na(x), -Inf)
  found <- plain_cuts(lowest(x), y, layer, alpha, sort(unique(x)))
  list(g2 = found$g2, branch = function(x) findInterval(lowest(x), found$cuts))
}

plain_ifn <- function(x, y, new, alpha) {
  majority <- function(rows) names(which.max(table(y[rows])))
  layer <- list(seq_along(y))
  new_layer <- list(seq_len(nrow(new)))
  fit <- list(prediction = rep(majority(layer[[1]]), nrow(new)))
  repeat {
    unused <- setdiff(names(x), fit$attributes)
    splits <- lapply(x[unused], plain_ifn_split, y, layer, alpha)
    scores <- vapply(splits, function(split) sum(split$g2), double(1))
    if (all(scores == 0)) {
      return(fit)
    }
    name <- unused[scores > max(scores) - near][[1]]
    branch <- splits[[name]]$branch(x[[name]])
    new_branch <- splits[[name]]$branch(new[[name]])
    children <- new_children <- list()
    for (k in which(splits[[name]]$g2 > 0)) {
      for (value in unique(branch[layer[[k]]])) {
        rows <- intersect(layer[[k]], which(branch %in% value))
        new_rows <- intersect(new_layer[[k]], which(new_branch %in% value))
        fit$prediction[new_rows] <- majority(rows)
        children <- c(children, list(rows))
        new_children <- c(new_children, list(new_rows))
      }
    }
    layer <- children
    new_layer <- new_children
    fit$attributes <- c(fit$attributes, name)
    fit$nodes <- c(fit$nodes, length(layer))
  }
}
