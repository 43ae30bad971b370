#ifndef CVMOMENTS_CORE_TAILS_H
#define CVMOMENTS_CORE_TAILS_H

/* Tails of distributions, and their inverses. Unlike R's, these are safe on any thread. */

/* The logarithms of p-values, which stay apart where the p-values themselves would all be 0. */
double chi_square_log_tail(double statistic, double freedom);
double f_log_tail(double statistic, double freedom, double residual_freedom);

/* The value that a chi-square variable exceeds with probability `alpha`. */
double chi_square_critical(double alpha, double freedom);

/* Clopper and Pearson's limit: the chance of success at which so many successes, or more, have
 * probability `alpha`. Neither count needs to be whole. */
double binomial_lower_limit(double successes, double trials, double alpha);

#endif
