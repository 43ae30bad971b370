#ifndef CVMOMENTS_REDUCER_H
#define CVMOMENTS_REDUCER_H

/* Running sums from which any mean or covariance of a record's fields follows, with its jackknife.
 *
 * Replicate r goes to bin r % bins. For each setting and bin, `sums` holds the upper triangle, by
 * column, of the summed outer products of (1, fields - origin). The origin is the first record,
 * which keeps small variances from cancelling and makes that of a constant exactly 0. */
typedef struct {
  int fields;
  int settings;
  int bins;
  const double *origin; /* by setting and field */
  double *sums;         /* by setting, bin and product */
  double *deviation;    /* room for fields + 1 numbers */
} Reducer;

static inline int reducer_products(int fields) {
  return (fields + 1) * (fields + 2) / 2;
}

/* Records must arrive in order of replicate, so that the sums do not depend on the threads. */
void reducer_add(const Reducer *reducer, int first, int count, const double *records);

#endif
