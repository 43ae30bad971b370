#include "arena.h"

#include <stdint.h>
#include <stdlib.h>

/* The header fills a cache line, so that two threads' blocks never share one. */
#define HEADER_BYTES 64

struct ArenaBlock {
  ArenaBlock *older;
};

void *arena_alloc(Arena *arena, size_t count, size_t size) {
  /* Setting up a large problem allocates between its steps, so it can be interrupted here. */
  arena_poll(arena, 0);
  ArenaBlock *block = NULL;
  if (size == 0 || count <= (SIZE_MAX / 2) / size) {
    block = calloc(1, HEADER_BYTES + count * size);
  }
  if (block == NULL) {
    arena->out_of_memory((double)count * (double)size);
    return NULL;
  }
  block->older = arena->newest;
  arena->newest = block;
  return (char *)block + HEADER_BYTES;
}

void arena_release(Arena *arena) {
  while (arena->newest != NULL) {
    ArenaBlock *older = arena->newest->older;
    free(arena->newest);
    arena->newest = older;
  }
}
