#include "decision_tree.h"

#include <string.h>

#define BLOCK 512            /* points that descend together */
#define TABLE_SPACE 65536    /* for all of a tree's look-up tables */
#define TABLE_SPACE_A_ROW 32 /* a table must pay for itself, and few points reach a small node */

/* How a node sends points on. A destination of `node` means to go on from that node, and one of
 * `~node`, which is negative, means to stop there. */
typedef struct {
  const int *code;
  const int *destination; /* one a code; NULL if the children must be searched */
} Route;

/* The known codes that lead to a node: from `low` up to, but without, `high`. */
typedef struct {
  int low;
  int high;
} CodeRange;

typedef struct {
  int slot; /* in the block */
  int node;
} Walker;

struct Router {
  Route *route;
  CodeRange *range;
  int *tables;
  Walker *walker;
  int *reached;
};

DecisionTree decision_tree_create(Arena *arena, const Dataset *data, int max_nodes,
                                  bool upper_closed, Monitor *monitor) {
  Router *router = ARENA_NEW(arena, Router, 1);
  *router = (Router){ARENA_NEW(arena, Route, max_nodes), ARENA_NEW(arena, CodeRange, max_nodes),
                     ARENA_NEW(arena, int, TABLE_SPACE), ARENA_NEW(arena, Walker, BLOCK),
                     ARENA_NEW(arena, int, BLOCK)};
  TreeNode *node = ARENA_NEW(arena, TreeNode, max_nodes);
  return (DecisionTree){data, monitor, upper_closed, 0, node, router};
}

/* The first code on the upper side of a bound. */
static int code_past(const Attribute *numeric, double bound, bool upper_closed) {
  int low = 0;
  int high = numeric->levels;
  while (low < high) {
    const int middle = low + (high - low) / 2;
    const double value = numeric->value[middle];
    const bool past = upper_closed ? value > bound : value >= bound;
    high = past ? middle : high;
    low = past ? low : middle + 1;
  }
  return low;
}

static CodeRange range_of(Branch branch, const Attribute *attribute, bool upper_closed) {
  if (branch.level != TREE_NONE) {
    return (CodeRange){branch.level, branch.level + 1};
  }
  if (!attribute_is_numeric(attribute) || (isnan(branch.lower) && isnan(branch.upper))) {
    return (CodeRange){attribute->levels, attribute->levels};
  }
  return (CodeRange){isnan(branch.lower) ? 0 : code_past(attribute, branch.lower, upper_closed),
                     isnan(branch.upper) ? attribute->levels
                                         : code_past(attribute, branch.upper, upper_closed)};
}

static bool find_ranges(DecisionTree *tree, const TreeNode *parent) {
  const Attribute *attribute = &tree->data->attribute[parent->attribute];
  int covered = 0;
  for (int child = parent->first_child; child < parent->first_child + parent->children; child++) {
    const CodeRange range = range_of(tree->node[child].branch, attribute, tree->upper_closed);
    if (range.low < covered || range.high < range.low || range.high > attribute->levels) {
      return false;
    }
    tree->router->range[child] = range;
    covered = range.high;
  }
  return true;
}

static int destination_of(const DecisionTree *tree, int node) {
  return tree->node[node].children > 0 ? node : ~node;
}

/* A branch that takes missing values comes first or last. */
static int destination_if_missing(const DecisionTree *tree, int node) {
  const int first = tree->node[node].first_child;
  const int last = first + tree->node[node].children - 1;
  const int child = tree->node[first].branch.missing ? first : last;
  return tree->node[child].branch.missing ? destination_of(tree, child) : ~node;
}

static void fill_table(const DecisionTree *tree, int node, int levels, int *table) {
  const TreeNode *parent = &tree->node[node];
  int code = 0;
  for (int child = parent->first_child; child < parent->first_child + parent->children; child++) {
    const CodeRange range = tree->router->range[child];
    const int destination = destination_of(tree, child);
    for (; code < range.low; code++) {
      table[code] = ~node;
    }
    for (; code < range.high; code++) {
      table[code] = destination;
    }
  }
  for (; code < levels; code++) {
    table[code] = ~node;
  }
  table[levels] = destination_if_missing(tree, node);
}

bool decision_tree_finish(DecisionTree *tree) {
  int used = 0;
  for (int node = 0; node < tree->nodes; node++) {
    const TreeNode *parent = &tree->node[node];
    if (parent->children == 0) {
      continue;
    }
    if (!find_ranges(tree, parent)) {
      return false;
    }
    const Attribute *attribute = &tree->data->attribute[parent->attribute];
    int *table = NULL;
    if (attribute->levels < TABLE_SPACE - used &&
        attribute->levels / TABLE_SPACE_A_ROW < parent->rows) {
      table = tree->router->tables + used;
      used += attribute->levels + 1;
      fill_table(tree, node, attribute->levels, table);
    }
    tree->router->route[node] = (Route){attribute->code, table};
  }
  return true;
}

static int search_children(const DecisionTree *tree, int node, int code) {
  const TreeNode *parent = &tree->node[node];
  if (code == tree->data->attribute[parent->attribute].levels) {
    return destination_if_missing(tree, node);
  }
  const CodeRange *range = tree->router->range;
  int child = parent->first_child;
  for (int left = parent->children; left > 1; left -= left / 2) {
    child += range[child + left / 2].low <= code ? left / 2 : 0;
  }
  return code >= range[child].low && code < range[child].high ? destination_of(tree, child) : ~node;
}

/* The points take each step together. That leaves the processor no branch to mispredict, as it
 * would at nearly every step of one point's descent. */
static void descend(const DecisionTree *tree, int count, const int *point, int *reached) {
  const Route *route = tree->router->route;
  Walker *walker = tree->router->walker;
  for (int slot = 0; slot < count; slot++) {
    walker[slot] = (Walker){slot, 0};
    reached[slot] = 0;
  }
  int walking = tree->node[0].children > 0 ? count : 0;
  while (walking > 0 && !should_stop(tree->monitor, 4 * (int64_t)walking)) {
    int kept = 0;
    for (int i = 0; i < walking; i++) {
      const Walker at = walker[i];
      const Route from = route[at.node];
      const int code = from.code[point[at.slot]];
      const int next =
          from.destination != NULL ? from.destination[code] : search_children(tree, at.node, code);
      reached[at.slot] = ~next;
      walker[kept] = (Walker){at.slot, next};
      kept += next >= 0;
    }
    walking = kept;
  }
  for (int i = 0; i < walking; i++) { /* cut short by a stop */
    reached[walker[i].slot] = 0;
  }
}

static int block_size(int first, int count) {
  return count - first < BLOCK ? count - first : BLOCK;
}

void decision_tree_reach(DecisionTree *tree, int count, const int *point, int *reached) {
  for (int first = 0; first < count; first += BLOCK) {
    descend(tree, block_size(first, count), point + first, reached + first);
  }
}

void decision_tree_predict(void *model, int count, const int *point, double *chance) {
  const DecisionTree *tree = model;
  const size_t classes = (size_t)tree->data->response.classes;
  int *reached = tree->router->reached;
  for (int first = 0; first < count; first += BLOCK) {
    const int size = block_size(first, count);
    descend(tree, size, point + first, reached);
    memset(chance, 0, (size_t)size * classes * sizeof(double));
    for (int slot = 0; slot < size; slot++, chance += classes) {
      chance[tree->node[reached[slot]].label] = 1;
    }
  }
}
