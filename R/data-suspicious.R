# Refuses text that was misread, and warns of labels that may have been.

nearly_all <- 0.9

# Up to this many whole numbers in a text column are taken for codes.
max_text_codes <- 12

# What files hold in place of a number that is not known.
missing_marks <- c(
  "?", "-", "--", "\u2013", "\u2014", ".", "..", "*", "na", "n/a", "n.a",
  "nan", "null", "\\n", "#n/a", "#null!", "#value!", "#div/0!"
)

# Digits as people write them: with a sign, separators, a currency or a percent.
number_pattern <- paste0(
  "^[-+\u2212(]?\\p{Sc}?\\h?-?[.,]?[0-9]+([.,'\u2019\\h][0-9]{2,3})*",
  "([.,][0-9]*)?(e[-+]?[0-9]+)?\\h?[%\\p{Sc}]?[-)]?$"
)

# The open end of a scale, or a step within one: "3+", "<5", "4 or more", "2b".
code_pattern <- paste0(
  "^([<>\u2264\u2265]=? ?[0-9]+|",
  "[0-9]+ ?([+a-z]|[-\u2013] ?[0-9]+|(or|and) .+))$"
)

# Takes what encode_column() returns. A column that is not text gives NULL.
count_labels <- function(encoded) {
  column <- encoded$column
  attribute <- encoded$attribute
  if (column$type %in% c("factor", "character")) {
    counts <- tabulate(attribute$code + 1L, attribute$levels)
    new_label_counts(column$labels, counts, declared = column$type == "factor")
  }
}

# `declared` is whether the user said that these are labels, as a factor does.
new_label_counts <- function(labels, counts, declared) {
  used <- counts > 0
  list(labels = labels[used], counts = counts[used], declared = declared)
}

# The labels of named text columns, joined.
tally_text <- function(columns, declared = FALSE) {
  join_label_counts(lapply(columns, function(x) {
    labels <- distinct_labels(spellings_in(x))
    counts <- tabulate(match(unclass(x), labels), length(labels))
    new_label_counts(labels, counts, declared)
  }))
}

# Each kind of trouble is reported once, for all the columns that have it. Text
# that a term computes, as `substr(postcode, 1, 3)` does, is meant as text.
check_labels <- function(label_counts, source, call) {
  if (length(label_counts) == 0) {
    return(invisible())
  }
  text <- join_label_counts(label_counts)
  numeric <- check_numeric_text(text, source, call)
  check_spellings(text, call)
  rows <- sum_by_column(text$counts, text)
  distinct <- !numeric & rows >= 10 & text$sizes >= nearly_all * rows
  if (any(distinct)) {
    warn_identifier(text$names[distinct])
  }
}

# These take values as they stand, so misread text misleads them as it would a
# learner. Any other function, such as factor() or sub(), may be the remedy.
value_functions <- c(
  "==", "!=", "<", "<=", ">", ">=", "%in%", "+", "-", "*", "/", "^", "(", "I",
  "abs", "bs", "cut", "exp", "ifelse", "interaction", "log", "log10", "log1p",
  "log2", "ns", "pmax", "pmin", "poly", "rank", "rcs", "scale", "sqrt"
)

# The text columns that calls among `variables` hand straight to `functions`.
text_operands <- function(variables, functions, source) {
  operands <- function(expr) {
    args <- as.list(expr)[-1]
    own <- if (rlang::is_call(expr, functions)) Filter(is.symbol, args)
    c(as.character(own), unlist(lapply(Filter(is.call, args), operands)))
  }
  names <- unlist(lapply(Filter(is.call, variables), operands))
  names <- intersect(names, names(source$columns))
  Filter(is.character, select_columns(names, source))
}

check_operands <- function(variables, source, call) {
  if (!any(vapply(variables, is.call, NA))) {
    return(invisible())
  }
  text <- tally_text(text_operands(variables, value_functions, source))
  check_numeric_text(text, source, call)
  check_case(text, call)
  # as.numeric() rightly makes "?" missing, but it would do the same to "1,5".
  converters <- c("as.numeric", "as.double", "as.integer")
  converted <- text_operands(variables, converters, source)
  for (name in names(converted)) {
    stray <- stray_values(spellings_in(converted[[name]]), Inf)
    lost <- stray[grepl(number_pattern, stray, perl = TRUE)]
    if (length(lost) > 0) {
      refuse_numeric_text(name, lost, call)
    }
  }
}

