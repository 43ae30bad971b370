#' Moments without simulation noise
#'
#' @description
#' On a table, [cv_moments()], [holdout_moments()] and [learning_curve()] can
#' compute moments exactly, which means to within rounding. An exact column has
#' a standard error of 0.
#'
#' * `method = "exact"` computes every column in `statistics` exactly, or
#'   refuses at once and says which are out of reach.
#' * `method = "auto"` computes the columns that are cheap, means first, and
#'   estimates the rest.
#'
#' `vignette("validation")` derives the closed forms and checks them.
#'
#' @section What is exact where:
#' Exact methods need a population from [pop_table()] or [pop_benchmark()],
#' unstratified folds, one repeat and fresh samples. They allow any tie rule,
#' unequal folds and empty cells. The means are `mean_ce`, `mean_he`, `mean_ge`
#' and `bias`.
#'
#' | Learner | Classes | Columns | Reaches at least |
#' |:--|:--|:--|:--|
#' | Majority | 2 | all | n = 1,000,000 |
#' | Histogram | 2 | means | 3^10 cells, n = 1,000,000 |
#' | Histogram | 2 | all | 243 cells, n = 1000 |
#' | Random tree | 2 | means | 3^10 cells, n = 1000 |
#' | Random tree | 2 | all | 3^3 cells, n = 1000 |
#' | Nearest neighbours | 2 | means | 3^10 cells, n = 1000, k = 15 |
#' | Naive Bayes | 2 | means | 3^3 cells, n = 100 |
#' | Majority | 3 | all | n = 1000 |
#' | Any of the five | any | all | 4 outcomes, n = 150; 8, n = 20; 16, n = 8 |
#'
#' 3^10 cells are 10 attributes of 3 values. An outcome is a cell and a class
#' that occur together. The last two rows come from fitting the learner to every
#' possible table of counts, and the others from closed forms. Under
#' leave-one-out, or with one test row, `var_he` is exact wherever the means
#' are. ID3, the network and learners written in R are always simulated.
#'
#' @section Budgets:
#' The work is reckoned beforehand from the sizes of the problem, never from a
#' clock, so a slow machine makes the same choice as a fast one. It is counted
#' in steps of about a nanosecond of one core.
#'
#' * `"exact"` allows 10^11 steps, a minute or two, for each fold count or test
#'   fraction.
#' * `"auto"` allows 2 x 10^9 steps for all of them together, for each
#'   population, learner and `n`, and 5 x 10^9 for the whole call. In a large
#'   call, the dearest columns are therefore estimated.
#' * Both allow 700 MB of working memory, and use fewer `threads` than asked if
#'   that is what it takes. The result is the same for any number of threads.
#' * Closed forms for columns other than means allow 5,000 terms. A histogram
#'   has one for each cell, and a tree has one more for each branch that it
#'   could grow.
#'
#' An exact variance below 10^-12 is reported as 0, and a correlation with such
#' a constant as `NA`. Two naive Bayes scores tie when they differ by no more
#' than their own rounding, a few parts in 10^15, so that `laplace = 0.1` ties
#' as one tenth does.
#'
#' @examples
#' population <- pop_benchmark(3, 2, "medium")
#' cv_moments(population, learner_histogram(), n = 100, method = "exact")
#'
#' # At this size only the means of nearest neighbours are within reach.
#' cv_moments(
#'   population, learner_knn(5),
#'   n = 100, statistics = c("mean_ce", "bias"), method = "exact"
#' )
#' @name exact_methods
NULL
