# Encodes one predictor, beside a response that alternates between two classes.
encode_one <- function(x) {
  data <- data.frame(y = rep_len(c("p", "q"), NROW(x)))
  data$x <- x
  encode_data(y ~ x, data)
}

attribute_of <- function(x) {
  encode_one(x)$dataset$attributes$x
}

new_attribute_of <- function(x, new) {
  newdata <- data.frame(other = seq_along(new))
  newdata$x <- new
  encode_new_data(encode_one(x)$blueprint, newdata)$attributes$x
}

# cli wraps messages, so any space in `pattern` may be a line break.
wrapped <- function(pattern) {
  gsub(" ", "\\s+", pattern, fixed = TRUE)
}

expect_data_error <- function(object, pattern) {
  testthat::expect_error(
    object, wrapped(pattern),
    class = "cvmoments_error_data"
  )
}

expect_data_warning <- function(object, pattern, kind) {
  testthat::expect_warning(
    object, wrapped(pattern),
    class = paste0("cvmoments_warning_", kind)
  )
}
