#' @keywords internal
#' @useDynLib cvmoments, .registration = TRUE
#' @importFrom rlang %||% .data caller_arg caller_env current_env
"_PACKAGE"

#' @importFrom generics tidy
#' @export
generics::tidy

#' @importFrom ggplot2 autoplot
#' @export
ggplot2::autoplot
