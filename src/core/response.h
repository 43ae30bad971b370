#ifndef CVMOMENTS_RESPONSE_H
#define CVMOMENTS_RESPONSE_H

#include "arena.h"

/* Each kind is one bit, so that a learner or a metric can declare the set that it takes. */
typedef enum { RESPONSE_CLASSES = 1, RESPONSE_NUMBERS = 2 } ResponseKind;

typedef unsigned ResponseKinds;

/* For a part that only passes labels and predictions on, to R or to other parts. */
#define ANY_RESPONSE (~0U)

/* What is predicted. A row holds its response as a label, which is a code for one of the distinct
 * responses, so rows of every kind are drawn and split by the same code.
 *
 * Only a learner, metric or population that declares a kind may test `kind`. Other code reads the
 * fields below it. */
typedef struct {
  ResponseKind kind;
  int labels;
  int classes;         /* the same as `labels` if those are classes; otherwise 0 */
  int outputs;         /* the numbers in one prediction */
  const double *value; /* by label; NULL for classes */

  /* A stratified split gives each of these strata its share. */
  int strata;
  const int *stratum; /* by label; NULL if the strata are the sample's quantiles of `value` */
} Response;

/* A prediction is a probability for each class. */
Response response_of_classes(Arena *arena, int classes);

/* A prediction is one number. The values need be neither in order nor distinct. */
Response response_of_numbers(int labels, const double *value);

#endif
