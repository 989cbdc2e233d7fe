/* Decides which records count. */
#pragma once

#include "merge/pool.h"

/* Give each row its entries, one for each run; mark those of an older definition or binary as
 * superseded; and add the gaps that failed and skipped runs leave. */
void pool_settle(struct pool *pool);

/* Whether ENTRY is a good run that belongs in its row's statistics. */
bool entry_counts(const struct entry *entry);
