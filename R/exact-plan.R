#' Moments without simulation noise
#'
#' @description
#' When the population is a table of probabilities, [cv_moments()],
#' [holdout_moments()] and [learning_curve()] can compute moments exactly, which
#' means to within rounding. An exact column has a standard error of 0.
#'
#' * `method = "exact"` computes every column in `statistics` exactly, or
#'   refuses at once and says which are out of reach.
#' * `method = "auto"` computes exactly what it can in the time that a
#'   simulation would take, and simulates the rest.
#'
#' `vignette("validation")` derives the closed forms and checks them.
#'
#' @section What is exact where:
#' Exact methods need the error rate as the metric, a population from
#' [pop_table()] or [pop_benchmark()], unstratified folds, one repeat and
#' `sampling = "fresh"`. They allow any rule for breaking ties, and folds of
#' unequal size.
#'
#' A *cell* is one combination of the predictors' values, so 10 predictors with
#' 3 values each make 3^10 cells. Cells may have a probability of 0. An
#' *outcome* is a cell and a class that can occur together. The *means* are the
#' columns `mean_ce`, `mean_he`, `mean_ge` and `bias`.
#'
#' | Learner | Classes | Columns | Sizes known to be within reach |
#' |:--|:--|:--|:--|
#' | Majority | 2 | all | n = 1,000,000 |
#' | Histogram | 2 | means | 3^10 cells, n = 1,000,000 |
#' | Histogram | 2 | all | 243 cells, n = 1000 |
#' | Random tree | 2 | means | 3^10 cells, n = 1000 |
#' | Random tree | 2 | all | 3^3 cells, n = 1000 |
#' | Nearest neighbours | 2 | means | 3^10 cells, n = 1000, k = 15 |
#' | Nearest neighbours | 2 | all | 32 cells, n = 1,000,000, k = 8 |
#' | Naive Bayes | 2 | means | 3^3 cells, n = 100 |
#' | Naive Bayes | 2 | those listed below | 8 cells, n = 100 |
#' | Majority | 3 | all | n = 1000 |
#' | Any of the five | any | all | 4 outcomes, n = 150 |
#' | Any of the five | any | all | 8 outcomes, n = 20 |
#' | Any of the five | any | all | 16 outcomes, n = 8 |
#'
#' The last four rows come from fitting the learner to every possible table of
#' counts, and the others from closed forms. Under leave-one-out, or with one
#' test row, `var_he` is exact wherever the means are. All other learners are
#' always simulated.
#'
#' Nearest neighbours reach further on a table with symmetries, because parts
#' that are alike are computed once. With k = 8, every column is within reach
#' for [pop_benchmark()] tables of 243, 256 and 1,024 cells. The closed form for
#' columns other than means allows k up to 16 and up to 4,096 cells.
#'
#' For naive Bayes, the closed forms beyond the means give:
#'
#' * `var_he` and `var_ge` at any number of folds, and every column of
#'   [holdout_moments()];
#' * `cov_he`, `var_ce` and `second_moment` at two folds and under
#'   leave-one-out;
#' * `cov_ce_ge`, `cor_ce_ge` and `mse` under leave-one-out.
#'
#' They allow up to 256 cells, and need `laplace` to be 0 or between 0.001 and
#' 1000. Outside that range, two classes' scores can differ by less than their
#' rounding errors, so the closed forms could not tell whether they tie.
#'
#' @section Budgets:
#' The work is reckoned beforehand from the sizes of the problem, never from a
#' clock, so a slow machine makes the same choice as a fast one. It is counted
#' in steps of about a nanosecond of one core.
#'
#' * `"exact"` allows 10^11 steps, a minute or two, for each fold count or test
#'   fraction.
#' * `"auto"` makes every column exact if that takes fewer steps than simulating
#'   them would. If not, it spends a twentieth of those steps on exact columns,
#'   cheapest first, and simulates the rest. A column can then be exact at some
#'   fold counts and estimated at others; its standard error shows which. Each
#'   population, learner and `n` has its own budget, which grows if you ask for
#'   a smaller `precision` or for more `reps` than usual.
#' * Both allow 700 MB of working memory, and use fewer `threads` than asked if
#'   that is what it takes. The result is the same for any number of threads.
#' * For a histogram or a random tree, the closed forms beyond the means allow
#'   5,000 terms. A histogram has one for each cell, and a tree has one more for
#'   each branch that it could grow.
#'
#' To set the budget of `"auto"` yourself, give a number of steps in
#' `options(cvmoments.exact_steps = )`. All of them may then go to exact
#' columns, whether or not anything is left to simulate.
#'
#' @section Accuracy:
#' The closed forms leave out events that are too rare to matter. For the
#' variances and covariances of nearest neighbours and naive Bayes, the error
#' from this is about 10^-11 or less.
#'
#' An exact variance below 10^-12 is reported as 0, and a correlation that would
#' divide by it as `NA`. Two naive Bayes scores tie when they differ by no more
#' than their own rounding, a few parts in 10^15, so `laplace = 0.1` gives the
#' ties that exactly one tenth would.
#'
#' @examples
#' population <- pop_benchmark(3, 2, "medium")
#' cv_moments(population, learner_histogram(), n = 100, method = "exact")
#'
#' cv_moments(population, learner_knn(5), n = 100, method = "exact")
#'
#' # Naive Bayes has an exact variance at two folds and under leave-one-out.
#' old <- options(cvmoments.exact_steps = 1e9)
#' cv_moments(
#'   population, learner_naive_bayes(),
#'   n = 20, folds = c(2, 5, 20), statistics = "var_ce", reps = 2000, seed = 1
#' )
#' options(old)
#' @name exact_methods
NULL

