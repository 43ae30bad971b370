# Saves objects of each kind that users can keep, with what they mean in plain
# data, as the fixture that the argument names. Run it once for each format,
# with that version of the package and every suggested package installed:
#
#   Rscript tools/fixtures.R format-2
#
# Objects are made in the global environment, as a user's are. So whatever they
# do not carry themselves is missing when the tests open them.

library(cvmoments)
source("tests/testthat/helper-saved-objects.R")

path <- sprintf("tests/testthat/fixtures/%s.rds", commandArgs(TRUE)[[1]])
if (file.exists(path)) {
  stop(path, " exists, and stands for what users have saved.")
}

set.seed(1)
rows <- data.frame(
  age = round(runif(72, 20, 80)), dose = round(rexp(72), 1),
  sex = sample(factor(c("female", "male")), 72, replace = TRUE),
  grade = sample(ordered(1:3), 72, replace = TRUE),
  seen = as.Date("2020-01-01") + sample(400, 72),
  years = sample(9, 72, replace = TRUE), clinic = rep(1:18, each = 4)
)
risk <- (rows$age - 50) / 15 + rows$dose - 1
rows$state <- factor(risk + rlogis(72) > 0, labels = c("well", "ill"))
rows$score <- round(risk + rnorm(72), 2)
rows$visits <- rpois(72, rows$years * exp(risk / 3))
rows$stage <- cut(risk + rnorm(72), c(-Inf, -1, 1, Inf), c("I", "II", "III"))

make <- function(calls) lapply(calls, eval, globalenv())
plain <- function(x) data.frame(unclass(x)[names(x)], check.names = FALSE)

# Populations ------------------------------------------------------------------

populations <- c(make(population_calls), list(
  like = pop_like(
    state ~ age + sex, rows, learner_logistic(),
    size = 300, seed = 1
  ),
  like_groups = pop_like(
    score ~ age + dose, rows, learner_linear(),
    group = "clinic", size = 100, seed = 1
  )
))

population_meaning <- function(population) {
  curve <- learning_curve(population, learner_knn(3), 12, reps = 100, seed = 1)
  list(
    columns = sample_rows(population, 1, seed = 1)[0, ],
    mean_ge = curve$mean_ge, se_mean_ge = curve$se_mean_ge
  )
}

# Learners of other packages' models -------------------------------------------

# The learner is stored as bytes, so that the file opens without its packages.
adapted <- function(learner, response, ...) {
  metric <- if (is.factor(rows[[response]])) "brier" else "squared_error"
  list(
    bytes = serialize(learner, NULL), packages = c(...),
    response = response, metric = metric,
    estimate = estimate_on_folds(learner, response, rows, metric)
  )
}

refitted <- function(model, ...) {
  learner <- learner_model(model, weight_type = "importance")
  adapted(learner, all.vars(formula(model))[[1]], ...)
}

workflow <- function(preprocessor) {
  learner_parsnip(workflows::workflow(preprocessor, parsnip::logistic_reg()))
}

degree <- 2
cut_off <- 45
smallest <- 9
adapters <- list(
  lm = refitted(lm(score ~ log(age) + dose * sex, rows)),
  weights = refitted(lm(score ~ age + dose, rows, weights = years)),
  constants = refitted(lm(score ~ poly(dose, degree) + I(age > cut_off), rows)),
  glm = refitted(glm(state ~ age + dose, binomial("probit"), rows)),
  offset = refitted(glm(visits ~ age + offset(log(years)), poisson, rows)),
  gam = refitted(
    mgcv::gam(state ~ s(age, k = 4, fx = TRUE) + sex, binomial, rows), "mgcv"
  ),
  ols = refitted(rms::ols(score ~ rms::rcs(age, 3) + sex, rows), "rms"),
  lrm = refitted(rms::lrm(state ~ age + dose, rows), "rms"),
  multinom = refitted(nnet::multinom(stage ~ age, rows, trace = FALSE), "nnet"),
  lda = refitted(MASS::lda(stage ~ age + dose, rows), "MASS"),
  qda = refitted(MASS::qda(state ~ age + dose, rows, prior = 1:2 / 3), "MASS"),
  rpart = refitted(
    rpart::rpart(state ~ age + dose, rows, minsplit = smallest), "rpart"
  ),
  caret = refitted(
    caret::train(
      state ~ age + dose, rows,
      method = "glm", trControl = caret::trainControl("none")
    ),
    "caret"
  ),
  parsnip = adapted(
    learner_parsnip(parsnip::decision_tree(min_n = smallest, tree_depth = 2)),
    "state", "parsnip", "rpart"
  ),
  parsnip_numbers = adapted(
    learner_parsnip(parsnip::linear_reg()), "score", "parsnip"
  ),
  workflow = adapted(workflow(state ~ log(age) + sex), "state", "workflows"),
  recipe = adapted(
    workflow(recipes::step_log(recipes::recipe(state ~ age + sex, rows), age)),
    "state", "workflows", "recipes"
  ),
  mlr3 = adapted(
    learner_mlr3(mlr3::lrn("classif.rpart", minsplit = 9, maxdepth = 2)),
    "state", "mlr3", "rpart"
  ),
  tuned = adapted(
    learner_tuned(
      list(learner_linear(), learner_model(lm(score ~ age + dose, rows))),
      est_cv(Inf)
    ),
    "score"
  )
)

