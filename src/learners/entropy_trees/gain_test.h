#ifndef CVMOMENTS_ENTROPY_TREES_GAIN_TEST_H
#define CVMOMENTS_ENTROPY_TREES_GAIN_TEST_H

#include "../../core/threads.h"
#include "information.h"

/* The critical value for some degrees of freedom. The G-squared statistic is twice the gain, so the
 * value is held as a gain. */
typedef struct {
  int64_t freedom;
  Information gain; /* the most that is not significant */
} Critical;

#define CRITICAL_SLOTS 256

/* The likelihood-ratio test, with the critical values that it has needed lately. */
typedef struct {
  double alpha;
  double nat; /* in the units of the gains */
  Monitor *monitor;
  Critical *recent; /* by degrees of freedom, modulo CRITICAL_SLOTS */
} GainTest;

Information gain_test_critical(GainTest *test, int64_t freedom);

#endif
