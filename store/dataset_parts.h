/* The steps of dataset_load(), for store/ alone. */
#pragma once

#include "store/csv_read.h"
#include "store/dataset.h"

/* Whether the dataset gives COLUMN a meaning of its own. */
bool dataset_reserves(const struct csv_table *table, size_t column);

/* Fill in the figures and counters of rows that are still in the order of TABLE. */
int dataset_read_measures(struct dataset *dataset, const struct csv_table *table,
                          struct error *err);

/* Sort the rows, and make one of those that repeat a configuration. */
int dataset_pool_repeats(struct dataset *dataset, struct error *err);

/* Fill in the machines from the tables beside the dataset. */
int dataset_read_machines(struct dataset *dataset, struct error *err);
