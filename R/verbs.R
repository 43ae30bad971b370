# Printing, tidying, binding, differences() and recommend() know a verb only
# through its record. The method of `verb_record()` that returns it stands
# beside the verb.

result_verbs <- c(
  "cv_estimate", "cv_interval", "cv_compare", "cv_error", "estimator_moments",
  "cv_moments", "holdout_moments", "learning_curve", "cv_coverage",
  "sample_size"
)

verb_record <- function(x) {
  UseMethod("verb_record")
}

# The record of a verb that is known by its name.
record_of_verb <- function(verb) {
  verb_record(structure(list(), class = verb))
}

#' The record of a verb
#'
#' @param title String that heads the print-out.
#' @param keys Names of the columns that tell rows apart, and come first.
#' @param last_keys Names of further keys, which follow the statistics.
#' @param optional_keys Keys that only some results have. They come last, and
#'   join the heading.
#' @param quiet_keys The keys that are printed only where rows differ in them.
#' @param statistics Names of the statistics, in order of interest. Each has a
#'   record; see R/statistics.R.
#' @param exact The statistics that are never simulated, and so have no column
#'   of standard errors.
#' @param heading The keys that head a group of rows in the print-out.
#'   `recommend()` and `differences()` work within such groups.
#' @param setting `NULL`, or the key whose values are tried on the same samples.
#'   A verb that has one works with `replicates()` and `differences()`.
#' @param kept Names of the details that `tidy(x, what)` returns.
#' @param unpack Function of such a detail, the result and a call, which makes
#'   the data frame that the user sees.
#' @param format Function of a result and a statistic's name, which returns the
#'   column as text.
#' @param group_notes,notes Functions of a result that return sentences to print
#'   under each group of rows, and under the whole table.
#' @param choose `NULL`, or a function of one group's rows and a tolerance,
#'   which returns the `row` that `recommend()` chooses and the `reason`.
#' @param choose_by The statistics that `choose` reads.
#' @noRd
new_verb <- function(title, keys, statistics, exact = character(),
                     last_keys = setdiff("metric", keys),
                     optional_keys = character(), quiet_keys = character(),
                     heading = intersect(c(keys, last_keys), case_key_names),
                     setting = NULL, kept = character(),
                     unpack = function(detail, x, call) detail,
                     format = format_with_errors,
                     group_notes = no_notes, notes = no_notes,
                     choose = NULL, choose_by = character()) {
  as.list(environment())
}

case_key_names <- c("population", "learner", "reference", "n", "metric")

no_notes <- function(x) {
  character()
}

# The verbs whose records have a field, such as "choose".
verbs_with <- function(field) {
  Filter(function(verb) !is.null(record_of_verb(verb)[[field]]), result_verbs)
}

# NA for anything that is not a result.
verb_of <- function(x) {
  class(x)[match("cvmoments_result", class(x)[-1])]
}

# The verb's record, with the keys and statistics that this result has. It is
# NULL if too few are left, since dplyr or `$<-` may have changed any column.
result_layout <- function(x) {
  layout <- verb_record(x)
  optional <- intersect(layout$optional_keys, names(x))
  layout$heading <- c(layout$heading, optional)
  layout$keys <- c(layout$keys, layout$last_keys, optional)
  numeric <- names(Filter(is.numeric, unclass(x)))
  layout$statistics <- intersect(layout$statistics, numeric)
  if (length(layout$statistics) > 0 && all(layout$keys %in% names(x))) layout
}

result_keys <- function(x) {
  record <- verb_record(x)
  intersect(c(record$keys, record$last_keys, record$optional_keys), names(x))
}
