#ifndef CVMOMENTS_BINOMIAL_H
#define CVMOMENTS_BINOMIAL_H

/* Whole numbers from `first` to `last`, both included. */
typedef struct {
  int first;
  int last;
} Span;

/* The counts that are at least `cutoff` times as likely as the mode, which is always among them.
 * Writes their probabilities to the same places in `pmf`, and leaves the rest of it alone. */
Span binomial_bulk(int trials, double chance, double cutoff, double *pmf);

/* The chance that none of `trials` draws hits a set of this probability. */
double binomial_none(int trials, double chance);

/* n choose k, exact while it is below 2^53 / n. */
double binomial_coefficient(int n, int k);

#endif
