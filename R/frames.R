# These two skip the checks and copies of data.frame() and factor().
new_frame <- function(columns, rows) {
  vctrs::new_data_frame(columns, as.integer(rows))
}

new_factor <- function(codes, levels) {
  structure(as.integer(codes), levels = levels, class = "factor")
}

# A frame of key values, each repeated, and then some columns.
keyed_frame <- function(keys, columns) {
  rows <- length(columns[[1]])
  new_frame(c(lapply(keys, rep, rows), columns), rows)
}

# Each of `parts` is a named list of data frames. Returns one such list, in
# which the frames of each name are bound together.
bind_parts <- function(parts) {
  names <- unique(unlist(lapply(parts, names)))
  lapply(rlang::set_names(names), function(name) {
    bind_frames(lapply(parts, `[[`, name))
  })
}
