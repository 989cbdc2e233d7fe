/* What a whole node does during a run: the time its CPUs are busy, and the energy it draws. */
#pragma once

#include "core/memory.h"
#include "runner/rank_report.h"

struct meter {
    double busy_at_start_s, joules;
    struct LIST_OF(struct energy_counter) counters;
};

/* METER starts zeroed. */
void meter_start(struct meter *meter);

/* Call at least every few seconds, so that no counter wraps twice unseen. */
void meter_read(struct meter *meter);

/* Fills in REPORT's node figures, and frees all. */
void meter_finish(struct meter *meter, struct rank_report *report);
