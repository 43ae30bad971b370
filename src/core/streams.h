#ifndef CVMOMENTS_STREAMS_H
#define CVMOMENTS_STREAMS_H

#include "rng.h"

/* What a random stream is for. */
typedef enum {
  FOR_SAMPLE,
  FOR_SHUFFLE,
  FOR_FIT,
  FOR_TIES,
  FOR_TRUTH,
  FOR_PAIR,
  FOR_RESAMPLING,
  FOR_ESTIMATE
} Purpose;

static inline Rng stream_for(Rng replicate, Purpose purpose, int setting) {
  return rng_branch(replicate, (uint64_t)setting << 8 | purpose);
}

#endif
