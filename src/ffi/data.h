#ifndef CVMOMENTS_FFI_DATA_H
#define CVMOMENTS_FFI_DATA_H

#include "../core/dataset.h"
#include "read.h"

/* Reads the fields `response_kind` and `classes`, which counts the labels of any kind. For numbers,
 * `response` has the value of each label. */
Response ffi_response(Arena *arena, SEXP data);

/* A list of those fields, and either `grid` (a table's extents, without the class) or `points` and
 * `attributes`. Each attribute is a list of `levels`, `code` and, if it is numeric, `value`. Points
 * may also have a `group`. */
const Dataset *ffi_dataset(Arena *arena, SEXP data);

#endif
