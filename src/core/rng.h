#ifndef CVMOMENTS_RNG_H
#define CVMOMENTS_RNG_H

#include <stdint.h>

/* SplitMix64 (Steele, Lea and Flood, 2014). Its state is one word, so a stream costs nothing to
 * start, and every replicate, purpose and setting can have its own. */
typedef struct {
  uint64_t state;
} Rng;

#define RNG_INCREMENT UINT64_C(0x9e3779b97f4a7c15)

static inline uint64_t rng_mix(uint64_t word) {
  word = (word ^ (word >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
  word = (word ^ (word >> 27)) * UINT64_C(0x94d049bb133111eb);
  return word ^ (word >> 31);
}

/* The stream that `key` names under `parent`, which does not advance. */
static inline Rng rng_branch(Rng parent, uint64_t key) {
  return (Rng){rng_mix(rng_mix(parent.state) + (key + 1) * RNG_INCREMENT)};
}

static inline uint64_t rng_next(Rng *rng) {
  rng->state += RNG_INCREMENT;
  return rng_mix(rng->state);
}

/* Uniform on [0, 1). */
static inline double rng_uniform(Rng *rng) {
  return (double)(int64_t)(rng_next(rng) >> 11) * 0x1p-53;
}

/* Uniform on 0, ..., bound - 1. Scaling 64 bits leaves a bias below bound / 2^64. */
static inline int rng_below(Rng *rng, int bound) {
  const uint64_t word = rng_next(rng);
  const uint64_t carry = ((word & UINT32_MAX) * (uint64_t)bound) >> 32;
  return (int)(((word >> 32) * (uint64_t)bound + carry) >> 32);
}

#endif
