#include "gain_test.h"

#include "../../core/tails.h"

#include <math.h>

Information gain_test_critical(GainTest *test, int64_t freedom) {
  Critical *slot = &test->recent[freedom % CRITICAL_SLOTS];
  if (freedom == 0) {
    return INT64_MAX;
  }
  if (slot->freedom != freedom) {
    should_stop(test->monitor, 1000 + (int64_t)(200 * sqrt((double)freedom)));
    const double gain = chi_square_critical(test->alpha, (double)freedom) / 2 * test->nat;
    *slot = (Critical){freedom, gain < 0x1p63 ? (Information)gain : INT64_MAX};
  }
  return slot->gain;
}
