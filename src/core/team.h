#ifndef CVMOMENTS_TEAM_H
#define CVMOMENTS_TEAM_H

#include "arena.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct Team Team;

/* One thread's view of the stop flag. */
typedef struct {
  Team *team;
  int64_t work_left; /* until the next look at the flag */
  int replicate;     /* what the thread is working on, for messages */
  bool on_main_thread;
  bool stopped;
  char padding[64]; /* keeps two threads' counters off one cache line */
} Watch;

/* The threads of one call, and the flag that stops them. Thread 0 is the main thread. */
struct Team {
  int threads;
  Watch *watch; /* one a thread */
  int stop;
  bool (*interrupted)(void *host); /* called on the main thread only */
  void *host;
};

typedef void (*Task)(void *context, int thread, int64_t index);

/* The most threads that this build and the OpenMP limits allow. */
int team_thread_limit(void);

Team *team_create(Arena *arena, int threads, bool (*interrupted)(void *), void *host);

/* Runs the task for each index below `count`, in no fixed order. Returns early after a stop, and
 * whatever was computed is then thrown away. Not to be nested. */
void team_run(Team *team, int64_t count, Task task, void *context);

bool watch_look(Watch *watch);

/* Counts `work`, in steps of about a nanosecond, and says whether to give up. Once true it stays
 * true. Cheap enough for all but the innermost loops. */
static inline bool watch_stop(Watch *watch, int64_t work) {
  watch->work_left -= work;
  return watch->work_left < 0 && watch_look(watch);
}

#endif
