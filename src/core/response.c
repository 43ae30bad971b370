#include "response.h"

#include "dataset.h"

#define QUARTILES 4

Response response_of_classes(Arena *arena, int classes) {
  return (Response){.kind = RESPONSE_CLASSES,
                    .labels = classes,
                    .classes = classes,
                    .outputs = classes,
                    .strata = classes,
                    .stratum = first_integers(arena, classes)};
}

Response response_of_numbers(int labels, const double *value) {
  return (Response){.kind = RESPONSE_NUMBERS,
                    .labels = labels,
                    .outputs = 1,
                    .value = value,
                    .strata = QUARTILES};
}
