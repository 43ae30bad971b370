#include "../learners/entropy_trees/decision_tree.h"
#include "call.h"
#include "parts.h"

#include <limits.h>
#include <string.h>

/* In R a tree is a list of vectors with an element a node, and a matrix of the nodes' class counts.
 * Indices start at 1, and NA is none. */
enum { AT_PARENT, AT_ATTRIBUTE, AT_LEVEL, AT_LOWER, AT_UPPER, AT_MISSING, AT_CLASS, AT_COUNTS };

/* fit_model() in R reports this limit. */
#define MAX_COUNTS 100000000

static int index_to_r(int index) {
  return index == TREE_NONE ? NA_INTEGER : index + 1;
}

static double bound_to_r(double bound) {
  return isnan(bound) ? NA_REAL : bound;
}

static SEXP count_classes(Arena *arena, DecisionTree *tree, Rows rows) {
  const size_t nodes = (size_t)tree->nodes;
  const size_t classes = (size_t)tree->data->response.classes;
  int *reached = ARENA_NEW(arena, int, rows.count);
  decision_tree_reach(tree, rows.count, rows.point, reached);

  SEXP counts = Rf_allocMatrix(INTSXP, tree->nodes, tree->data->response.classes);
  int *count = memset(INTEGER(counts), 0, nodes * classes * sizeof(int));
  for (int i = 0; i < rows.count; i++) {
    count[(size_t)rows.label[i] * nodes + (size_t)reached[i]]++;
  }
  for (int *in_class = count; in_class < count + nodes * classes; in_class += nodes) {
    for (int node = tree->nodes - 1; node > 0; node--) {
      in_class[tree->node[node].parent] += in_class[node];
    }
  }
  return counts;
}

static SEXP add_column(SEXP list, int position, SEXPTYPE type, int length) {
  return SET_VECTOR_ELT(list, position, Rf_allocVector(type, length));
}

static SEXP write_tree(Arena *arena, DecisionTree *tree, Rows rows) {
  const char *names[] = {"parent",  "attribute", "level",  "lower", "upper",
                         "missing", "class",     "counts", ""};
  SEXP list = PROTECT(Rf_mkNamed(VECSXP, names));
  int *parent = INTEGER(add_column(list, AT_PARENT, INTSXP, tree->nodes));
  int *attribute = INTEGER(add_column(list, AT_ATTRIBUTE, INTSXP, tree->nodes));
  int *level = INTEGER(add_column(list, AT_LEVEL, INTSXP, tree->nodes));
  double *lower = REAL(add_column(list, AT_LOWER, REALSXP, tree->nodes));
  double *upper = REAL(add_column(list, AT_UPPER, REALSXP, tree->nodes));
  int *missing = LOGICAL(add_column(list, AT_MISSING, LGLSXP, tree->nodes));
  int *label = INTEGER(add_column(list, AT_CLASS, INTSXP, tree->nodes));
  for (int i = 0; i < tree->nodes; i++) {
    const TreeNode *node = &tree->node[i];
    parent[i] = index_to_r(node->parent);
    attribute[i] = index_to_r(node->attribute);
    level[i] = index_to_r(node->branch.level);
    lower[i] = bound_to_r(node->branch.lower);
    upper[i] = bound_to_r(node->branch.upper);
    missing[i] = node->branch.missing;
    label[i] = index_to_r(node->label);
  }
  if ((int64_t)tree->nodes * tree->data->response.classes <= MAX_COUNTS) {
    SET_VECTOR_ELT(list, AT_COUNTS, count_classes(arena, tree, rows));
  }
  UNPROTECT(1);
  return list;
}

static SEXP fit_model(Call *call, SEXP arguments) {
  const Dataset *data = ffi_dataset(&call->arena, ffi_field(arguments, "data"));
  ffi_require(data->points >= 1 && data->points <= MAX_ROWS, "points");
  const int *label = ffi_ints(arguments, "label", data->points, 0, data->response.labels - 1);
  const Rows rows = rows_of_points(&call->arena, data->points, label);
  const Learner *learner =
      ffi_prepared_learner(&call->arena, ffi_field(arguments, "learner"), data, rows.count, 1);
  ffi_require(learner->type->predict_class == decision_tree_predict, "kind");

  Monitor *monitor = ffi_threads(call, 1)->monitor;
  DecisionTree *tree = learner->type->create(learner, &call->arena, monitor);
  learner->type->fit(tree, rows, (Rng){0});
  return monitor->stopped ? R_NilValue : write_tree(&call->arena, tree, rows);
}

SEXP ffi_model_fit(SEXP arguments) {
  return ffi_call(fit_model, arguments);
}

static SEXP read_column(SEXP list, const char *name, int type, int length) {
  SEXP column = ffi_field(list, name);
  ffi_require(TYPEOF(column) == type && XLENGTH(column) == length, name);
  return column;
}

