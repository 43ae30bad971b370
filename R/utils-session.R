# What depends on the R session: the random generator, threads and forks.

# What the package keeps between calls: the `id` of the process that loaded it,
# and the function that makes the last `partial` result.
process <- new.env(parent = emptyenv())

.onLoad <- function(libname, pkgname) {
  process$id <- Sys.getpid()
}

# Seeds ------------------------------------------------------------------------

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

# Threads ----------------------------------------------------------------------

choose_threads <- function(threads, call = caller_env()) {
  limit <- thread_limit()
  threads <- threads %||% getOption("cvmoments.threads") %||%
    default_threads(limit)
  threads <- check_whole(threads, 1, arg = "threads", call = call)
  # GNU OpenMP hangs in a forked child once the parent has used it.
  if (is_forked()) 1L else min(threads, limit)
}

# OMP_NUM_THREADS is read here, and not asked of OpenMP, because mgcv sets
# OpenMP's copy to 1 when it fits a model, and leaves it so.
thread_limit <- function() {
  wanted <- strtoi(sub(",.*", "", Sys.getenv("OMP_NUM_THREADS")), 10)
  min(.Call(ffi_thread_limit), wanted[wanted > 0], na.rm = TRUE)
}

# A worker of the user's own future plan has future loaded, and a share of the
# cores.
default_threads <- function(limit) {
  min(
    limit,
    if (under_check()) 2L,
    if (isNamespaceLoaded("future")) future::availableCores()
  )
}

# CRAN allows a check two cores.
under_check <- function() {
  any(nzchar(Sys.getenv(c("_R_CHECK_PACKAGE_NAME_", "_R_CHECK_LIMIT_CORES_"))))
}

# The process id misses a child that loaded the package after the fork, which
# only parallel's own flag reveals.
is_forked <- function() {
  is_child <- if (isNamespaceLoaded("parallel")) {
    get0("isChild", asNamespace("parallel"), inherits = FALSE)
  }
  Sys.getpid() != process$id || (is.function(is_child) && isTRUE(is_child()))
}
