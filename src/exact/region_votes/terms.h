#ifndef CVMOMENTS_REGION_VOTES_TERMS_H
#define CVMOMENTS_REGION_VOTES_TERMS_H

#include "regions.h"

/* The vote of a histogram or a random tree is a sum of terms. Each is the vote of the rows in one
 * region, cast on the cells of `target`, provided that no row is in `empty`. */
typedef struct {
  int voters;
  int empty; /* within `voters`, or NO_REGION */
  int target;
  double sign;
  /* The path that a tree must take for the term to count. A leaf is reached by any. */
  unsigned before; /* a bit set of attributes, in any order */
  unsigned last;   /* the bit of the attribute after them; 0 for a leaf */
} VoteTerm;

typedef struct {
  Regions regions;
  int count;
  const VoteTerm *term;
} VoteTerms;

/* Leaves out the terms whose target never occurs. */
VoteTerms terms_create(const Problem *problem, bool tree);

/* The chance that a tree takes the term's path. */
double term_chance(const VoteTerms *terms, const VoteTerm *term);

/* The chance that one and the same tree takes both paths. */
double term_joint_chance(const VoteTerms *terms, const VoteTerm *a, const VoteTerm *b);

/* The expected product of the two models' agreements. */
double expected_product(const Problem *problem, const VoteTerms *terms, const Pairing *pairing);

/* The size of that work for one model: its terms that do not vanish, and their frequencies. */
typedef struct {
  int terms;
  double frequencies;
} Spectrum;

Spectrum spectrum_size(const Problem *problem, const VoteTerms *terms, int rows);

#endif
