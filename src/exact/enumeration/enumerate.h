#ifndef CVMOMENTS_ENUMERATION_ENUMERATE_H
#define CVMOMENTS_ENUMERATION_ENUMERATE_H

#include "../exact.h"
#include "scorer.h"

/* Moments of agreement for any number of classes, from a fit to every possible count table. */
typedef struct Enumeration Enumeration;

/* Every model has at most the learner's `max_rows` rows. A model that is tested on another's
 * training row has at most `most_crossed_rows`, which is 0 if no model is. */
Enumeration *enumeration_create(const Learner *learner, const Outcomes *outcomes,
                                int most_crossed_rows, Arena *arena, Threads *threads);

/* Writes the first two moments of the true agreement of a model with so many rows. */
void enumerate_moments(Enumeration *enumeration, int rows, double moment[2]);

/* The expected product of the agreements of two separate fits. */
double enumerate_product(Enumeration *enumeration, const Pairing *pairing);

#endif
