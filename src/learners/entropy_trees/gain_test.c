#include "gain_test.h"

#include "chi_square.h"

Information gain_test_critical(GainTest *test, int64_t freedom) {
  Critical *slot = &test->recent[freedom % CRITICAL_SLOTS];
  if (freedom == 0) {
    return INT64_MAX;
  }
  if (slot->freedom != freedom) {
    const double gain = chi_square_critical(test->alpha, freedom, test->monitor) / 2 * test->nat;
    *slot = (Critical){freedom, gain < 0x1p63 ? (Information)gain : INT64_MAX};
  }
  return slot->gain;
}
