#' @export
`[.cvmoments_result` <- function(x, ...) {
  part <- NextMethod()
  if (!is.data.frame(part)) {
    return(part)
  }
  intact <- !is.null(result_layout(part))
  for (name in c("details", "format_version")) {
    attr(part, name) <- if (intact) attr(x, name)
  }
  class(part) <- if (intact) class(x) else "data.frame"
  part
}

#' @export
as.data.frame.cvmoments_result <- function(x, ...) {
  as.data.frame(plain_frame(x), ...)
}

#' @export
rbind.cvmoments_result <- function(...) {
  parts <- Filter(length, list(...))
  framed <- vapply(parts, is.data.frame, logical(1))
  results <- parts[framed]
  parts[framed] <- lapply(results, plain_frame)
  verbs <- unique(vapply(results, result_verb, character(1)))
  if (length(verbs) > 1) {
    return(do.call(rbind, parts))
  }
  parts[framed] <- fill_columns(parts[framed])
  new_result(verbs, do.call(rbind, parts), bind_details(results))
}

#' Give data frames the same columns, in the order of the widest
#'
#' @param frames List of data frames.
#' @noRd
fill_columns <- function(frames) {
  columns <- unique(unlist(lapply(frames[order(-lengths(frames))], names)))
  lapply(frames, function(frame) {
    frame[setdiff(columns, names(frame))] <- list(rep(NA, nrow(frame)))
    frame[columns]
  })
}

#' Gather the details of results, except those that no key could tell apart
#'
#' @param results List of results of one verb.
#' @noRd
bind_details <- function(results) {
  results <- Filter(function(x) !is.null(result_layout(x)), results)
  keys <- bind_frames(lapply(results, function(x) {
    unique(plain_frame(x)[result_layout(x)$keys])
  }))
  shared <- keys[duplicated(keys), , drop = FALSE]
  kinds <- unlist(lapply(results, function(x) names(attr(x, "details"))))
  lapply(rlang::set_names(as.character(unique(kinds))), function(kind) {
    detail <- bind_frames(lapply(results, result_detail, kind))
    if (kind %in% kept_details && !is.null(detail)) {
      detail <- take_rows(detail, !has_match(detail[names(shared)], shared))
    }
    detail
  })
}