# Join the labels of all columns, so that each pattern is matched only once.
join_label_counts <- function(label_counts) {
  field <- function(name) unname(lapply(label_counts, `[[`, name))
  sizes <- lengths(field("labels"))
  labels <- as.character(unlist(field("labels")))
  list(
    labels = labels,
    stems = label_stems(labels),
    counts = unlist(field("counts")),
    column = rep.int(seq_along(sizes), sizes),
    names = names(label_counts),
    sizes = sizes,
    declared = as.logical(unlist(field("declared")))
  )
}

sum_by_column <- function(x, text) {
  ends <- cumsum(text$sizes)
  totals <- c(0, cumsum(as.double(x)))
  totals[ends + 1] - totals[ends - text$sizes + 1]
}

# Refuses columns of numbers that were read as text. Returns, for each, whether
# it is a factor of such numbers, which draws a warning.
check_numeric_text <- function(text, source, call) {
  numeric <- find_numeric_text(text) | has_dropped_words(text, source)
  numeric <- numeric & text$names %in% names(source$columns)
  labels_of <- function(found) {
    columns <- select_columns(text$names[found], source)
    unlist(lapply(columns, spellings_in), use.names = FALSE)
  }
  refused <- numeric & !text$declared
  if (any(refused)) {
    refuse_numeric_text(text$names[refused], labels_of(refused), call)
  }
  if (any(numeric)) {
    warn_numeric_levels(text$names[numeric], labels_of(numeric))
  }
  numeric
}

# A row of units or totals has no response, and so is dropped. But its words
# have made text of the numbers in the rows that are kept.
has_dropped_words <- function(text, source) {
  unlike <- !is_readable(text$labels) | has_leading_zero(text$stems)
  open <- !text$declared & sum_by_column(unlike, text) == 0 & text$sizes > 2 &
    sum_by_column(text$counts, text) < source$rows
  open[open] <- vapply(select_columns(text$names[open], source), function(x) {
    is.character(x) && !all(is_readable(x) | is_blank(x))
  }, logical(1))
  open
}

# Says, for each column, whether it holds amounts rather than codes.
find_numeric_text <- function(text) {
  stems <- text$stems
  if (!any(grepl("[0-9]", stems, perl = TRUE))) {
    return(logical(length(text$sizes)))
  }
  total <- function(x) sum_by_column(x, text)
  number <- grepl(number_pattern, stems, perl = TRUE)
  whole <- grepl("^-?[0-9]+$", stems, perl = TRUE)
  mark <- stems %in% missing_marks
  word <- !number & !mark & nzchar(stems)
  share <- function(x) total(number * x) / pmax(total((number | word) * x), 1)
  numbers <- total(number)
  marked <- total(mark | (number & !is_readable(text$labels))) > 0
  stray <- marked | total(word) > 0
  # Postcodes and their like have leading zeros, or all have one long width.
  one_width <- total(whole & nchar(stems) >= 4) == numbers &
    total(whole & !duplicated(text$column * 1e3 + nchar(stems) * whole)) == 1
  codes <- total(has_leading_zero(stems)) > 0 | (one_width & !stray)
  fractions <- total(number & !whole) > 0
  amounts <- numbers > max_text_codes | (fractions & numbers > 2)
  by_rows <- share(text$counts)
  by_labels <- share(1)
  odd <- total(word & !grepl(code_pattern, stems, perl = TRUE)) > 0
  ifelse(
    text$declared,
    stray & pmin(by_rows, by_labels) >= nearly_all,
    (marked | odd | amounts) & pmax(by_rows, by_labels) >= nearly_all
  ) & (!codes | (fractions & marked))
}

has_leading_zero <- function(x) {
  grepl("^0[0-9]+$", x, perl = TRUE)
}

is_readable <- function(x) {
  !is.na(suppressWarnings(as.double(enc2utf8(x))))
}

# A word such as "unknown" shows the user the cause more clearly than a number
# with a comma does, so words are listed first.
stray_values <- function(labels, most = 3) {
  labels <- unique(tidy_labels(labels[!is_readable(labels)]))
  labels <- labels[!is_blank(labels)]
  utils::head(labels[order(grepl("[0-9]", labels))], most)
}

stray_advice <- c(
  x = "R does not read {.val {stray}} as {?a number/numbers}.",
  i = "Read the file again with {.arg na.strings} set to its marks for missing
       values and {.arg dec} to its decimal mark, or mend those values and use
       {.fn as.numeric}."
)

