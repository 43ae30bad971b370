#ifndef CVMOMENTS_ENUMERATION_SCORER_H
#define CVMOMENTS_ENUMERATION_SCORER_H

#include "../../learners/learner.h"
#include "count_tables.h"

/* What one row can be: the pairs of a point and a class that have any probability. */
typedef struct {
  int count;
  const int *point;
  const int *label;
  const double *chance;
  const double *mass; /* the same chances for every point, and within it every class */
} Outcomes;

/* One thread's workspace for fitting a learner to count tables. */
typedef struct Scorer Scorer;

/* `mass` has a run of `classes` numbers for each point. */
Outcomes outcomes_create(const Dataset *data, const double *mass, Arena *arena);

/* The learner must predict all points in one batch, and must ignore the order of its rows. */
Scorer *scorer_create(const Learner *learner, const Outcomes *outcomes, Arena *arena,
                      Monitor *monitor);

/* Writes the expected agreement on a row of each outcome. */
void score_outcomes(Scorer *scorer, CountTable table, double *agreement);

/* Writes the first two moments of the true agreement, over the learner's own draws. */
void score_truth(Scorer *scorer, CountTable table, double moment[2]);

#endif
