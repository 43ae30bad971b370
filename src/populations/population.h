#ifndef CVMOMENTS_POPULATION_H
#define CVMOMENTS_POPULATION_H

#include "../core/dataset.h"
#include "../core/rng.h"
#include "../core/threads.h"

typedef struct PopulationType PopulationType;
typedef struct Normals Normals;

/* Where samples come from. Threads share it and never change it. Its points are either fixed, or
 * made anew for each sample; `data` then has no points, and only says what the response is. */
typedef struct {
  const PopulationType *type;
  const Dataset *data;
  const int *label;       /* of a finite set of rows: by point. Otherwise NULL */
  const double *mass;     /* of a table: by class and point. Otherwise NULL */
  const int *bayes_class; /* of a table: by point. Otherwise NULL */
  const Normals *normals; /* if the predictors are normal. Otherwise NULL */
  const int *quota;       /* the rows of each class in a stratified sample. Otherwise NULL */
  bool grouped;           /* whole groups are drawn, and a sample's size counts them */
  bool calls_r;
  const void *own; /* whatever else the type needs */

  /* Hands new points to the user's R code. It is NULL unless C makes the points. */
  void (*show)(void *host, const Dataset *data);
  void *host;
} Population;

/* The rows on which a model's true performance is measured. */
typedef struct {
  Rows rows;          /* the labels are NULL for all the cells of a table */
  const double *mass; /* by class and point, where it is known */
  bool fresh;         /* a random draw, in which every row counts equally */
  const int *group;   /* by row, if the draw was of whole groups; a group's rows lie together */
} TruthRows;

/* Two models whose true performances enter a covariance need separate fresh rows, or the noise of
 * those rows would count as covariance. */
typedef enum { TEST_SET_MAIN, TEST_SET_FIRST_FOLD, TEST_SET_SECOND_FOLD, TEST_SETS } TestSet;

/* What one replicate needs of a population that makes new points. Sizes count groups, if any. */
typedef struct {
  int n;
  Rng sample_stream;
  int test_size[TEST_SETS]; /* 0 for a set that is not needed */
  Rng test_stream[TEST_SETS];
  bool ranks;
} DrawRequest;

/* New points: those of the sample, and then those of each test set. */
typedef struct {
  const Dataset *data;
  Rows sample;
  TruthRows test[TEST_SETS];
} Draw;

/* One thread's samples of n rows, or of n groups. */
typedef struct {
  const Population *population;
  int n;
  int *point;
  int *label;
  int *fresh_point;
  int *fresh_label;
  int rows;         /* in the last sample of groups */
  int *work;        /* the type's own */
  int *places_left; /* by class, while a stratified sample is drawn */
  Draw draw;        /* the replicate's new points, if the population makes any */
} Sampler;

/* A population has either the first three functions or the last. */
struct PopulationType {
  /* Allocates `point` and `label`. */
  void (*create)(Sampler *sampler, Arena *arena);

  /* The rows, or the groups, come in random order, and depend on the stream alone. */
  Rows (*draw)(Sampler *sampler, Rng rng);

  /* The rows that measure a true performance. If `fresh_rows` is 0, they are the whole population
   * outside the last sample. Otherwise that many are drawn from it. */
  TruthRows (*truth_rows)(const Sampler *sampler, int fresh_rows, Rng rng);

  /* Each part of the draw depends on its own stream and size alone. */
  Draw (*make_points)(const Population *population, const DrawRequest *request, Arena *arena,
                      Monitor *monitor);
};

static inline bool population_makes_points(const Population *population) {
  return population->type->make_points != NULL;
}

/* Real rows, drawn without replacement. */
Population *finite_population(Arena *arena, const Dataset *data, const int *label);

/* Whole groups of real rows, drawn without replacement. */
Population *grouped_population(Arena *arena, const Dataset *data, const int *label);

/* The most rows that n of its groups can hold, or 0 if it has fewer groups. */
int grouped_most_rows(const Population *population, int n);

/* Independent rows with known probabilities. NULL if nothing has mass. */
Population *table_population(Arena *arena, const Dataset *data, const double *mass);

Sampler sampler_create(Arena *arena, const Population *population, int n, int max_fresh_rows);

/* If the population makes new points, the sample was drawn with them. */
static inline Rows sampler_draw(Sampler *sampler, Rng rng) {
  const Population *population = sampler->population;
  return population_makes_points(population) ? sampler->draw.sample
                                             : population->type->draw(sampler, rng);
}

/* The truth_rows() of a sampler that lists every row of its population, with the `taken` rows of
 * the sample first. */
TruthRows rows_left_out(const Sampler *sampler, int taken, int fresh_rows, Rng rng);

/* A stratified sample is drawn with the next three functions. Each class has a number of places,
 * and a row whose class is full is passed over. The class that fills last then crowds the end of
 * the sample, so the rows must be shuffled. */
void sampler_open_places(Sampler *sampler);

static inline bool sampler_takes(Sampler *sampler, int label) {
  if (sampler->places_left == NULL) {
    return true;
  }
  const bool has_place = sampler->places_left[label] > 0;
  sampler->places_left[label] -= has_place;
  return has_place;
}

void sampler_shuffle(Sampler *sampler, Rng rng);

static inline TruthRows sampler_truth_rows(const Sampler *sampler, int fresh_rows, Rng rng) {
  return sampler->population->type->truth_rows(sampler, fresh_rows, rng);
}

static inline void swap_ints(int *list, int i, int j) {
  const int held = list[i];
  list[i] = list[j];
  list[j] = held;
}

static inline double point_mass(const Dataset *data, const double *mass, int point, int label) {
  return mass[(size_t)label * (size_t)data->points + (size_t)point];
}

#endif
