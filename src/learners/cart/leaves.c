#include "leaves.h"

size_t leaves_capacity(const Impurity *node, size_t leaves, size_t rows) {
  const size_t shares = leaves * (size_t)node->counted_classes;
  if (node->counted_classes > MAX_DENSE_CLASSES) {
    return leaves + 2 * (rows < shares ? rows : shares);
  }
  return node->counted_classes > 0 ? shares : leaves;
}

static int write_present_classes(const Impurity *node, double *leaf) {
  int present = 0;
  for (int label = 0; label < node->counted_classes; label++) {
    if (node->class_weight[label] > 0) {
      leaf[1 + 2 * present] = label;
      leaf[2 + 2 * present] = node->class_weight[label] / node->weight;
      present++;
    }
  }
  leaf[0] = present;
  return 1 + 2 * present;
}

int leaf_write(const Impurity *node, double *leaf) {
  if (node->counted_classes == 0) {
    leaf[0] = node->mean;
    return 1;
  }
  if (node->counted_classes > MAX_DENSE_CLASSES) {
    return write_present_classes(node, leaf);
  }
  for (int label = 0; label < node->counted_classes; label++) {
    leaf[label] = node->class_weight[label] / node->weight;
  }
  return node->counted_classes;
}

void leaves_average(const Impurity *node, int leaves, double *sum) {
  if (node->counted_classes > 0) {
    for (int label = 0; label < node->counted_classes; label++) {
      sum[label] /= leaves;
    }
    return;
  }
  const double mean = sum[0] / leaves;
  sum[0] = node->data->response.kind == RESPONSE_NUMBERS ? mean * node->unit : 1 - mean;
  if (node->data->response.classes == 2) {
    sum[1] = mean;
  }
}
