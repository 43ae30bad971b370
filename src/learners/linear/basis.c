#include "basis.h"

#include <math.h>
#include <string.h>

#define LARGEST_ALIASED_REMAINDER 1e-3

static size_t triangle_start(int column) {
  return (size_t)column * ((size_t)column + 1) / 2;
}

Basis basis_create(Arena *arena, int max_rank, double tolerance) {
  return (Basis){.tolerance = tolerance,
                 .matrix.column = ARENA_NEW(arena, double *, max_rank),
                 .original = ARENA_NEW(arena, int, max_rank),
                 .triangle = ARENA_NEW(arena, double, triangle_start(max_rank)),
                 .overlap = ARENA_NEW(arena, double, max_rank)};
}

/* The remainder below which a column counts as aliased. R compares what is left of a column with
 * its size before centring. The cap keeps a column that R would drop only for lying far from
 * zero. */
static double aliased_remainder(double tolerance, Scale scale) {
  return fmin(tolerance * hypot(1, scale.mean * scale.factor), LARGEST_ALIASED_REMAINDER);
}

/* Takes the basis out of the column, and returns the root mean square of what is left. */
static double project_out(Basis *basis, double *column, double *loading) {
  const Matrix q = basis->matrix;
  dot_columns(q, column, basis->overlap);
  for (int j = 0; j < q.columns; j++) {
    basis->overlap[j] /= -q.rows;
    loading[j] -= basis->overlap[j];
  }
  add_columns(q, basis->overlap, column);
  return sqrt(dot(q.rows, column, column) / q.rows);
}

static void add_unless_aliased(Basis *basis, double *column, int original, double tolerance) {
  Matrix *q = &basis->matrix;
  double *loading = basis->triangle + triangle_start(q->columns);
  memset(loading, 0, (size_t)q->columns * sizeof(double));
  double remainder = project_out(basis, column, loading);
  /* Cancellation leaves a small remainder short of orthogonal, and a second pass mends that. */
  if (remainder >= tolerance && remainder < 0.5) {
    remainder = project_out(basis, column, loading);
  }
  if (remainder < tolerance) {
    return;
  }
  for (int i = 0; i < q->rows; i++) {
    column[i] /= remainder;
  }
  loading[q->columns] = remainder;
  basis->original[q->columns] = original;
  q->column[q->columns++] = column;
}

void basis_find(Basis *basis, Matrix x, const Coding *coding, Monitor *monitor) {
  Matrix *q = &basis->matrix;
  q->rows = x.rows;
  q->columns = 0;
  for (int j = 0; j < x.columns && q->columns < x.rows; j++) {
    if (should_stop(monitor, matrix_work(*q))) {
      return;
    }
    add_unless_aliased(basis, x.column[j], j,
                       aliased_remainder(basis->tolerance, coding->scale[j]));
  }
}

void basis_restore(const Basis *basis, double *on_basis, int columns, double *coefficient) {
  memset(coefficient, 0, (size_t)columns * sizeof(double));
  for (int j = basis->matrix.columns - 1; j >= 0; j--) {
    const double *loading = basis->triangle + triangle_start(j);
    const double value = on_basis[j] / loading[j];
    coefficient[basis->original[j]] = value;
    add_multiple(j, -value, loading, on_basis);
  }
}
