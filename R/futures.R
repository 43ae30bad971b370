#' Threads, processes and seeds
#'
#' One seed gives one result on a given platform and build, for any number of
#' threads or workers: each replicate has its own random streams, and results
#' are added up in replicate order.
#'
#' @section Threads:
#' Built-in learners run on OpenMP threads. `threads = NULL` takes the option
#' `cvmoments.threads`, or else all that OpenMP allows. A build without OpenMP
#' and a forked process, as in [parallel::mclapply()], use one. Long work shows
#' a progress bar, and an interrupt stops it within a second.
#'
#' @section Other processes and machines:
#' Under any [future::plan()] but `sequential`, ranges of replicates go to its
#' workers, each of which uses one thread and needs cvmoments installed. This is
#' how learners written in R use more than one core. The global variables and
#' packages that their functions mention go with them. Progress is then
#' reported through [progressr::with_progress()]. If a worker dies, the call
#' fails with an error of class `cvmoments_error_worker`.
#'
#' @name parallel_work
NULL

#' The number of workers in the user's plan, or 0 to work in this process
#'
#' @noRd
future_workers <- function() {
  if (!isNamespaceLoaded("future") || inherits(future::plan(), "sequential")) {
    return(0)
  }
  # Job schedulers report an infinite number.
  min(future::nbrOfWorkers(), 256)
}

#' A source of ranges that sends them to future's workers
#'
#' @inheritParams run_job
#' @return A function, as from `local_ranges()`.
#' @noRd
future_ranges <- function(job, run) {
  rlang::check_installed("future.apply", "to work under a future plan.")
  needs <- learner_globals(job$learners)
  function(first, most, step) {
    count <- min(most, job$most_at_once * run$workers)
    # Several ranges a worker, so that each reports progress as it goes.
    ends <- unique(round(seq(0, count, length.out = 4 * run$workers + 1)))
    ranges <- Map(c, first + ends[-length(ends)], diff(ends))
    with_worker_errors(
      with_random_state_kept(future.apply::future_lapply(
        ranges, run_remote_range,
        job = job, advance = run$advance, step = step, blame = list(run$call),
        future.globals = needs$globals, future.seed = NULL,
        future.packages = c("cvmoments", needs$packages)
      )),
      run$call
    )
  }
}

#' @param range Two whole numbers: the first replicate and the count.
#' @param job List from `new_job()`.
#' @param advance Function that reports progress.
#' @param step Number: the progress of one replicate.
#' @param blame List that holds the call, which would otherwise be evaluated.
#' @noRd
run_remote_range <- function(range, job, advance, step, blame) {
  result <- run_range(job, range[[1]], range[[2]], 1L, blame[[1]])
  advance(step * range[[2]])
  result
}

#' The global variables and packages that learners written in R mention
#'
#' @param learners List of learners.
#' @noRd
learner_globals <- function(learners) {
  found <- lapply(Filter(is_written_in_r, learners), function(learner) {
    functions <- list(
      .fit = learner$settings$fit, .predict = learner$settings$predict
    )
    future::getGlobalsAndPackages(
      quote(list(.fit, .predict)), list2env(functions, parent = baseenv())
    )
  })
  globals <- do.call(c, unname(lapply(found, function(x) unclass(x$globals))))
  wanted <- setdiff(names(globals), c(".fit", ".predict"))
  list(
    globals = as.list(globals[wanted]),
    packages = unique(unlist(lapply(found, `[[`, "packages")))
  )
}

#' @param expr Expression that waits for futures.
#' @param call Call to blame.
#' @noRd
with_worker_errors <- function(expr, call) {
  tryCatch(expr, FutureError = function(error) {
    raise_error(
      c(
        "A worker of the future plan failed, so there is no result.",
        i = "Set the plan again; the same {.arg seed} repeats the run."
      ),
      "worker", call,
      parent = error
    )
  })
}

#' @inheritParams new_progress
#' @return A function, as from `new_progress()`, that works on any worker.
#' @noRd
future_progress <- function(jobs, call) {
  # One step more than is reported, so that rounding cannot end the bar early.
  report <- if (rlang::is_installed("progressr")) {
    progressr::progressor(steps = 1000 * jobs + 1, envir = call)
  }
  package_closure(
    function(share) if (!is.null(report)) report(amount = max(0, 1000 * share)),
    report = report
  )
}
