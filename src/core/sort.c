#include "sort.h"

#include <stdbool.h>
#include <string.h>

/* Choosing by a pointer compiles to no branch, which unordered keys would mispredict. */
static void merge(const Keyed *left, const Keyed *middle, const Keyed *end, Keyed *into) {
  const Keyed *right = middle;
  while (left < middle && right < end) {
    const bool from_right = right->key < left->key;
    *into++ = *(from_right ? right : left);
    right += from_right;
    left += !from_right;
  }
  while (left < middle) {
    *into++ = *left++;
  }
  while (right < end) {
    *into++ = *right++;
  }
}

const Keyed *sort_keyed(Keyed *items, Keyed *spare, int count) {
  for (int run = 1; run < count; run *= 2) {
    for (int first = 0; first < count; first += 2 * run) {
      const int middle = count - first > run ? first + run : count;
      const int end = count - middle > run ? middle + run : count;
      merge(items + first, items + middle, items + end, spare + first);
    }
    Keyed *merged = spare;
    spare = items;
    items = merged;
  }
  return items;
}

/* Each start is first set to the end of its run, and moves down as the run fills from the back. */
void sort_indices(const int *index, int count, const int *key_of, int keys, int *start,
                  int *sorted) {
  memset(start, 0, ((size_t)keys + 1) * sizeof(int));
  for (int i = 0; i < count; i++) {
    start[key_of[index[i]]]++;
  }
  for (int key = 0; key < keys; key++) {
    start[key + 1] += start[key];
  }
  for (int i = count - 1; i >= 0; i--) {
    sorted[--start[key_of[index[i]]]] = index[i];
  }
}
