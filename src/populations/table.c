#include "population.h"

typedef struct {
  int point;
  int label;
} Outcome;

/* Walker's alias method: a column is its own outcome below the threshold, and another above. */
typedef struct {
  uint32_t threshold;
  Outcome outcome[2];
} AliasColumn;

typedef struct {
  int outcomes; /* pairs of point and class that have mass */
  const AliasColumn *alias;
  int supported; /* points that have mass */
  int *support;
} Table;

/* Tops up each short column from a tall one. Heights average 1. */
static void level_columns(Arena *arena, AliasColumn *column, double *height, int count) {
  int *pending = ARENA_NEW(arena, int, count); /* short ones from the front, tall from the back */
  int shorts = 0;
  int first_tall = count;
  for (int i = 0; i < count; i++) {
    pending[height[i] < 1 ? shorts++ : --first_tall] = i;
  }
  for (int step = 0; shorts > 0 && first_tall < count; step++) {
    arena_poll(arena, step);
    const int low = pending[--shorts];
    const int tall = pending[first_tall];
    column[low].threshold = (uint32_t)(height[low] * 0x1p32);
    column[low].outcome[1] = column[tall].outcome[0];
    height[tall] = (height[tall] + height[low]) - 1;
    if (height[tall] < 1) {
      first_tall++;
      pending[shorts++] = tall;
    }
  }
}

static void build_alias(Arena *arena, const Population *population, Table *table, double total) {
  AliasColumn *column = ARENA_NEW(arena, AliasColumn, table->outcomes);
  double *height = ARENA_NEW(arena, double, table->outcomes);
  int count = 0;
  for (int i = 0; i < table->supported; i++) {
    arena_poll(arena, i);
    for (int c = 0; c < population->data->response.classes; c++) {
      const Outcome outcome = {table->support[i], c};
      const double mass = point_mass(population->data, population->mass, outcome.point, c);
      if (mass > 0) {
        height[count] = mass / total * table->outcomes;
        column[count++] = (AliasColumn){0, {outcome, outcome}};
      }
    }
  }
  level_columns(arena, column, height, count);
  table->alias = column;
}

static Rows draw_rows(const Table *table, Rng rng, int count, int *point, int *label) {
  const AliasColumn *alias = table->alias;
  const uint64_t outcomes = (uint64_t)table->outcomes;
  for (int i = 0; i < count; i++) {
    /* One word scaled to the columns: the whole part picks one, and the fraction a height in it. */
    const uint64_t word = rng_next(&rng);
    const uint64_t scaled = (word >> 32) * outcomes + (((word & UINT32_MAX) * outcomes) >> 32);
    const AliasColumn *column = &alias[scaled >> 32];
    const Outcome outcome = column->outcome[(uint32_t)scaled >= column->threshold];
    point[i] = outcome.point;
    label[i] = outcome.label;
  }
  return (Rows){count, point, label, NULL};
}

static void create(Sampler *sampler, Arena *arena) {
  sampler->point = ARENA_NEW(arena, int, sampler->n);
  sampler->label = ARENA_NEW(arena, int, sampler->n);
}

static Rows draw(Sampler *sampler, Rng rng) {
  const Table *table = sampler->population->own;
  if (sampler->places_left == NULL) {
    return draw_rows(table, rng, sampler->n, sampler->point, sampler->label);
  }
  sampler_open_places(sampler);
  for (int i = 0; i < sampler->n; i += sampler_takes(sampler, sampler->label[i])) {
    draw_rows(table, (Rng){rng_next(&rng)}, 1, sampler->point + i, sampler->label + i);
  }
  sampler_shuffle(sampler, rng);
  return (Rows){sampler->n, sampler->point, sampler->label, NULL};
}

static TruthRows truth_rows(const Sampler *sampler, int fresh_rows, Rng rng) {
  const Table *table = sampler->population->own;
  const Rows rows =
      fresh_rows > 0 ? draw_rows(table, rng, fresh_rows, sampler->fresh_point, sampler->fresh_label)
                     : (Rows){table->supported, table->support, NULL, NULL};
  return (TruthRows){rows, sampler->population->mass, fresh_rows > 0, NULL};
}

static const PopulationType table_type = {create, draw, truth_rows, NULL};

Population *table_population(Arena *arena, const Dataset *data, const double *mass) {
  int *bayes_class = ARENA_NEW(arena, int, data->points);
  Table *table = ARENA_NEW(arena, Table, 1);
  table->support = ARENA_NEW(arena, int, data->points);
  double total = 0;
  for (int point = 0; point < data->points; point++) {
    double largest = 0;
    for (int c = 0; c < data->response.classes; c++) {
      const double here = point_mass(data, mass, point, c);
      total += here;
      table->outcomes += here > 0;
      if (here > largest) {
        largest = here;
        bayes_class[point] = c;
      }
    }
    if (largest > 0) {
      table->support[table->supported++] = point;
    }
  }
  if (table->outcomes == 0) {
    return NULL;
  }
  Population *population = ARENA_NEW(arena, Population, 1);
  *population = (Population){
      .type = &table_type, .data = data, .mass = mass, .bayes_class = bayes_class, .own = table};
  build_alias(arena, population, table, total);
  return population;
}
