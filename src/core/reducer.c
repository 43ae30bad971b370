#include "reducer.h"

#include <stddef.h>

static void add_products(const double *restrict deviation, int terms, double *restrict sums) {
  for (int column = 0; column < terms; sums += ++column) {
    if (deviation[column] != 0) {
      for (int row = 0; row <= column; row++) {
        sums[row] += deviation[row] * deviation[column];
      }
    }
  }
}

void reducer_add(const Reducer *reducer, int first, int count, const double *records) {
  const size_t products = (size_t)reducer_products(reducer->fields);
  double *deviation = reducer->deviation;
  deviation[0] = 1;
  for (int replicate = first; replicate < first + count; replicate++) {
    const double *origin = reducer->origin;
    double *sums = reducer->sums + (size_t)(replicate % reducer->bins) * products;
    for (int setting = 0; setting < reducer->settings; setting++) {
      for (int field = 1; field <= reducer->fields; field++) {
        deviation[field] = *records++ - *origin++;
      }
      add_products(deviation, reducer->fields + 1, sums);
      sums += (size_t)reducer->bins * products;
    }
  }
}