refuse_numeric_text <- function(columns, labels, call) {
  stray <- stray_values(labels)
  raise_error(
    c(
      "Column{?s} {.var {columns}} {?is/are} text, but nearly all numbers.",
      if (length(stray) > 0) stray_advice,
      i = if (length(stray) == 0) "Use {.fn as.numeric} if they are amounts.",
      i = "Use {.fn factor} if they are labels."
    ),
    "data", call
  )
}

warn_numeric_levels <- function(columns, labels) {
  raise_warning(
    c(
      "The factor{?s} {.var {columns}} {?has/have} levels that are nearly all
       numbers. Each is taken as a label, with no order.",
      stray_advice
    ),
    "numeric_text",
    .envir = rlang::env(stray = stray_values(labels))
  )
}

check_spellings <- function(text, call) {
  twins <- find_twins(text$stems, text)
  if (!is.null(twins)) {
    check_case(text, call)
    warn_similar_labels(twins$columns, twins$examples)
  }
}

check_case <- function(text, call) {
  open <- !text$declared[text$column]
  twins <- find_twins(fold_case(tidy_labels(text$labels)), text, open)
  if (!is.null(twins) && !anyDuplicated(tidy_labels(twins$examples))) {
    refuse_case(twins$columns, twins$examples, call)
  }
}

# Returns the `columns` in which two labels that are `open` to doubt have the
# same `form`, and the first such labels as `examples`. Or returns NULL.
find_twins <- function(form, text, open = TRUE) {
  key <- as.double(match(form, form)) * length(text$sizes) + text$column
  twins <- which(duplicated(key) & open)
  if (length(twins) > 0) {
    list(
      columns = text$names[unique(text$column[twins])],
      examples = utils::head(text$labels[key == key[[twins[[1]]]]], 3)
    )
  }
}

# "Aa" and "aa" are two genotypes, but "Yes" and "yes" are one answer.
refuse_case <- function(columns, examples, call) {
  raise_error(
    c(
      "Column{?s} {.var {columns}} {?has/have} labels that differ only in letter
       case.",
      x = "For example, {.val {examples}}.",
      i = "Use {.fn tolower} if they mean the same, or {.fn factor} if they
           differ."
    ),
    "data", call
  )
}

# New labels are normal, unless one is nearly the same as a training label, or
# no label in the column was seen in training.
check_unseen <- function(x, labels, name, any_seen, call) {
  unseen <- if (is_labelled(x)) unclass(x) else x
  unseen <- check_encoding(unique(as.character(unseen)), name, "newdata", call)
  twins_by <- function(form) {
    twin <- match(form(tidy_labels(unseen)), form(tidy_labels(labels)))
    first <- utils::head(which(!is.na(twin)), 1)
    c(unseen[first], labels[twin[first]])
  }
  if (is.character(x) && length(twins_by(fold_case)) > 0) {
    refuse_case(name, twins_by(fold_case), call)
  } else if (length(twins_by(label_stems)) > 0) {
    warn_similar_labels(name, twins_by(label_stems))
  } else if (!any_seen) {
    raise_warning(
      c(
        "No label in column {.var {name}} of {.arg newdata} was seen in
         training.",
        x = "It has {.val {utils::head(unseen, 3)}}, and training had
             {.val {utils::head(labels, 3)}}.",
        i = "Code the column as it was coded in training."
      ),
      "unseen_labels"
    )
  }
}

warn_similar_labels <- function(columns, examples) {
  # cli would collapse the very spaces that matter.
  examples <- gsub(" ", "\u00a0", examples)
  raise_warning(
    c(
      "Column{?s} {.var {columns}} {?has/have} labels that look alike.",
      x = "For example, {.val {examples}}.",
      i = "They are kept apart. If they mean the same, merge them with
           {.fn trimws}, {.fn tolower}, {.fn sub} or
           {.fn utf8::utf8_normalize}."
    ),
    "similar_labels"
  )
}

warn_identifier <- function(columns) {
  raise_warning(
    c(
      "Column{?s} {.var {columns}} {?has/have} a different label in nearly every
       row, like an identifier.",
      i = "Leave an identifier out, as in {.code class ~ . - id}, and convert
           dates with {.fn as.Date}."
    ),
    "identifier"
  )
}
