model_fitters <- list(
  id3 = function(formula, data) id3(formula, data),
  ifn = function(formula, data) ifn(formula, data, alpha = 0.2)
)

# Factors and numbers with few distinct values, so that ties are common.
tie_prone_frame <- function(rows) {
  column <- function(j) {
    values <- sample(c(2:5, 9, 15), 1)
    x <- sample(values, rows, replace = TRUE)
    x[stats::runif(rows) < sample(c(0, 0, 0.2), 1)] <- NA
    if (stats::runif(1) < 0.5) factor(x, seq_len(values + j %% 2)) else x^2 / 4
  }
  data <- as.data.frame(lapply(c(a = 1, b = 2, c = 3, d = 4), column))
  signal <- rowSums(data.matrix(data[sample(4, 2)]) > 2, na.rm = TRUE)
  noise <- stats::rbinom(rows, 2, 0.15)
  classes <- sample(2:4, 1)
  data$y <- factor((signal + noise) %% classes, seq_len(classes) - 1)
  data
}

# Every type of column, with odd labels, gaps, extremes and lopsided classes.
awkward_frame <- function(rows) {
  draw <- function(values) values[sample(length(values), rows, replace = TRUE)]
  odd <- c("", "NA", "a b", "{x}", "%s", "\u00e9t\u00e9", "\u6728", "x\ny")
  columns <- list(
    text = draw(c(odd, NA)),
    `odd name` = draw(factor(c("u", "v", NA), c("v", "unused", "u"))),
    flag = draw(c(TRUE, FALSE, NA)),
    whole = draw(c(-3:3, NA)),
    extreme = draw(c(-Inf, -1e308, 0, 5e-324, 1e308, 1.7e308, Inf, NaN)),
    real = stats::rnorm(rows),
    day = draw(as.Date("2020-01-01") + c(0:9, NA)),
    time = draw(as.POSIXct("2020-01-01", tz = "UTC") + 3600 * 0:5),
    span = draw(as.difftime(1:4, units = "mins")),
    grade = draw(ordered(c("low", "high", NA), c("low", "mid", "high"))),
    empty = rep(NA_real_, rows),
    constant = rep("k", rows)
  )
  data <- list2DF(sample(columns, sample(2:8, 1)))
  classes <- c("rare", "\u00fcblich", "a b", "absent")
  data$y <- factor(
    sample(classes, rows, replace = TRUE, prob = c(1, 10, 5, 0)), classes
  )
  data
}

quietly <- function(expr) {
  suppressWarnings(expr, classes = "cvmoments_warning")
}

rows_right <- function(model, data) {
  sum(predict(model, data) == data[[model$blueprint$response]])
}

predicted <- function(model, ...) {
  as.character(predict(model, data.frame(...)))
}

shared_chess <- function() {
  benchmark_data("chess", dirname(shared_data("kr-vs-kp.data")))
}
