/* Second moments for nearest neighbours, as a sum over blocks. */

#include "../exact.h"
#include "integral.h"

#include <math.h>

/* One pairing, ready to be summed. */
typedef struct {
  const Blocks *list;
  KnnPair pair;
  int orders;                /* 2 if a block and its mirror image differ in value, and else 1 */
  Quadrature *quadrature[2]; /* by side and shell */
  IntegralSteps steps[2];    /* by whether the block is disjoint */
  Integrator **integrator;   /* by thread */
  Threads *threads;
} BlockSum;

static Blocks list_blocks(const Problem *problem, int k, Pairings pairings, double most_steps) {
  double reach = 0;
  bool within = problem->cells <= MAX_PAIRED_CELLS && k <= MAX_PAIRED_NEIGHBOURS;
  for (int i = 0; i < pairings.count && within; i++) {
    for (int side = 0; side < 2; side++) {
      reach = fmax(reach, side_create(&pairings.pairing[i], side, k).reach);
    }
    within = !should_stop(problem->threads->monitor, 20000);
  }
  return within ? blocks_create(problem, reach, most_steps) : (Blocks){.complete = false};
}

static BlockSum block_sum_create(const Problem *problem, const Blocks *list) {
  BlockSum sum = {.list = list, .threads = problem->threads, .pair.tie = problem->tie};
  for (int side = 0; side < 2; side++) {
    sum.quadrature[side] = ARENA_NEW(problem->arena, Quadrature, list->shells.count);
  }
  return sum;
}

/* Returns the most nodes that any shell needs. */
static int set_pairing(BlockSum *sum, const Pairing *pairing, int k) {
  /* The innermost loop runs over the first side's unshared rows, and is best long. */
  const int longer = pairing->rows[1] > pairing->rows[0];
  sum->pair.side[0] = side_create(pairing, longer, k);
  sum->pair.side[1] = side_create(pairing, 1 - longer, k);
  sum->pair.shared = pairing->shared;
  sum->orders = pairing_is_symmetric(pairing) ? 1 : 2;
  sum->steps[0] = integral_steps(&sum->pair, false);
  sum->steps[1] = integral_steps(&sum->pair, true);
  int most_nodes = 0;
  for (int i = 0; i < sum->list->shells.count; i++) {
    const Shell *shell = key_set_key(&sum->list->shells, i);
    for (int side = 0; side < 2; side++) {
      const Quadrature rule = side == sum->orders ? sum->quadrature[0][i]
                                                  : shell_quadrature(&sum->pair.side[side], *shell);
      sum->quadrature[side][i] = rule;
      most_nodes = rule.nodes > most_nodes ? rule.nodes : most_nodes;
    }
  }
  should_stop(sum->threads->monitor, 5000 * (int64_t)sum->list->shells.count);
  return most_nodes;
}

/* Writes the rules for a block or its mirror image. Returns their steps: 0 if it cannot occur. */
static double block_rules(const BlockSum *sum, int64_t index, int mirrored, Quadrature rule[2]) {
  rule[0] = sum->quadrature[0][sum->list->shell[index][mirrored]];
  rule[1] = sum->quadrature[1][sum->list->shell[index][1 - mirrored]];
  if (rule[0].nodes == 0 || rule[1].nodes == 0) {
    return 0;
  }
  const IntegralSteps steps = sum->steps[block_is_disjoint(key_set_key(&sum->list->blocks, index))];
  return 200 + steps.node * (rule[0].nodes + rule[1].nodes) +
         steps.node_pair * rule[0].nodes * rule[1].nodes;
}

static double weighted_block(void *context, int thread, int64_t index) {
  const BlockSum *sum = context;
  const Block *listed = key_set_key(&sum->list->blocks, index);
  double total = 0;
  for (int mirrored = 0; mirrored < sum->orders; mirrored++) {
    Quadrature rule[2];
    const double steps = block_rules(sum, index, mirrored, rule);
    if (steps > 0 && !should_stop(&sum->threads->monitor[thread], (int64_t)steps)) {
      const Block block = mirrored ? block_mirror(listed) : *listed;
      total += block_integral(sum->integrator[thread], &sum->pair, &block, rule);
    }
  }
  return total * sum->list->blocks.weight[index] / sum->orders;
}

static void create_integrators(const Problem *problem, int k, int most_nodes, BlockSum *sum) {
  const GaussNode *const *rules = gauss_rules(most_nodes, problem->arena);
  sum->integrator = ARENA_NEW(problem->arena, Integrator *, problem->threads->count);
  for (int thread = 0; thread < problem->threads->count; thread++) {
    sum->integrator[thread] = integrator_create(k, most_nodes, rules, problem->arena);
  }
}

bool knn_products(const Problem *problem, int k, Pairings pairings, double *product) {
  const Blocks list = list_blocks(problem, k, pairings, INFINITY);
  if (!list.complete) {
    return false;
  }
  BlockSum sum = block_sum_create(problem, &list);
  int room = 0;
  for (int i = 0; i < pairings.count && !should_stop(problem->threads->monitor, 0); i++) {
    const int nodes = set_pairing(&sum, &pairings.pairing[i], k);
    if (nodes > room) {
      room = nodes;
      create_integrators(problem, k, room, &sum);
    }
    product[i] =
        sum_on_threads(problem->threads, problem->arena, list.blocks.count, weighted_block, &sum);
  }
  return true;
}

void knn_product_costs(const Problem *problem, int k, Pairings pairings, double most_steps,
                       Cost *cost) {
  const Blocks list = list_blocks(problem, k, pairings, most_steps);
  BlockSum sum = block_sum_create(problem, &list);
  /* Pricing a pairing does this part of its work, so it may take only a small part of the budget.
   */
  const double shell_steps = 5000.0 * list.shells.count;
  const bool priced = list.complete && shell_steps * pairings.count <= most_steps / 10;
  for (int i = 0; i < pairings.count; i++) {
    if (!priced || should_stop(problem->threads->monitor, 10 * (int64_t)list.blocks.count)) {
      cost[i] = (Cost){.steps = INFINITY};
      continue;
    }
    set_pairing(&sum, &pairings.pairing[i], k);
    cost[i] = (Cost){shell_steps, list.steps, list.bytes, 2e6};
    for (int index = 0; index < list.blocks.count; index++) {
      for (int mirrored = 0; mirrored < sum.orders; mirrored++) {
        Quadrature rule[2];
        cost[i].steps += block_rules(&sum, index, mirrored, rule);
      }
    }
  }
}
