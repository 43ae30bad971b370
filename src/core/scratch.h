#ifndef CVMOMENTS_SCRATCH_H
#define CVMOMENTS_SCRATCH_H

#include "threads.h"

/* Memory that one thread fills afresh again and again, as when a model is rebuilt on other data.
 * It is freed with the arena that it came from, which may be another scratch's. */
typedef struct {
  NestedArena *memory;
  Monitor *monitor;
} Scratch;

Scratch scratch_create(Arena *parent, Monitor *monitor);

/* Frees the memory of the last fill, and calls `fill` with the empty arena. Nothing else may
 * allocate from it. Returns false after a stop, and the memory must not then be read. Running out
 * of memory stops every thread. */
bool scratch_fill(Scratch scratch, void (*fill)(Arena *arena, void *context), void *context);

/* On the main thread, once the others are done: raises the error if a scratch ran out of memory. */
void scratch_report(const Arena *arena);

#endif
