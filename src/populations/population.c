#include "population.h"

#include <string.h>

Sampler sampler_create(Arena *arena, const Population *population, int n, int max_fresh_rows) {
  Sampler sampler = {.population = population,
                     .n = n,
                     .fresh_point = ARENA_NEW(arena, int, max_fresh_rows),
                     .fresh_label = ARENA_NEW(arena, int, max_fresh_rows)};
  if (population->quota != NULL) {
    sampler.places_left = ARENA_NEW(arena, int, population->data->response.classes);
  }
  if (population->type->create != NULL) {
    population->type->create(&sampler, arena);
  }
  return sampler;
}

TruthRows rows_left_out(const Sampler *sampler, int taken, int fresh_rows, Rng rng) {
  const Rows outside = {sampler->population->data->points - taken, sampler->point + taken,
                        sampler->label + taken, NULL};
  if (fresh_rows == 0) {
    return (TruthRows){.rows = outside};
  }
  for (int i = 0; i < fresh_rows; i++) {
    const int row = rng_below(&rng, outside.count);
    sampler->fresh_point[i] = outside.point[row];
    sampler->fresh_label[i] = outside.label[row];
  }
  return (TruthRows){.rows = {fresh_rows, sampler->fresh_point, sampler->fresh_label, NULL},
                     .fresh = true};
}

void sampler_open_places(Sampler *sampler) {
  const Population *population = sampler->population;
  if (population->quota != NULL) {
    memcpy(sampler->places_left, population->quota,
           (size_t)population->data->response.classes * sizeof(int));
  }
}

void sampler_shuffle(Sampler *sampler, Rng rng) {
  for (int i = sampler->n - 1; sampler->places_left != NULL && i > 0; i--) {
    const int other = rng_below(&rng, i + 1);
    swap_ints(sampler->point, i, other);
    swap_ints(sampler->label, i, other);
  }
}
