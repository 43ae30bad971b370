#ifndef CVMOMENTS_ARENA_H
#define CVMOMENTS_ARENA_H

#include <stddef.h>

typedef struct ArenaBlock ArenaBlock;

/* Owns all the memory of one call, so that an error or an interrupt can free it in one step.
 * Only the main thread allocates. */
typedef struct {
  ArenaBlock *newest;
  void (*out_of_memory)(double bytes); /* must not return */
  void (*poll)(void);                  /* may not return; optional */
} Arena;

/* Zeroed memory, never NULL. Pages that are never touched cost nothing. */
void *arena_alloc(Arena *arena, size_t count, size_t size);
void arena_release(Arena *arena);

/* Lets an interrupt through now and then, in a loop of the set-up that allocates nothing. */
static inline void arena_poll(const Arena *arena, int step) {
  if (step % 0x10000 == 0 && arena->poll != NULL) {
    arena->poll();
  }
}

#define ARENA_NEW(arena, type, count) ((type *)arena_alloc((arena), (size_t)(count), sizeof(type)))

#endif