# Models -----------------------------------------------------------------------

classed <- transform(
  rows,
  wait = as.difftime(years, units = "days"), high = dose > 1,
  time = as.POSIXct(format(seen), tz = "UTC"), site = letters[clinic %% 3 + 1],
  dose = replace(dose, c(3, 40), NA)
)
formulas <- c(
  plain = state ~ age + dose + sex,
  terms = state ~ log(age) + scale(years) + I(age > cut_off),
  interactions = state ~ age * sex + grade:sex + age:years,
  bases = stage ~ poly(age, 2) + splines::ns(years, 2),
  classed = stage ~ seen + time + wait + high + site + grade
)
models <- c(
  id3 = lapply(formulas, id3, classed[1:60, ], max_depth = 3),
  ifn = lapply(formulas, ifn, classed[1:60, ], alpha = 0.2)
)

model_meaning <- function(model) {
  list(
    classes = predict(model, classed), tidied = tidy(model),
    probabilities = predict(model, classed, "prob")
  )
}

# Results and audits -----------------------------------------------------------

verbs <- setNames(nm = names(result_calls))
bayes <- learner_naive_bayes(1)
results <- c(
  default = lapply(verbs, make_result, rows, bayes),
  brier = lapply(verbs[verbs != "cv_error"], make_result, rows, bayes, "brier")
)
results$recommendation <- recommend(results$default.cv_moments)
results$metrics <- make_result(
  "cv_estimate", rows, bayes, c(list("auc"), unname(make(metric_calls)))
)
results$numbers <- cv_estimate(
  score ~ age + dose, rows, learner_linear(), est_cv(3),
  group = "clinic", seed = 1
)

result_meaning <- function(result) {
  kept <- function(table) tryCatch(plain(table), cvmoments_error = \(e) NULL)
  views <- c("statistics", "folds", "predictions")
  tidied <- lapply(setNames(nm = views), \(view) kept(tidy(result, view)))
  list(
    table = plain(result), replicates = kept(replicates(result)),
    tidied = Filter(length, tidied)
  )
}

audit <- function(...) {
  estimators <- list(est_apparent(), est_cv(3))
  cv_audit(..., estimator = estimators, reps = 10, seed = 1)
}
audits <- list(
  model = audit(glm(state ~ age + dose, binomial, rows)),
  refitted = audit(
    glm(visits ~ age, poisson, rows),
    metric = "squared_error", coverage = FALSE
  ),
  groups = audit(
    score ~ age + dose, rows, learner_linear(),
    group = "clinic", coverage = FALSE
  )
)

audit_meaning <- function(audit) {
  list(metrics = tidy(audit), estimators = tidy(audit, "estimators"))
}

with_meaning <- function(objects, meaning) {
  lapply(objects, function(object) c(list(object = object), meaning(object)))
}

saveRDS(compress = "xz", file = path, list(
  rows = rows, newdata = classed,
  populations = with_meaning(populations, population_meaning),
  learners = make(learner_calls), adapters = adapters,
  metrics = make(metric_calls), estimators = make(estimator_calls),
  models = with_meaning(models, model_meaning),
  results = with_meaning(results, result_meaning),
  audits = with_meaning(audits, audit_meaning)
))
