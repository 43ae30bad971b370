#ifndef CVMOMENTS_SORT_H
#define CVMOMENTS_SORT_H

typedef struct {
  double key;
  int index;
} Keyed;

/* A stable sort by increasing key. `spare` is as long as `items`, and either may be returned. */
const Keyed *sort_keyed(Keyed *items, Keyed *spare, int count);

/* A stable sort of `count` indices by key_of[index], which is below `keys`. Those with key k are
 * written to `sorted` from start[k] up to start[k + 1]. */
void sort_indices(const int *index, int count, const int *key_of, int keys, int *start,
                  int *sorted);

#endif
