/* plan --like: only the few runs that carry another machine's study to this one. */
#pragma once

#include "store/plan.h"

/* All of it lives in the plan's arena. */
struct probing {
    const char *like; /* the measured machine; NULL for an ordinary plan */
    size_t of;        /* configurations before the plan was narrowed */
    double node_hour_share, core_hour_share;
    const char *queries_path, *queries; /* a table of all those, for `predict` */
};

/* Keep EACH configurations (-1 for the default) of every application, size and variant, going by
 * the machine LIKE in results/dataset.csv. It writes nothing. */
int plan_probes(struct plan *plan, const char *like, int each, struct probing *probing,
                struct error *err);

void print_probing(const struct plan *plan, const struct probing *probing);
