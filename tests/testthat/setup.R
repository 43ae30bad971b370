# CRAN allows two threads, and a progress bar would break tests of silence.
withr::local_options(
  list(cvmoments.threads = 2, cli.progress_show_after = Inf),
  .local_envir = testthat::teardown_env()
)