# Decides which columns to compute exactly, and how. `exact_spec` is a list of
# `verb` ("cv", "holdout" or "curve") and `n`, with `folds`, `repeats` and
# `stratify`, or with `n_test` and `sampling`. The plan holds the `recipes` and
# exact `columns` of each setting, and the priced `ingredients` to compute.
# `reps` is the length of the simulation that "auto" would otherwise run.
plan_exact <- function(population, learner, exact_spec, statistics, method,
                       call, reps = NULL, routes = exact_routes) {
  recipes <- setting_recipes(exact_spec)
  plan <- list(
    exact_spec = exact_spec, recipes = recipes, ingredients = list(),
    columns = rep(list(character()), length(recipes))
  )
  obstacle <- exact_obstacle(population, learner, exact_spec)
  if (!is.null(obstacle)) {
    if (method == "exact") refuse_obstacle(obstacle, call)
    return(plan)
  }
  plan$table <- exact_table(population$p, learner)
  plan$statistics <- statistics
  if (method == "auto") {
    return(plan_auto(plan, reps, routes, call))
  }
  priced <- price_plan(plan, routes, exact_budget$exact_steps, call)
  check_reach(plan, priced, statistics, learner$label, call)
  settle_plan(plan, priced)
}

# Exact work may take as long as the simulation if it leaves nothing to
# simulate. Otherwise it only adds to the simulation, and gets a small share.
plan_auto <- function(plan, reps, routes, call) {
  chosen <- chosen_exact_steps(call)
  steps <- chosen %||% simulation_steps(plan, reps)
  priced <- price_plan(plan, routes, steps, call)
  if (total_steps(priced) > steps) {
    priced <- fill_budget(plan, priced, chosen %||% (steps / 20))
  }
  settle_plan(plan, priced)
}

chosen_exact_steps <- function(call) {
  steps <- getOption("cvmoments.exact_steps")
  if (!is.null(steps)) {
    check_number(steps, 0, 1e15, arg = "cvmoments.exact_steps", call = call)
  }
}

# Takes one column of one setting at a time, always the one that adds the fewest
# steps, until no more fit. Returns the ingredients of those taken.
fill_budget <- function(plan, priced, steps) {
  columns <- unique(column_recipes[[plan$exact_spec$verb]][plan$statistics])
  open <- unlist(recursive = FALSE, lapply(plan$recipes, function(setting) {
    keys <- lapply(setting, recipe_keys)
    lapply(columns, function(column) names(priced) %in% unlist(keys[column]))
  }))
  own <- cost_part(priced, "steps")
  setup <- cost_part(priced, "setup")
  taken <- logical(length(priced))
  with_taken <- function(x) sum(own[taken | x]) + max(0, setup[taken | x])
  while (length(open) > 0) {
    totals <- vapply(open, with_taken, 0)
    if (min(totals) > steps) {
      break
    }
    taken <- taken | open[[which.min(totals)]]
    open <- Filter(function(x) any(x & !taken), open[totals <= steps])
  }
  priced[taken]
}

