#ifndef CVMOMENTS_INTERVAL_ROUNDS_H
#define CVMOMENTS_INTERVAL_ROUNDS_H

#include "interval_scorer.h"

/* One thread's workspace for the rounds of some methods, one method at a time. */
typedef struct Rounds Rounds;

Rounds *rounds_create(Arena *arena, const Job *job, const IntervalMethod *method, int methods,
                      Monitor *monitor);

/* The sample's rows must last until the next one. */
void rounds_start(Rounds *rounds, Worker *worker, const IntervalMethod *method, Rows sample);

/* Adds the round with that number to the tallies. */
void rounds_add(Rounds *rounds, Rng rng, int number, Tallies tallies);

#endif
