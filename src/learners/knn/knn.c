#include "search.h"

#include "../cell_sums.h"
#include "../learner.h"
#include "tie_vote.h"

#include <limits.h>
#include <math.h>
#include <string.h>

typedef struct {
  const int *cell_of;
  const NeighbourSearch *method;
  const void *prepared; /* by the method */
} Shared;

typedef struct {
  CellCounts cells;
  const NeighbourSearch *method;
  void *search;
  Monitor *monitor;
  int k;
  int rows;
  int outputs;
  int *answered;   /* by slot: 1 more than the place in this batch that has its prediction, or 0 */
  int *region;     /* by point of a batch */
  int *order;      /* of a batch */
  int *region_end; /* by region: where it ends in `order` */

  bool regresses;
  CellSums sums;     /* for a numeric response */
  TieVote *tie_vote; /* for classes */
  int *counts;       /* for classes: the storage of Voters */
} Knn;

static const NeighbourSearch *choose_search(const Learner *learner) {
  const Dataset *data = learner->data;
  if (hamming_search_suits(data)) {
    return &hamming_search;
  }
  const int rows = learner->max_rows < data->points ? learner->max_rows : data->points;
  return kd_tree_search_suits(rows, data->attributes) ? &kd_tree_search : &scan_search;
}

static void prepare(Learner *learner, Arena *arena) {
  learner->data = dataset_without_rounding(arena, learner->data);
  const NeighbourSearch *method = choose_search(learner);
  Shared *shared = ARENA_NEW(arena, Shared, 1);
  *shared =
      (Shared){dataset_cells(arena, learner->data), method, method->prepare(learner->data, arena)};
  learner->shared = shared;
}

static void *create(const Learner *learner, Arena *arena, Monitor *monitor) {
  const Dataset *data = learner->data;
  const Shared *shared = learner->shared;
  Knn *model = ARENA_NEW(arena, Knn, 1);
  *model = (Knn){
      .cells = cell_counts_create(learner, shared->cell_of, arena),
      .method = shared->method,
      .monitor = monitor,
      .k = (int)fmin(learner_setting(learner, "k"), learner->max_rows),
      .outputs = data->response.outputs,
      .region = ARENA_NEW(arena, int, learner->max_batch),
      .order = ARENA_NEW(arena, int, learner->max_batch),
      .region_end = ARENA_NEW(arena, int, REGIONS),
      .regresses = data->response.kind == RESPONSE_NUMBERS,
  };
  model->answered = ARENA_NEW(arena, int, model->cells.capacity);
  model->search = model->method->create(shared->prepared, &model->cells, model->k, arena, monitor);
  if (model->regresses) {
    model->sums = cell_sums_create(&model->cells, data->response.value, arena);
  } else {
    model->tie_vote = tie_vote_create(learner, model->k, arena, monitor);
    model->counts = ARENA_NEW(arena, int, 2 * data->response.classes);
  }
  return model;
}

static void fit(void *state, Rows rows, Rng rng) {
  (void)rng;
  Knn *model = state;
  cell_counts_fill(&model->cells, rows);
  if (model->regresses) {
    cell_sums_fill(&model->sums, rows);
  }
  model->rows = rows.count;
  model->method->index(model->search);
}

static int neighbours(const Knn *model) {
  return model->k < model->rows ? model->k : model->rows;
}

static inline Voters count_voters(Knn *model, Neighbourhood around) {
  const Voters voters = {model->counts, model->counts + model->cells.classes, around.draws};
  cell_counts_sum(&model->cells, around.slot, around.inside, voters.inside);
  cell_counts_sum(&model->cells, around.slot + around.inside, around.slots - around.inside,
                  voters.boundary);
  return voters;
}

static double rows_on_boundary(const Knn *model, Neighbourhood around) {
  int rows = 0;
  for (int i = around.inside; i < around.slots; i++) {
    rows += model->cells.total[around.slot[i]];
  }
  return rows;
}

/* Each row on the boundary counts for its chance of being drawn. One division of whole numbers
 * makes equal shares equal as doubles, which the AUC needs in order to see ties. */
static void write_shares(Knn *model, Neighbourhood around, Voters voters, double *share) {
  const double tied = rows_on_boundary(model, around);
  for (int c = 0; c < model->cells.classes; c++) {
    share[c] = (voters.inside[c] * tied + (double)voters.boundary[c] * voters.draws) /
               (neighbours(model) * tied);
  }
}

