#ifndef CVMOMENTS_REGION_VOTES_WALK_H
#define CVMOMENTS_REGION_VOTES_WALK_H

#include "../binomial.h"
#include "../exact.h"

/* The labels of a term's voters, as -1 and +1, add up to a random walk. The vote is the sign of
 * where the walk ends. A row in the term's `empty` region kills the walk, and the vote is then
 * 0. */

/* C's own complex type is optional, and checks every product for infinities. */
typedef struct {
  double re;
  double im;
} Complex;

static inline Complex complex_times(Complex a, Complex b) {
  return (Complex){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

/* A number close to 1 is held as its excess over 1, so that a high power of it stays accurate. This
 * is the excess of the product of two such numbers. */
static inline Complex excess_times(Complex a, Complex b) {
  const Complex product = complex_times(a, b);
  return (Complex){a.re + b.re + product.re, a.im + b.im + product.im};
}

/* The excess of a step's characteristic function, at the angle whose rotation has excess `turn`. */
static inline Complex step_excess(Mass step, double killed, Complex turn) {
  return (Complex){mass_total(step) * turn.re - killed, mass_margin(step) * turn.im};
}

/* A term's vote as a Fourier series in the end of its walk. Frequencies come in conjugate pairs
 * around the one at index `count / 2`, which is zero. */
typedef struct {
  int count;
  Complex *turn;        /* the excess of the rotation by each frequency */
  Complex *coefficient; /* times the characteristic function of the model's own rows */
} Axis;

typedef struct {
  Mass step;
  double killed;
  int rows;
} Walk;

/* How many frequencies the vote needs: 0 if the term vanishes, and 1 if its vote is certain. */
int walk_frequencies(Walk walk, double tie);

/* The series for a walk, of whose rows `own_rows` play no part in the other model. */
Axis walk_axis(Walk walk, double tie, int own_rows, Arena *arena, Monitor *monitor);

#endif
