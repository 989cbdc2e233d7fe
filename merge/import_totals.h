/* From what reports say to whole runs: totals over all ranks and threads, with a time. */
#pragma once

#include "merge/import.h"

/* Read REQUEST's files into RUNS, whose nodes, ranks, threads and time are then all known. */
int import_totals(struct arena *arena, const struct import_request *request,
                  struct measurements *runs, struct error *err);
