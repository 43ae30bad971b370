# Returns codes from 0 for the rows kept, in order of first appearance.
read_group <- function(group, rows, source, call) {
  used <- which(names(source$columns) == group)
  source <- read_classed_columns(source, used, call)
  x <- evaluate_terms(as_variable(group), source, call)[[1]][rows]
  if (has_text(x)) {
    x <- group_labels(x, group, source$arg, call)
  } else if (is_classed_number(x)) {
    # As text, 64-bit identifiers keep the digits that a double would lose.
    x <- replace(as.character(x), is.na(x), NA)
  }
  missing <- sum(is.na(x))
  if (missing > 0) {
    raise_error(
      c(
        "The {.arg group} column {.var {group}} is missing or blank in
         {missing} row{?s}.",
        i = "Remove such rows, or give each a group of its own."
      ),
      "data", call
    )
  }
  as.vector(vctrs::vec_group_id(x)) - 1L
}

# A group that is spelt in two ways would be split, and so would leak.
group_labels <- function(x, group, arg, call) {
  labels <- as.character(read_text(x, group, arg, call))
  labels[is_blank(labels)] <- NA
  column <- rlang::set_names(list(labels), group)
  check_spellings(tally_text(column, declared = is.factor(x)), call)
  labels
}

check_group_unused <- function(group, formula, terms, call) {
  read <- c(all.vars(formula[[2]]), columns_read(terms))
  if (group %in% read) {
    raise_error(
      c(
        "{.var {group}} is the {.arg group}, so {.arg formula} cannot use it.",
        i = "Take it out of {.arg formula}. A {.code .} leaves it out already."
      ),
      "argument", call
    )
  }
}