price_plan <- function(plan, routes, most_steps, call) {
  wanted <- column_recipes[[plan$exact_spec$verb]][plan$statistics]
  ingredients <- recipe_ingredients(plan$recipes, unique(unlist(wanted)))
  price_ingredients(ingredients, plan$table, routes, most_steps, call)
}

# Fixes a plan's ingredients, and with them its exact columns.
settle_plan <- function(plan, ingredients) {
  columns <- column_recipes[[plan$exact_spec$verb]]
  plan$ingredients <- ingredients
  plan$columns <- lapply(plan$recipes, function(setting) {
    known <- vapply(setting, function(recipe) {
      all(recipe_keys(recipe) %in% names(ingredients))
    }, NA)
    names(Filter(function(needed) all(known[needed]), columns))
  })
  plan
}

# What rules out every exact method, or `NULL`.
exact_obstacle <- function(population, learner, exact_spec) {
  if (population$kind != "table") {
    "a population made by `pop_table()` or `pop_benchmark()`"
  } else if (!learner$kind %in% table_learners) {
    paste(
      "majority, histogram, naive Bayes, nearest neighbours or random tree as",
      "the learner, not", learner$label
    )
  } else if (isTRUE(exact_spec$stratify)) {
    "`stratify = FALSE`"
  } else if (isTRUE(exact_spec$repeats > 1)) {
    "`repeats = 1`"
  } else if (identical(exact_spec$sampling, "fixed")) {
    "`sampling = \"fresh\"`"
  }
}

# The distinct ingredients of the named recipes, named by key. A covariance
# comes with the means that it is centred on.
recipe_ingredients <- function(recipes, names) {
  flatten <- function(lists) do.call(c, c(list(list()), unname(lists)))
  chosen <- flatten(lapply(recipes, `[`, names))
  ingredients <- flatten(lapply(chosen, `[[`, "ingredients"))
  rows <- unique(unlist(lapply(ingredients, `[[`, "rows")))
  ingredients <- c(lapply(rows, mean_ingredient), ingredients)
  names(ingredients) <- ingredient_keys(ingredients)
  ingredients[!duplicated(names(ingredients))]
}

recipe_keys <- function(recipe) {
  rows <- unlist(lapply(recipe$ingredients, `[[`, "rows"))
  c(if (length(rows) > 0) mean_key(rows), ingredient_keys(recipe$ingredients))
}

# Refuses the columns wanted unless they fit the budget of every setting.
check_reach <- function(plan, priced, statistics, label, call) {
  columns <- column_recipes[[plan$exact_spec$verb]]
  fits <- function(statistics) {
    needed <- unique(unlist(columns[statistics]))
    steps <- vapply(plan$recipes, function(setting) {
      total_steps(priced[unique(unlist(lapply(setting[needed], recipe_keys)))])
    }, 0)
    all(steps <= exact_budget$exact_steps)
  }
  if (fits(statistics)) {
    return(invisible())
  }
  within <- character()
  for (statistic in statistics) {
    if (fits(c(within, statistic))) within <- c(within, statistic)
  }
  refuse_columns(setdiff(statistics, within), within, label, plan, call)
}

refuse_obstacle <- function(obstacle, call) {
  raise_error(
    c(
      "Exact moments are out of reach: they need {obstacle}.",
      i = "Use {.code method = \"auto\"} or {.code method = \"simulate\"}."
    ),
    "out_of_reach", call
  )
}

refuse_columns <- function(beyond, within, label, plan, call) {
  raise_error(
    c(
      paste(
        "Exact {.field {beyond}} {?is/are} out of reach for {label} on this",
        "table at n = {format_count(plan$exact_spec$n)}."
      ),
      i = if (length(within) > 0) {
        "{.code statistics = {deparse1(within)}} can be exact."
      },
      i = if (blurs_ties(plan$table$learner)) {
        "With {.arg laplace} below 0.001 or above 1000, rounding hides which
         scores tie."
      },
      i = "Use {.code method = \"auto\"} or {.code method = \"simulate\"}.",
      i = "{.code ?exact_methods} says what is exact where."
    ),
    "out_of_reach", call
  )
}

check_exact_metrics <- function(cases, request, call) {
  others <- !vapply(cases, measures_error_rate, logical(1))
  if (request$method == "exact" && any(others)) {
    refuse_obstacle("the error rate as the only metric", call)
  }
}
