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
