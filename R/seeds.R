choose_seed <- function(seed, call = caller_env()) {
  largest <- .Machine$integer.max
  check_whole(
    seed %||% sample.int(largest, 1), -largest,
    arg = "seed", call = call
  )
}

# Seeds R's generator alike in every session, whatever kind it was using.
set_portable_seed <- function(seed) {
  set.seed(seed, "Mersenne-Twister", "Inversion", "Rejection")
}

# withr::with_preserve_seed() would not restore the generator's kind in a
# session that has drawn nothing yet.
with_random_state_kept <- function(expr) {
  global <- globalenv()
  state <- global$.Random.seed
  kinds <- RNGkind()
  on.exit({
    # Restoring the old "Rounding" sampler warns, and the user chose it.
    suppressWarnings(RNGkind(kinds[[1]], kinds[[2]], kinds[[3]]))
    if (is.null(state)) {
      rm(".Random.seed", envir = global)
    } else {
      global$.Random.seed <- state
    }
  })
  expr
}
