#include "information.h"

#include <math.h>

/* No sum exceeds twice `most` log `most`. */
double information_nat(int most) {
  double nat = 0x1p34;
  while (most * log1p(most) * nat >= 0x1p62) {
    nat /= 2;
  }
  return nat;
}

static Information log_of_prime(int prime, double nat) {
  return llround(log(prime) * nat);
}

Information information_log(int k, double nat) {
  Information sum = 0;
  for (int factor = 2; factor <= k / factor; factor++) {
    for (; k % factor == 0; k /= factor) {
      sum += log_of_prime(factor, nat);
    }
  }
  return k > 1 ? sum + log_of_prime(k, nat) : sum;
}

const Information *information_table(Arena *arena, int most) {
  Information *table = ARENA_NEW(arena, Information, most + 1);
  const double nat = information_nat(most);
  for (int k = 2; k <= most; k++) {
    arena_poll(arena, k);
    if (table[k] == 0) { /* no smaller prime divides it */
      const Information log_prime = log_of_prime(k, nat);
      for (int64_t power = k; power <= most; power *= k) {
        for (int64_t multiple = power; multiple <= most; multiple += power) {
          table[multiple] += log_prime;
        }
      }
    }
    table[k] *= k;
  }
  return table;
}

typedef struct {
  uint64_t high;
  uint64_t low;
} Product;

static Product multiply(uint64_t a, uint64_t b) {
  const uint64_t lows = (a & UINT32_MAX) * (b & UINT32_MAX);
  const uint64_t cross = (a >> 32) * (b & UINT32_MAX) + (lows >> 32);
  const uint64_t other_cross = (a & UINT32_MAX) * (b >> 32) + (cross & UINT32_MAX);
  return (Product){(a >> 32) * (b >> 32) + (cross >> 32) + (other_cross >> 32), a * b};
}

bool information_ratio_exceeds(Information a, Information a_divisor, Information b,
                               Information b_divisor) {
  if (a_divisor == b_divisor) {
    return a > b;
  }
  const Product left = multiply((uint64_t)a, (uint64_t)b_divisor);
  const Product right = multiply((uint64_t)b, (uint64_t)a_divisor);
  return left.high != right.high ? left.high > right.high : left.low > right.low;
}
