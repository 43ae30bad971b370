#ifndef CVMOMENTS_ENTROPY_TREES_INFORMATION_H
#define CVMOMENTS_ENTROPY_TREES_INFORMATION_H

#include "../../core/arena.h"

#include <stdbool.h>
#include <stdint.h>

/* Nats in fixed point. Only the logarithms of primes are rounded; any other is the sum over its
 * prime factors. So sums of k log k that are equal in theory are equal here, in any order of
 * addition, and a tie is a plain equality. */
typedef int64_t Information;

/* One nat, in units as fine as leave room for sums over `most` rows. */
double information_nat(int most);

/* log k, for k of at least 1. */
Information information_log(int k, double nat);

/* k log k, for k from 0 to `most`, in the units of information_nat(most). */
const Information *information_table(Arena *arena, int most);

/* Whether a / a_divisor > b / b_divisor, exactly. Nothing may be negative. */
bool information_ratio_exceeds(Information a, Information a_divisor, Information b,
                               Information b_divisor);

#endif
