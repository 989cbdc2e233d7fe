/* Gives this process all that the rank is to inherit. */
#pragma once

#include "runner/rank/orders.h"

/* On failure it sets REPORT's ending and problem. */
bool prepare_rank(const struct orders *orders, struct rank_report *report);

/* Set ENDING and a problem, and give false. */
bool report_problem(struct rank_report *report, enum rank_ending ending, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
