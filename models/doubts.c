#include "models/doubts.h"

#include <stdlib.h>
#include <string.h>

#include "core/index.h"
#include "core/median.h"

static int most_rows_first(const void *first, const void *second) {
    const struct doubt *a = first, *b = second;
    if (a->rows != b->rows) return a->rows < b->rows ? 1 : -1;
    return strcmp(a->name, b->name);
}

struct doubts doubts_count(struct arena *arena, const struct dataset *dataset) {
    struct doubts doubts = {0};
    struct index known = {0};
    struct numbers spreads = {0};
    struct words names = {0};
    for (size_t r = 0; r < dataset->rows.count; r++) {
        const struct dataset_row *row = &dataset->rows.at[r];
        doubts.single_run_rows += row->runs == 1;
        if (row->runs != 1 && row->spread >= 0) *APPEND(&spreads) = row->spread;
        names.count = 0;
        row_doubts(arena, &names, row);
        for (size_t i = 0; i < names.count; i++) {
            size_t number = index_add(&known, names.at[i]);
            if (number >= doubts.list.count)
                *ARENA_APPEND(arena, &doubts.list) = (struct doubt){names.at[i], 0, row};
            doubts.list.at[number].rows++;
        }
    }
    SORT(&doubts.list, most_rows_first);
    doubts.repeated_rows = spreads.count;
    doubts.median_spread = median(spreads.at, spreads.count);
    doubts.p90_spread = quantile(spreads.at, spreads.count, 0.9);
    free(spreads.at);
    index_clear(&known);
    return doubts;
}