static int index_from_r(int index, int count, const char *name) {
  ffi_require(index == NA_INTEGER || (index >= 1 && index <= count), name);
  return index == NA_INTEGER ? TREE_NONE : index - 1;
}

/* A branch is for missing values, or has a level (if nominal) or a bound (if numeric). */
static bool branch_suits(Branch branch, const Attribute *attribute) {
  const bool has_level = branch.level != TREE_NONE;
  const bool has_bound = !isnan(branch.lower) || !isnan(branch.upper);
  if (attribute_is_numeric(attribute)) {
    return !has_level && (has_bound || branch.missing);
  }
  return !has_bound && has_level != branch.missing;
}

static void link_to_parent(DecisionTree *tree, int child) {
  const TreeNode *node = &tree->node[child];
  ffi_require(node->parent != TREE_NONE, "parent");
  TreeNode *parent = &tree->node[node->parent];
  if (parent->children == 0) {
    parent->first_child = child;
  }
  ffi_require(child == parent->first_child + parent->children, "parent");
  ffi_require(parent->attribute != TREE_NONE &&
                  branch_suits(node->branch, &tree->data->attribute[parent->attribute]),
              "attribute");
  parent->children++;
}

static void read_nodes(DecisionTree *tree, SEXP list) {
  const int *parent = INTEGER(read_column(list, "parent", INTSXP, tree->nodes));
  const int *attribute = INTEGER(read_column(list, "attribute", INTSXP, tree->nodes));
  const int *level = INTEGER(read_column(list, "level", INTSXP, tree->nodes));
  const double *lower = REAL(read_column(list, "lower", REALSXP, tree->nodes));
  const double *upper = REAL(read_column(list, "upper", REALSXP, tree->nodes));
  const int *missing = LOGICAL(read_column(list, "missing", LGLSXP, tree->nodes));
  const int *label = ffi_ints(list, "class", tree->nodes, 1, tree->data->response.classes);
  for (int i = 0; i < tree->nodes; i++) {
    ffi_require(missing[i] != NA_LOGICAL, "missing");
    tree->node[i] = (TreeNode){
        .branch = {lower[i], upper[i], index_from_r(level[i], INT_MAX, "level"), missing[i] != 0},
        .parent = index_from_r(parent[i], i, "parent"),
        .attribute = index_from_r(attribute[i], tree->data->attributes, "attribute"),
        .label = label[i] - 1,
    };
    if (i > 0) {
      link_to_parent(tree, i);
    }
  }
}

/* Every node must have rows, and those of a node that splits must be its children's. */
static void read_counts(DecisionTree *tree, SEXP list) {
  const R_xlen_t cells = (R_xlen_t)tree->nodes * tree->data->response.classes;
  const int *count = ffi_ints(list, "counts", cells, 0, MAX_ROWS);
  SEXP counts = ffi_field(list, "counts");
  ffi_require(Rf_isMatrix(counts) && Rf_nrows(counts) == tree->nodes, "counts");
  for (int i = tree->nodes - 1; i >= 0; i--) {
    TreeNode *node = &tree->node[i];
    int64_t rows = 0;
    for (R_xlen_t cell = i; cell < cells; cell += tree->nodes) {
      rows += count[cell];
    }
    ffi_require(rows >= 1 && rows <= MAX_ROWS, "counts");
    ffi_require((node->attribute == TREE_NONE) == (node->children == 0), "attribute");
    node->rows = (int)rows;
    for (int k = 0; k < node->children; k++) {
      rows -= tree->node[node->first_child + k].rows;
    }
    ffi_require(node->children == 0 || rows == 0, "counts");
  }
}

static SEXP reach_nodes(Call *call, SEXP arguments) {
  const Dataset *data = ffi_dataset(&call->arena, ffi_field(arguments, "data"));
  SEXP list = ffi_field(arguments, "nodes");
  const int nodes = ffi_length(list, "parent");
  ffi_require(nodes >= 1 && nodes <= 2 * MAX_ROWS, "parent");
  DecisionTree tree =
      decision_tree_create(&call->arena, data, nodes, ffi_flag(arguments, "upper_closed"),
                           ffi_threads(call, 1)->monitor);
  tree.nodes = nodes;
  read_nodes(&tree, list);
  read_counts(&tree, list);
  ffi_require(decision_tree_finish(&tree), "nodes");

  const int *point = first_integers(&call->arena, data->points);
  SEXP result = PROTECT(Rf_allocVector(INTSXP, data->points));
  int *reached = INTEGER(result);
  decision_tree_reach(&tree, data->points, point, reached);
  for (int i = 0; i < data->points; i++) {
    reached[i] = index_to_r(reached[i]);
  }
  UNPROTECT(1);
  return result;
}

SEXP ffi_model_reach(SEXP arguments) {
  return ffi_call(reach_nodes, arguments);
}
