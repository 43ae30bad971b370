#ifndef CVMOMENTS_RULE_TRUTH_H
#define CVMOMENTS_RULE_TRUTH_H

#include "../populations/population.h"
#include "model.h"

/* One thread's workspace for the true performance of a linear rule on normal predictors. */
typedef struct RuleSpace RuleSpace;

bool rule_truth_knows(const Population *population, const Metric *metric);

/* NULL unless the predictors are normal, and the response is a number or one of two classes. */
RuleSpace *rule_space_create(Arena *arena, const Population *population, Monitor *monitor);

/* Reads the coefficients of the fitted model. Returns false if it is not a linear rule. */
bool rule_space_read(RuleSpace *space, const Model *model);

/* The true performance of the rule last read. rule_truth_knows() must hold for the metric. */
double rule_truth(RuleSpace *space, const Metric *metric);

#endif
