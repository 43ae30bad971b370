# Returns the predictors `x` at the rows kept, their `dataset` for C, the
# `label_counts` of text columns, and the `blueprint` that encodes new rows.
encode_predictors <- function(formula, model, response, source, call) {
  rows <- response$rows
  variables <- lapply(model$variables, fit_polynomial, source, call)
  values <- evaluate_terms(variables, source, call)
  values <- as_plain_values(values, source, call)
  blueprint <- freeze_terms(variables, values, source)
  check_response_unread(formula[[2]], variables, blueprint$pooled, source, call)

  whole <- unorder_crossed(values, model$terms)
  widths <- basis_widths(whole)
  values <- split_bases(whole)
  if (length(rows) < source$rows) {
    values <- lapply(values, keep_rows, rows)
  }
  encoded <- lapply(values, encode_column)
  values <- lapply(values, label_missing_level)
  label_counts <- lapply(encoded, count_labels)
  field <- function(name) lapply(encoded, `[[`, name)

  attributes <- field("attribute")
  plan <- NULL
  if (any(widths > 1) || any(lengths(model$terms) > 1)) {
    plan <- plan_products(model, widths, encoded, length(rows), call)
    plan <- c(plan, list(widths = widths, columns = field("column")))
    blueprint$plan <- plan
    products <- lapply(plan$products, compute_product, attributes)
    values <- append_products(values, products, plan)
    encoded <- append_products(encoded, lapply(products, encode_column), plan)
  }
  dataset <- new_dataset(length(rows), levels(response$y), field("attribute"))
  dataset$no_intercept <- if (lacks_intercept(model, whole, plan)) TRUE
  list(
    x = new_frame(values, length(rows)),
    dataset = with_parts(dataset, plan, attributes),
    label_counts = label_counts,
    blueprint = c(list(columns = field("column")), blueprint)
  )
}

# The columns that the formula reads but that are not predictors themselves,
# and labelled codes as they were given, for learners that compute a formula
# afresh from their training rows.
underlying_columns <- function(variables, x, rows, source) {
  names <- intersect(columns_read(variables), names(source$columns))
  labelled <- vapply(select_columns(names, source), is_labelled, logical(1))
  names <- names[labelled | !names %in% names(x)]
  if (length(names) > 0) {
    columns <- lapply(select_columns(names, source), vctrs::vec_slice, rows)
    new_frame(columns, length(rows))
  }
}
