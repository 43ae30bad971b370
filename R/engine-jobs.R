# Runs jobs in C, a range of replicates at a time. A job is one case with one
# design, and a run is what all the jobs of one call share.

# Runs -------------------------------------------------------------------------

# What all the jobs of one call share. `call` is the frame of the verb.
new_run <- function(seed, threads, jobs, call = caller_env()) {
  list(
    threads = choose_threads(threads, call),
    seed = choose_seed(seed, call),
    workers = future_workers(),
    advance = new_progress(jobs, call),
    note = problem_collector(call),
    checkpoint = ignore,
    call = rlang::frame_call(call)
  )
}

# The run, with a job that counts for only `weight` of one on the progress bar.
share_of_run <- function(run, weight) {
  advance <- run$advance
  run$advance <- function(share) advance(weight * share)
  run
}

# For work that goes on after its call has ended, when there is no progress bar
# to move and nobody to warn.
quiet_run <- function(run) {
  run[c("workers", "advance", "note", "checkpoint")] <-
    list(0, ignore, ignore, ignore)
  run
}

# Starts a progress bar that shows itself only on long work, and returns a
# function that advances it by a share of one job.
new_progress <- function(jobs, frame) {
  # Whoever listens to futures' progress has loaded progressr.
  if (future_workers() > 0 && isNamespaceLoaded("progressr")) {
    return(progressr_progress(jobs, frame))
  }
  bar <- cli::cli_progress_bar(
    "Resampling",
    total = 1000 * jobs, auto_terminate = FALSE, .envir = frame
  )
  done <- 0
  function(share) {
    done <<- min(done + share, jobs)
    cli::cli_progress_update(set = floor(1000 * done), id = bar)
  }
}

# There is one step more than is reported, so that rounding cannot end the bar
# early.
progressr_progress <- function(jobs, frame) {
  report <- progressr::progressor(steps = 1000 * jobs + 1, envir = frame)
  function(share) report(amount = max(0, 1000 * share))
}

# Jobs -------------------------------------------------------------------------

#' Specify a simulation, in a form that can travel to another process
#'
#' @param case List of `population`, `learner`, `n` and `stream`, and perhaps:
#'   * `reference`, a second learner, and `metrics`, as C reads them;
#'   * `whole_data`, a flag: whether the sample is the user's own rows;
#'   * `code`, a list of the user's functions other than those of learners,
#'     whose global variables go to the workers of a future plan;
#'   * `connect`, a function of the specification, the job, the log of problems
#'     and the call to blame. It runs in the process that does the work, and
#'     returns the specification with its callbacks put in.
#' @param design List that src/ffi/job.c reads, with its `kind`.
#' @param fresh Integer vector from `fresh_rows()`, or 0 for none.
#' @noRd
new_job <- function(case, design, run, fresh = fresh_rows(case)) {
  learners <- list(learner = case$learner)
  learners$reference <- case$reference
  specification <- list(
    n = case$n, fresh_rows = rep_len(as.integer(fresh), 3), seed = run$seed,
    stream = case$stream, design = design
  )
  specification$metrics <- case[["metrics"]]
  list(
    population = case$population,
    learners = learners,
    code = case[["code"]],
    connect = case[["connect"]],
    whole_data = isTRUE(case[["whole_data"]]),
    specification = specification
  )
}

calls_r <- function(job) {
  length(learners_in_r(job$learners)) > 0 || length(job$code) > 0 ||
    !is.null(job$connect)
}

