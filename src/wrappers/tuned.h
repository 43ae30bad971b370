#ifndef CVMOMENTS_TUNED_H
#define CVMOMENTS_TUNED_H

#include "tuning.h"
#include "wrapper.h"

/* Scores its inner learners on the training rows, and fits the best. Its plan is a Tuning. */
extern const LearnerType tuned_learner;

/* The winning candidate's score in tuning, as it is and with its bias corrected. Both are NaN
 * unless the model is tuned by a Tuning that reports the same metrics. */
extern const EstimatorType tuning_estimator;
extern const EstimatorType corrected_tuning_estimator;

#endif
