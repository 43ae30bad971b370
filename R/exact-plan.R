# The order in which "auto" spends its budget.
recipe_priority <- c(
  "mean_ce", "mean_ge", "var_he", "cov_he", "var_ge", "cov_ce_ge", "cov_fold_ge"
)

#' Decide which columns to compute exactly, and how
#'
#' @param population,learner Objects made by their constructors.
#' @param design List of `verb` ("cv", "holdout" or "curve") and `n`, with
#'   `folds`, `repeats` and `stratify`, or `n_test` and `sampling`.
#' @param statistics Character vector of the columns wanted.
#' @param method String: "exact" refuses what is out of reach, and "auto" leaves
#'   out what is not cheap.
#' @param call Environment or call to blame.
#' @param routes Character vector: those allowed of "closed" and "enumeration".
#' @return List of the `design`, the `recipes` and exact `columns` of each
#'   setting, the `table`, and the priced `ingredients` to compute.
#' @noRd
plan_exact <- function(population, learner, design, statistics, method, call,
                       routes = c("closed", "enumeration")) {
  recipes <- design_recipes(design)
  plan <- list(
    design = design, recipes = recipes, ingredients = list(),
    columns = rep(list(character()), length(recipes))
  )
  obstacle <- exact_obstacle(population, learner, design)
  if (!is.null(obstacle)) {
    if (method == "exact") refuse_design(obstacle, call)
    return(plan)
  }
  plan$table <- exact_table(population$p, learner)
  columns <- column_recipes[[design$verb]]
  plan$wanted <- intersect(recipe_priority, unlist(columns[statistics]))
  plan$priced <- price_ingredients(
    recipe_ingredients(recipes, plan$wanted), plan$table, routes, call
  )
  if (method == "auto") {
    return(trim_plan(plan, exact_budget$auto_steps))
  }
  check_reach(plan, plan$priced, statistics, learner$label, call)
  settle_plan(plan, plan$priced)
}

#' Fix a plan's ingredients, and with them its exact columns
#'
#' @param plan List: the plan so far.
#' @param ingredients List of priced ingredients, named by key.
#' @noRd
settle_plan <- function(plan, ingredients) {
  columns <- column_recipes[[plan$design$verb]]
  plan$ingredients <- ingredients
  plan$columns <- lapply(plan$recipes, function(setting) {
    known <- vapply(names(setting), function(name) {
      all(recipe_keys(list(setting), name) %in% names(ingredients))
    }, NA)
    names(Filter(function(needed) all(known[needed]), columns))
  })
  plan
}

#' Take each recipe that a budget still allows, for all settings or none
#'
#' @inheritParams settle_plan
#' @param steps Number: the budget.
#' @noRd
trim_plan <- function(plan, steps) {
  keys <- character()
  for (name in plan$wanted) {
    more <- union(keys, recipe_keys(plan$recipes, name))
    if (total_steps(plan$priced[more]) <= steps) {
      keys <- more
    }
  }
  settle_plan(plan, plan$priced[keys])
}

#' Trim the dearest plans of "auto" until they all fit the budget of one call
#'
#' @param plans List of plans.
#' @noRd
share_auto_budget <- function(plans) {
  allowed <- exact_budget$auto_steps
  repeat {
    steps <- vapply(plans, function(plan) total_steps(plan$ingredients), 0)
    if (sum(steps) <= exact_budget$auto_call_steps) {
      return(plans)
    }
    allowed <- allowed / 2
    plans[steps > allowed] <- lapply(plans[steps > allowed], trim_plan, allowed)
  }
}

#' Say what rules out every exact method, or give `NULL`
#'
#' @inheritParams plan_exact
#' @noRd
exact_obstacle <- function(population, learner, design) {
  if (population$kind != "table") {
    "a population made by `pop_table()` or `pop_benchmark()`"
  } else if (!learner$kind %in% counting_learners) {
    paste(
      "majority, histogram, naive Bayes, nearest neighbours or random tree as",
      "the learner, not", learner$label
    )
  } else if (isTRUE(design$stratify)) {
    "`stratify = FALSE`"
  } else if (isTRUE(design$repeats > 1)) {
    "`repeats = 1`"
  } else if (identical(design$sampling, "fixed")) {
    "`sampling = \"fresh\"`"
  }
}

#' The distinct ingredients of some recipes, named by key
#'
#' A covariance comes with the means that it is centred on.
#'
#' @param recipes List with the recipes of each setting.
#' @param names Character vector of the recipes wanted.
#' @noRd
recipe_ingredients <- function(recipes, names) {
  flatten <- function(lists) do.call(c, c(list(list()), unname(lists)))
  chosen <- flatten(lapply(recipes, `[`, names))
  ingredients <- flatten(lapply(chosen, `[[`, "ingredients"))
  rows <- unique(unlist(lapply(ingredients, `[[`, "rows")))
  ingredients <- c(lapply(rows, mean_ingredient), ingredients)
  names(ingredients) <- ingredient_keys(ingredients)
  ingredients[!duplicated(names(ingredients))]
}

#' @inheritParams recipe_ingredients
#' @noRd
recipe_keys <- function(recipes, names) {
  as.character(names(recipe_ingredients(recipes, names)))
}

#' Refuse the columns wanted unless they fit the budget of every setting
#'
#' @param plan List: the plan so far.
#' @param priced List of priced ingredients, named by key.
#' @inheritParams plan_exact
#' @param label String that names the learner.
#' @noRd
check_reach <- function(plan, priced, statistics, label, call) {
  columns <- column_recipes[[plan$design$verb]]
  fits <- function(statistics) {
    needed <- unique(unlist(columns[statistics]))
    steps <- vapply(plan$recipes, function(setting) {
      total_steps(priced[recipe_keys(list(setting), needed)])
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
  refuse_columns(setdiff(statistics, within), within, label, plan$design, call)
}

#' @param obstacle String made by `exact_obstacle()`.
#' @inheritParams plan_exact
#' @noRd
refuse_design <- function(obstacle, call) {
  raise_error(
    c(
      "Exact moments are out of reach: they need {obstacle}.",
      i = "Use {.code method = \"auto\"} or {.code method = \"simulate\"}."
    ),
    "out_of_reach", call
  )
}

#' @param beyond,within Character vectors of the columns out of and in reach.
#' @inheritParams check_reach
#' @inheritParams plan_exact
#' @noRd
refuse_columns <- function(beyond, within, label, design, call) {
  raise_error(
    c(
      paste(
        "Exact {.field {beyond}} {?is/are} out of reach for {label} on this",
        "table at n = {format_count(design$n)}."
      ),
      i = if (length(within) > 0) {
        "{.code statistics = {deparse1(within)}} can be exact."
      },
      i = "Use {.code method = \"auto\"} or {.code method = \"simulate\"}.",
      i = "{.code ?exact_methods} says what is exact where."
    ),
    "out_of_reach", call
  )
}
