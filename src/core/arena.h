#ifndef CVMOMENTS_ARENA_H
#define CVMOMENTS_ARENA_H

#include <setjmp.h>
#include <stddef.h>

typedef struct ArenaBlock ArenaBlock;

/* Owns all the memory of one call, so that an error or an interrupt can free it in one step.
 * Only the main thread allocates from it. Other threads have a Scratch. */
typedef struct {
  ArenaBlock *newest;
  void (*out_of_memory)(double bytes); /* must not return */
  void (*poll)(void);                  /* may not return; optional */
} Arena;

/* An arena inside another, for use on any thread. When memory runs out it jumps to `landing`, since
 * only the main thread may raise an error. */
typedef struct {
  Arena arena;
  jmp_buf landing;
  double refused; /* bytes */
} NestedArena;

/* Zeroed memory, never NULL. Pages that are never touched cost nothing. */
void *arena_alloc(Arena *arena, size_t count, size_t size);
void arena_release(Arena *arena);

/* A nested arena, which is released along with `parent` unless it has been released before. */
NestedArena *arena_nest(Arena *parent);

/* The size of the largest allocation that failed in any arena nested in `parent`, or 0 if none
 * did. */
double arena_refused(const Arena *parent);

/* Checks for an interrupt once in many steps. It is for long set-up loops that do not allocate,
 * since arena_alloc() makes the same check. */
static inline void arena_poll(const Arena *arena, int step) {
  if (step % 0x10000 == 0 && arena->poll != NULL) {
    arena->poll();
  }
}

#define ARENA_NEW(arena, type, count) ((type *)arena_alloc((arena), (size_t)(count), sizeof(type)))

#endif