#' Feed a job's records, in order, to a consumer until it has enough
#'
#' @param state What the consumer starts from.
#' @param consume Function of the state, an array of records and the number of
#'   their first replicate. It returns the new state.
#' @param schedule Function of the state and the replicates done. It returns
#'   `until`, the count at which to ask again (no more, to stop), and
#'   `forecast`, the likely total.
#' @param as_part `NULL`, or a function of the state and the replicates done,
#'   which makes the case's part of a partial result; see R/result-partial.R.
#' @return The last state.
#' @noRd
run_job <- function(job, run, state, consume, schedule, as_part = NULL) {
  next_range <- if (run$workers > 0) {
    future_ranges(job, run)
  } else {
    local_ranges(job, run)
  }
  done <- 0
  take <- function(records) {
    if (!is.null(records)) {
      suspendInterrupts({
        state <<- consume(state, records, done)
        done <<- done + dim(records)[[3]]
      })
      if (!is.null(as_part)) run$checkpoint(function() as_part(state, done))
    }
  }
  share_left <- 1
  goal <- schedule(state, done)
  while (done < goal$until) {
    range <- withCallingHandlers(
      next_range(done, goal$until),
      cvmoments_error = function(error) take(error[["finished"]])
    )
    share <- share_left * dim(range$records)[[3]] / (goal$forecast - done)
    take(range$records)
    run$note(range$problems)
    run$advance(share)
    share_left <- share_left - share
    if (done == goal$until) {
      goal <- schedule(state, done)
    }
  }
  run$advance(share_left)
  state
}

fixed_schedule <- function(count) {
  function(state, done) list(until = count, forecast = count)
}

# All the records of a job that has few, with a column for each replicate.
# `as_part` makes a partial result from those so far.
collect_records <- function(job, run, count, as_part) {
  gather <- function(parts, records, first) c(parts, list(records))
  join <- function(parts, done) matrix(unlist(parts), ncol = done)
  so_far <- function(parts, done) as_part(join(parts, done))
  join(run_job(job, run, list(), gather, fixed_schedule(count), so_far), count)
}

defined_values <- function(records, field) {
  replace(records[field, , ], records["defined", , ] == 0, NA)
}

# Ranges -----------------------------------------------------------------------

#' A runner of ranges that works in this process, on threads
#'
#' Ranges grow until each takes long enough to hide its set-up, yet still lets
#' the progress bar move. The clock decides their sizes, which no result
#' depends on.
#'
#' @return A function that computes the next range, from replicate `first` to at
#'   most `until`, as `run_range()` does.
#' @noRd
local_ranges <- function(job, run) {
  size <- run$threads
  seconds_wanted <- NULL
  function(first, until) {
    count <- min(size, until - first)
    range <- run_range(job, first, count, run$threads, run$call)
    seconds_wanted <<- seconds_wanted %||% max(0.5, 8 * range$seconds)
    rounds <- ceiling(count * seconds_wanted / range$seconds / run$threads)
    size <<- min(rounds * run$threads, most_at_once(range$records))
    range
  }
}

#' Compute one range of replicates in this process
#'
#' @param first,count Whole numbers; replicates are counted from 0.
#' @return A list of `records`, an array by field, setting and replicate; the
#'   `problems` to warn of; and the `seconds` taken, which is never 0.
#' @noRd
run_range <- function(job, first, count, threads, call) {
  started <- proc.time()[["elapsed"]]
  log <- new.env(parent = emptyenv())
  protect <- if (calls_r(job)) with_random_state_kept else identity
  records <- protect({
    arguments <- list(
      job = connected_specification(job, log, call),
      first = first, count = count, threads = threads, log = log
    )
    withCallingHandlers(
      with_c_errors(.Call(ffi_simulate, arguments), call),
      cvmoments_error = function(error) stop(with_finished(error, log, first))
    )
  })
  log_notices(attr(records, "notices"), job$learners, log)
  attr(records, "notices") <- NULL
  seconds <- max(proc.time()[["elapsed"]] - started, 0.002)
  list(records = records, problems = log$problems, seconds = seconds)
}

# R code runs on one thread, so the replicates before the one in which it failed
# are complete. They travel with the error, perhaps from another process.
with_finished <- function(error, log, first) {
  count <- error[["replicate"]] - 1 - first
  if (isTRUE(count > 0) && !is.null(log$records)) {
    error$finished <- log$records[, , seq_len(count), drop = FALSE]
  }
  error
}

connected_specification <- function(job, log, call) {
  specification <- c(
    job$specification,
    lapply(job$learners, connect_learner, job, log, call),
    list(population = engine_population(job$population))
  )
  if (is.null(job$connect)) {
    return(specification)
  }
  job$connect(specification, job, log, call)
}

# How many replicates like those in `records` may be held at once.
most_at_once <- function(records) {
  max(1, max_record_numbers %/% prod(dim(records)[1:2]))
}

# The records held at once have at most this many numbers, whatever `reps` is.
max_record_numbers <- 2^19
