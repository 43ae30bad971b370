# Measures how often cv_compare() tells two equally good learners apart by
# default. The figures are on its help page. Run it with the package installed;
# it takes about a minute.

library(cvmoments)
options(cli.progress_show_after = Inf)

false_alarms <- function(draw, learner, reference, sets) {
  alarms <- vapply(seq_len(sets), function(set) {
    result <- cv_compare(
      class ~ ., draw(set), learner, reference,
      seed = -set, threads = 1
    )
    result$lower > 0 | result$upper < 0
  }, logical(1))
  rate <- mean(alarms)
  data.frame(rate, se = sqrt(rate * (1 - rate) / sets))
}

# With fair labels, every model's true error is one half.
noise <- pop_benchmark(5, 3, dependence = 0)
print(false_alarms(
  function(set) sample_rows(noise, 100, seed = set),
  learner_naive_bayes(), learner_id3(), 2000
))

# Each learner cuts one of two equally informative predictors midway between the
# class means.
draw_signal <- function(set) {
  set.seed(set)
  class <- rbinom(100, 1, 0.5)
  data.frame(a = rnorm(100, class), b = rnorm(100, class), class)
}
midpoint <- function(name) {
  learner_custom(
    function(x, y) {
      high <- as.integer(y) == 2
      (mean(x[[name]][high]) + mean(x[[name]][!high])) / 2
    },
    function(cut, x) as.integer(x[[name]] > cut),
    name
  )
}
print(false_alarms(draw_signal, midpoint("a"), midpoint("b"), 500))
