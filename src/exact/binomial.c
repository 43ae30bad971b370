#include "binomial.h"

#include <math.h>

/* Ratios of neighbours, outward from the mode, neither underflow nor need a log-gamma. */
Span binomial_bulk(int trials, double chance, double cutoff, double *pmf) {
  if (chance <= 0 || chance >= 1) {
    const int certain = chance <= 0 ? 0 : trials;
    pmf[certain] = 1;
    return (Span){certain, certain};
  }
  const double odds = chance / (1 - chance);
  const int peak = (int)((trials + 1.0) * chance);
  const int mode = peak < trials ? peak : trials;
  Span bulk = {mode, mode};
  double total = pmf[mode] = 1;
  for (; bulk.last < trials && pmf[bulk.last] >= cutoff; bulk.last++) {
    pmf[bulk.last + 1] = pmf[bulk.last] * (odds * (trials - bulk.last) / (bulk.last + 1));
    total += pmf[bulk.last + 1];
  }
  for (; bulk.first > 0 && pmf[bulk.first] >= cutoff; bulk.first--) {
    pmf[bulk.first - 1] = pmf[bulk.first] * (bulk.first / (odds * (trials - bulk.first + 1)));
    total += pmf[bulk.first - 1];
  }
  const double scale = 1 / total;
  for (int count = bulk.first; count <= bulk.last; count++) {
    pmf[count] *= scale;
  }
  return bulk;
}

double binomial_none(int trials, double chance) {
  return chance < 1 ? exp(trials * log1p(-chance)) : trials == 0;
}

double binomial_coefficient(int n, int k) {
  const int fewer = k < n - k ? k : n - k;
  double ways = fewer >= 0;
  for (int i = 1; i <= fewer; i++) {
    ways = ways * (n - fewer + i) / i;
  }
  return ways;
}
