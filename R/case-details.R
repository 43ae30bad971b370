# A result's keys are short labels, which a user may choose. What they stand for
# is kept in two details: "metrics" has each metric's kind and title, and
# "cases" the name of each population's data.

case_details <- function(cases) {
  events <- lapply(cases, function(case) event_detail(case, case_keys(case)))
  list(
    metrics = metric_detail(cases),
    cases = bind_frames(lapply(cases, describe_case)),
    event = bind_frames(events)
  )
}

metric_detail <- function(cases) {
  metrics <- unlist(lapply(cases, `[[`, "metrics"), recursive = FALSE)
  fields <- c(metric = "label", kind = "kind", title = "title")
  vctrs::vec_unique(list2DF(lapply(fields, metric_facts, metrics = metrics)))
}

describe_case <- function(case) {
  keys <- list(
    population = case$population$label, learner = case$learner$label,
    n = case$n, population_title = case$population$title %||% NA_character_
  )
  keyed_frame(keys, list(metric = metric_labels(case)))
}

# The `kind` and `title` of each row's metric. They are NA where that is not
# known, as when bound results use one label for different metrics.
row_metrics <- function(x, rows = x) {
  known <- vctrs::vec_unique(
    attr(x, "details")$metrics %||% list2DF(list(metric = character()))
  )
  known <- take_rows(known, !vctrs::vec_duplicate_detect(known$metric))
  found <- match(rows$metric, known$metric)
  list(
    kind = as.character(known$kind)[found],
    title = as.character(known$title)[found]
  )
}

is_error_rate <- function(x, rows = x) {
  row_metrics(x, rows)$kind %in% "error"
}

metric_titles <- function(x, rows = x) {
  titles <- row_metrics(x, rows)$title
  ifelse(is.na(titles), as.character(rows$metric), titles)
}

# A title replaces its label where it is unambiguous. Populations that share a
# title get both, and a label that has several titles is kept as it is.
population_titles <- function(x, rows = x) {
  pairs <- unique(data.frame(
    label = as.character(x$population),
    title = as.character(row_detail(x, "cases")$population_title %||% NA)
  ))
  pairs$title[vctrs::vec_duplicate_detect(pairs$label)] <- NA
  shared <- vctrs::vec_duplicate_detect(pairs$title) |
    pairs$title %in% pairs$label
  words <- ifelse(shared, paste0(pairs$title, ": ", pairs$label), pairs$title)
  words <- ifelse(is.na(pairs$title), pairs$label, words)
  words[match(as.character(rows$population), pairs$label)]
}

# Makes a result from cases' parts, each a `table` and its details.
result_of_parts <- function(verb, parts, cases, details = list()) {
  bound <- bind_parts(parts)
  details <- c(bound[names(bound) != "table"], case_details(cases), details)
  new_result(verb, bound$table, details)
}
