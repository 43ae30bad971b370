#include "estimator_table.h"

#include <string.h>

extern const EstimatorType none_estimator;
extern const EstimatorType held_out_estimator;
extern const EstimatorType pooled_estimator;
extern const EstimatorType by_metric_estimator;
extern const EstimatorType apparent_estimator;
extern const EstimatorType no_information_estimator;
extern const EstimatorType out_of_bag_estimator;
extern const EstimatorType weighted_estimator;
extern const EstimatorType weighted_plus_estimator;
extern const EstimatorType optimism_estimator;

static const EstimatorType *const built_in[] = {
    &none_estimator,       &held_out_estimator, &pooled_estimator,
    &by_metric_estimator,  &apparent_estimator, &no_information_estimator,
    &out_of_bag_estimator, &weighted_estimator, &weighted_plus_estimator,
    &optimism_estimator,
};

const EstimatorType *estimator_type(const char *name) {
  for (size_t i = 0; i < sizeof built_in / sizeof built_in[0]; i++) {
    if (strcmp(built_in[i]->name, name) == 0) {
      return built_in[i];
    }
  }
  return NULL;
}
