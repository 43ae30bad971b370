#define _POSIX_C_SOURCE 200809L /* NOLINT: asks for nanosleep() */

#include "team.h"

#include <time.h>

#ifdef _OPENMP
#include <omp.h>
#endif

#define WORK_BETWEEN_LOOKS 1000000

int team_thread_limit(void) {
#ifdef _OPENMP
  const int wanted = omp_get_max_threads();
  const int limit = omp_get_thread_limit();
  return wanted < limit ? wanted : limit;
#else
  return 1;
#endif
}

Team *team_create(Arena *arena, int threads, bool (*interrupted)(void *), void *host) {
  Team *team = ARENA_NEW(arena, Team, 1);
  *team = (Team){threads, ARENA_NEW(arena, Watch, threads), 0, interrupted, host};
  for (int thread = 0; thread < threads; thread++) {
    team->watch[thread] =
        (Watch){.team = team, .work_left = WORK_BETWEEN_LOOKS, .on_main_thread = thread == 0};
  }
  return team;
}

static int load_shared(const int *shared) {
  int value = 0;
#ifdef _OPENMP
#pragma omp atomic read
#endif
  value = *shared;
  return value;
}

static int64_t add_shared(int64_t *shared, int64_t amount) {
  int64_t before = 0;
#ifdef _OPENMP
#pragma omp atomic capture
#endif
  {
    before = *shared;
    *shared += amount;
  }
  return before;
}

bool watch_look(Watch *watch) {
  Team *team = watch->team;
  if (watch->on_main_thread && !watch->stopped && team->interrupted(team->host)) {
#ifdef _OPENMP
#pragma omp atomic write
#endif
    team->stop = 1;
  }
  watch->stopped = load_shared(&team->stop) != 0;
  watch->work_left = watch->stopped ? -1 : WORK_BETWEEN_LOOKS;
  return watch->stopped;
}

typedef struct {
  Task task;
  void *context;
  int64_t count;
  int64_t stride; /* indices claimed at a time, so that tiny tasks do not fight over `next` */
  int64_t next;
} Queue;

static void work_through(Queue *queue, Watch *watch, int thread) {
  const Queue job = {queue->task, queue->context, queue->count, queue->stride, 0};
  for (;;) {
    const int64_t first = add_shared(&queue->next, job.stride);
    for (int64_t index = first; index < first + job.stride; index++) {
      if (index >= job.count || watch_stop(watch, 100)) {
        return;
      }
      job.task(job.context, thread, index);
    }
  }
}

#ifdef _OPENMP
/* Only the main thread can see an interrupt, so it must not idle at the barrier while another
 * thread is in a long task. */
static void watch_until_finished(Watch *watch, int64_t *finished, int threads) {
  const struct timespec pause = {0, 100000};
  while (add_shared(finished, 0) < threads) {
    nanosleep(&pause, NULL);
    watch_stop(watch, pause.tv_nsec);
  }
}

static void work_in_parallel(Team *team, Queue *queue) {
  int64_t finished = 0;
#pragma omp parallel num_threads(team->threads)
  {
    const int thread = omp_get_thread_num();
    work_through(queue, &team->watch[thread], thread);
    add_shared(&finished, 1);
    if (thread == 0) {
      watch_until_finished(&team->watch[0], &finished, omp_get_num_threads());
    }
  }
}
#endif

void team_run(Team *team, int64_t count, Task task, void *context) {
  Queue queue = {task, context, count, 1 + count / (256 * (int64_t)team->threads), 0};
#ifdef _OPENMP
  /* One thread stays clear of OpenMP, which hangs after a fork and cannot be left by a jump. */
  if (team->threads > 1 && count > 1) {
    work_in_parallel(team, &queue);
    return;
  }
#endif
  work_through(&queue, &team->watch[0], 0);
}
