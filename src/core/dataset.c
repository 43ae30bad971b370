#include "dataset.h"

#include "rng.h"

#include <stdint.h>

const int *first_integers(Arena *arena, int count) {
  int *integer = ARENA_NEW(arena, int, count);
  for (int i = 0; i < count; i++) {
    integer[i] = i;
  }
  return integer;
}

Rows rows_of_points(Arena *arena, int points, const int *label) {
  return (Rows){points, first_integers(arena, points), label, NULL};
}

int dataset_most_levels(const Dataset *data) {
  int most = 0;
  for (int j = 0; j < data->attributes; j++) {
    const Attribute *attribute = &data->attribute[j];
    if (!attribute_is_numeric(attribute) && attribute->levels > most) {
      most = attribute->levels;
    }
  }
  return most;
}

const Dataset *dataset_grid(Arena *arena, int attributes, const int *levels, Response response) {
  int points = 1;
  for (int j = 0; j < attributes; j++) {
    points *= levels[j];
  }
  Attribute *attribute = ARENA_NEW(arena, Attribute, attributes);
  int run = 1;
  for (int j = 0; j < attributes; j++) {
    int *code = ARENA_NEW(arena, int, points);
    const int period = run * levels[j];
    for (int point = 0; point < points; point++) {
      code[point] = point < period ? point / run : code[point - period];
    }
    attribute[j] = (Attribute){.levels = levels[j], .code = code};
    run = period;
  }
  Dataset *data = ARENA_NEW(arena, Dataset, 1);
  *data = (Dataset){.points = points,
                    .response = response,
                    .attributes = attributes,
                    .attribute = attribute,
                    .distinct = true};
  return data;
}

/* Bins are closed on the right, as cut() makes them from R's default quantile(). Quantile i lies at
 * or above the value of rank floor((known - 1) i / bins) and below the next value, so the ranks
 * alone settle every bin. A value that only test points have joins the bin of the next value above
 * it, or else the last bin. */
static Attribute bin_attribute(Arena *arena, const Attribute *numeric, const Dataset *data,
                               int bins) {
  const int points = data->points;
  const int counted = points - data->test_points;
  int *size = ARENA_NEW(arena, int, numeric->levels + 1);
  for (int point = 0; point < counted; point++) {
    size[numeric->code[point]]++;
  }
  const int64_t last_rank = counted - size[numeric->levels] - 1;

  int *bin_of = ARENA_NEW(arena, int, numeric->levels + 1);
  int used = 0;
  int64_t below = 0;
  int64_t previous_cuts = -1;
  for (int level = 0; level < numeric->levels; level++) {
    const int64_t cuts_below = below == 0 || last_rank < 1 ? 0 : (below * bins - 1) / last_rank;
    used += cuts_below != previous_cuts && (below <= last_rank || level == 0);
    previous_cuts = cuts_below;
    bin_of[level] = used - 1;
    below += size[level];
  }
  bin_of[numeric->levels] = used;

  int *code = ARENA_NEW(arena, int, points);
  for (int point = 0; point < points; point++) {
    code[point] = bin_of[numeric->code[point]];
  }
  return (Attribute){.levels = used, .code = code};
}

const Dataset *dataset_binned(Arena *arena, const Dataset *data, int bins) {
  Dataset *binned = ARENA_NEW(arena, Dataset, 1);
  Attribute *attribute = ARENA_NEW(arena, Attribute, data->attributes);
  *binned = *data;
  binned->attribute = attribute;
  for (int j = 0; j < data->attributes; j++) {
    attribute[j] = data->attribute[j];
    if (attribute_is_numeric(&attribute[j])) {
      attribute[j] = bin_attribute(arena, &data->attribute[j], data, bins);
      binned->distinct = false;
    }
  }
  return binned;
}

static bool points_equal(const Dataset *data, int a, int b) {
  for (int j = 0; j < data->attributes; j++) {
    if (data->attribute[j].code[a] != data->attribute[j].code[b]) {
      return false;
    }
  }
  return true;
}

static uint64_t point_hash(const Dataset *data, int point) {
  uint64_t hash = 0;
  for (int j = 0; j < data->attributes; j++) {
    hash = (hash + (uint64_t)data->attribute[j].code[point]) * RNG_INCREMENT;
  }
  return rng_mix(hash);
}

/* A cell is named by its first point. */
const int *dataset_cells(Arena *arena, const Dataset *data) {
  if (data->distinct) {
    return first_integers(arena, data->points);
  }
  int *cell = ARENA_NEW(arena, int, data->points);
  const uint64_t buckets = 2 * (uint64_t)data->points + 1;
  int *occupant = ARENA_NEW(arena, int, buckets); /* a point plus one, or 0 if free */
  for (int point = 0; point < data->points; point++) {
    arena_poll(arena, point);
    uint64_t bucket = point_hash(data, point) % buckets;
    while (occupant[bucket] != 0 && !points_equal(data, occupant[bucket] - 1, point)) {
      bucket = (bucket + 1) % buckets;
    }
    if (occupant[bucket] == 0) {
      occupant[bucket] = point + 1;
    }
    cell[point] = occupant[bucket] - 1;
  }
  return cell;
}
