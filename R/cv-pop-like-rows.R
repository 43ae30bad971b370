# Makes up rows that resemble real ones. Each column is replaced by its normal
# scores, and each made-up row starts from a real one, its parent. It keeps the
# parent's class, and is blurred towards a normal draw with that class's mean
# and the covariance within classes. The scores then go back to real values by
# rank, so every column keeps its type and its distribution.

# Returns a function of the `blur` that gives `size` units, encoded. A unit is a
# row, or a group if there are groups. From 0 to 1, the blur takes the rows from
# copies of their parents to independent draws. From 1 to 2 it takes away their
# link with the response. Every blur uses the same random numbers.
row_maker <- function(formula, data, real, group, size, seed, call) {
  columns <- real_columns(formula, data, real, group, call)
  inputs <- intersect(names(columns), input_names(real))
  ranks <- lapply(unname(columns[inputs]), value_ranks, real$y)
  draws <- with_random_state_kept({
    set_portable_seed(seed)
    draw_scores(ranks, real, size)
  })
  made <- lapply(columns, vctrs::vec_slice, draws$parent)
  made[group] <- list(draws$group)
  function(blur) {
    link <- min(2 - blur, 1)
    scores <- blurred_scores(draws, min(blur, 1), link)
    made[inputs] <- lapply(seq_along(inputs), function(j) {
      donors <- donor_rows(scores[, j], ranks[[j]], draws$parent)
      vctrs::vec_slice(columns[[inputs[[j]]]], donors)
    })
    y <- made_response(real$y, scores, draws, link)
    encode_made_rows(formula, new_frame(made, length(y)), y, real, group, call)
  }
}

# The columns from which the predictors are computed. Terms such as splines and
# interactions are computed afresh, so that they agree with their columns.
input_names <- function(real) {
  c(names(real$x), names(real$variables))
}

real_columns <- function(formula, data, real, group, call) {
  source <- new_source(data, "data", NULL, call)
  read <- c(input_names(real), all.vars(formula[[2]]))
  columns <- read_columns(source, as.list(read), call)$columns
  needed <- c(input_names(real), all.vars(formula), group)
  columns <- columns[names(columns) %in% needed]
  lapply(columns, vctrs::vec_slice, real$rows)
}

# The real rows have already drawn any warnings. The columns that give the
# response are the parents', and `y` takes their place.
encode_made_rows <- function(formula, made, y, real, group, call) {
  encoded <- suppressMessages(suppressWarnings(
    encode_data(formula, made, call, group = group)
  ))
  encoded$y <- y[encoded$rows]
  encoded["classes"] <- list(real$classes)
  encoded$readings <- if (is.null(real$classes)) "numbers" else "classes"
  encoded$dataset <- set_response(encoded$dataset, encoded$y)
  encoded
}

# Unordered labels are ranked by their mean response. Missing values come last.
value_ranks <- function(x, y) {
  if (is.character(x) || (is.factor(x) && !is.ordered(x))) {
    label <- vctrs::vec_group_id(x)
    x <- data.frame(stats::ave(as.double(y), label), label = as.vector(label))
  }
  vctrs::vec_rank(x, ties = "dense")
}

normal_scores <- function(x) {
  stats::qnorm((rank(x) - 0.5) / length(x))
}

# Returns each made-up row's `parent` and `group`; the parts of its scores,
# which are the `centre` of its class, its parent's `own` departure from that,
# and `noise`; which columns are `shared` in a group; and for a numeric response
# its `regression` on the scores.
draw_scores <- function(ranks, real, size) {
  rows <- length(real$y)
  scores <- vapply(ranks, normal_scores, numeric(rows))
  class <- if (is.null(real$classes)) rep(1, rows) else as.integer(real$y)
  centre <- means_by(scores, class)
  own <- scores - centre
  unit <- (real$dataset$group %||% (seq_len(rows) - 1L)) + 1L
  members <- split(seq_len(rows), unit)
  members <- members[rep_len(sample.int(length(members)), size)]
  parent <- unlist(members, use.names = FALSE)
  group <- rep(seq_len(size), lengths(members))
  is_shared <- function(x) {
    vctrs::vec_unique_count(data.frame(unit, x)) == max(unit)
  }
  list(
    parent = parent, group = group,
    centre = centre[parent, , drop = FALSE], own = own[parent, , drop = FALSE],
    noise = draw_noise(own, unit, group),
    shared = max(unit) < rows & vapply(ranks, is_shared, NA),
    regression = if (is.null(real$classes)) regress(normal_scores(real$y), own)
  )
}

# A light ridge penalty allows any number of columns.
regress <- function(y, x) {
  slopes <- if (ncol(x) == 0) {
    numeric()
  } else {
    parts <- svd(x)
    parts$v %*% (crossprod(parts$u, y) * parts$d / (parts$d^2 + 1))
  }
  list(slopes = slopes, residuals = drop(y - x %*% slopes))
}

# Each row of a matrix is replaced by the mean of those with its label.
means_by <- function(x, label) {
  label <- as.vector(vctrs::vec_group_id(label))
  unname(rowsum(x, label) / tabulate(label))[label, , drop = FALSE]
}

# The rows of a made-up group share one part of their noise, as real ones do.
draw_noise <- function(own, unit, group) {
  between <- means_by(own, unit)
  noise <- draw_normal_like(
    between[!duplicated(unit), , drop = FALSE], max(group), max(unit)
  )
  noise <- noise[group, , drop = FALSE]
  freedom <- length(unit) - max(unit)
  if (freedom > 0) {
    within <- draw_normal_like(own - between, length(group), freedom)
    noise <- noise + within - means_by(within, group)
  }
  noise
}

# Normal rows with the covariance of centred `x`. Correlations are shrunk by the
# share of their squares that chance would give, which keeps wide data from
# lying in the span of their few rows.
draw_normal_like <- function(x, count, freedom) {
  columns <- ncol(x)
  spread <- sqrt(colSums(x^2) / freedom)
  root <- sweep(x, 2, sqrt(freedom) * pmax(spread, 1e-8), "/")
  if (columns > 0 && nrow(x) > columns) {
    root <- chol(crossprod(root) + diag(1e-8, columns))
  }
  varying <- sum(spread > 1e-8)
  squares <- sum(tcrossprod(root)^2) - varying
  chance <- min(1, varying * (varying - 1) / freedom / max(squares, 1e-8))
  normals <- function(width) matrix(stats::rnorm(count * width), count, width)
  draws <- sqrt(1 - chance) * normals(nrow(root)) %*% root +
    sqrt(chance) * normals(columns)
  sweep(draws, 2, spread, "*")
}

blurred_scores <- function(draws, fresh, link) {
  scores <- link * draws$centre + sqrt(1 - fresh^2) * draws$own +
    fresh * draws$noise
  if (any(draws$shared)) {
    scores[, draws$shared] <-
      means_by(scores[, draws$shared, drop = FALSE], draws$group)
  }
  scores
}

# A number keeps its parent's residual, so the residuals keep their long tails
# and their likeness within groups.
made_response <- function(y, scores, draws, link) {
  if (is.factor(y)) {
    return(y[draws$parent])
  }
  score <- link * drop(scores %*% draws$regression$slopes) +
    draws$regression$residuals[draws$parent]
  y[donor_rows(score, y, draws$parent)]
}

# The real row whose value each made-up row takes: the one of the same rank
# among the parents.
donor_rows <- function(score, ranks, parent) {
  parent[order(ranks[parent])][vctrs::vec_rank(score, ties = "min")]
}
