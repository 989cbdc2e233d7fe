/* Stops an application that keeps failing the same way from using up the allocation. */
#pragma once

#include "store/ledger.h"

struct breaker;

/* Starts from what LEDGER holds, less the failures that are being retried. */
struct breaker *breaker_new(const struct plan *plan, const struct ledger *ledger,
                            double retry_before);
void breaker_free(struct breaker *breaker); /* accepts NULL */

void breaker_note(struct breaker *breaker, size_t run, const struct attempt *attempt);

/* Why RUN should be held back, or NULL. */
const char *breaker_objection(struct arena *arena, const struct breaker *breaker, size_t run);