static void write_mean(Knn *model, Neighbourhood around, double *mean) {
  double inside = 0;
  double boundary = 0;
  for (int i = 0; i < around.slots; i++) {
    const double sum = cell_sums_at(&model->sums, around.slot[i]);
    inside += i < around.inside ? sum : 0;
    boundary += i < around.inside ? 0 : sum;
  }
  *mean = (inside + boundary / rows_on_boundary(model, around) * around.draws) / neighbours(model);
}

/* Searches from nearby points read the same memory and take the same branches, so a large batch is
 * taken region by region. Returns false if it is to be taken as it comes. */
static bool sort_batch(Knn *model, int count, const int *point) {
  if (model->method->region == NULL || count < REGIONS / 8 || model->monitor->stopped) {
    return false;
  }
  int *end = memset(model->region_end, 0, REGIONS * sizeof(int));
  for (int i = 0; i < count; i++) {
    model->region[i] = model->method->region(model->search, point[i]);
    end[model->region[i]]++;
  }
  for (int region = 1; region < REGIONS; region++) {
    end[region] += end[region - 1];
  }
  for (int i = 0; i < count; i++) {
    model->order[--end[model->region[i]]] = i;
  }
  return true;
}

static void predict_one(Knn *model, int point, size_t at, double *chance, double *mean) {
  const Neighbourhood around = model->method->find(model->search, point, neighbours(model));
  if (model->regresses) {
    if (mean != NULL) {
      write_mean(model, around, mean + at);
    }
    return;
  }
  Voters voters = count_voters(model, around);
  if (mean != NULL) {
    write_shares(model, around, voters, mean + at);
  }
  if (chance != NULL) {
    tie_vote_count(model->tie_vote, &voters, chance + at);
  }
}

static void copy_prediction(double *batch, size_t outputs, int from, int to) {
  if (batch != NULL) {
    memcpy(batch + (size_t)to * outputs, batch + (size_t)from * outputs, outputs * sizeof(double));
  }
}

/* Either output may be NULL. Points in one training cell share one search. */
static void predict(void *state, int count, const int *point, double *chance, double *mean) {
  Knn *model = state;
  const size_t outputs = (size_t)model->outputs;
  const bool sorted = sort_batch(model, count, point);
  for (int turn = 0; turn < count && !should_stop(model->monitor, 50 + model->outputs); turn++) {
    const int i = sorted ? model->order[turn] : turn;
    const int slot = cell_counts_slot(&model->cells, point[i]);
    if (slot != 0 && model->answered[slot] != 0) {
      copy_prediction(chance, outputs, model->answered[slot] - 1, i);
      copy_prediction(mean, outputs, model->answered[slot] - 1, i);
    } else {
      predict_one(model, point[i], (size_t)i * outputs, chance, mean);
      model->answered[slot] = i + 1;
    }
  }
  for (int i = 0; i < count; i++) {
    model->answered[cell_counts_slot(&model->cells, point[i])] = 0;
  }
}

static void predict_class(void *state, int count, const int *point, double *chance) {
  predict(state, count, point, chance, NULL);
}

static void predict_mean(void *state, int count, const int *point, double *mean) {
  predict(state, count, point, NULL, mean);
}

static void leave_out(void *state, Rows fold, Rows rest, Rng rng) {
  (void)rng;
  Knn *model = state;
  cell_counts_shift(&model->cells, fold, -1);
  if (model->regresses) {
    cell_sums_leave_out(&model->sums, fold);
  }
  model->rows = rest.count;
  if (model->method->rescale != NULL) {
    model->method->rescale(model->search, fold.count);
  }
}

static void put_back(void *state, Rows fold) {
  Knn *model = state;
  cell_counts_shift(&model->cells, fold, 1);
  if (model->regresses) {
    cell_sums_put_back(&model->sums, fold);
  }
}

static const Setting settings[] = {
    {.name = "k", .low = 1, .high = INT_MAX},
    {.name = "ties", .choices = tie_rules},
    {NULL},
};

const LearnerType knn_learner = {
    .name = "knn",
    .takes = RESPONSE_CLASSES | RESPONSE_NUMBERS,
    .settings = settings,
    .prepare = prepare,
    .create = create,
    .fit = fit,
    .predict_class = predict_class,
    .predict_mean = predict_mean,
    .predict_both = predict,
    .leave_out = leave_out,
    .put_back = put_back,
};
