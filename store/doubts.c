#include "store/doubts.h"

#include "core/text.h"

static bool is_unpinned(const struct dataset_row *row) {
    return text_equal(row->pinned, "no");
}

void row_doubts(struct arena *arena, struct words *names, const struct dataset_row *row) {
    words_add_parts(arena, names, row->flags, " ");
    if (is_unpinned(row)) words_add(arena, names, "unpinned");
    if (row->spread > NOISY_SPREAD) words_add(arena, names, "noisy");
    bool judged_by_time = !*row->metric || text_equal(row->metric, "runtime_s");
    if (row->runtime_s < SHORT_RUN_S && judged_by_time) words_add(arena, names, "short");
}

bool row_time_is_doubtful(const struct dataset_row *row) {
    return is_unpinned(row) || row->spread > NOISY_SPREAD ||
           dataset_row_has_flag(row, "disturbed") || dataset_row_has_flag(row, "times-disagree");
}
