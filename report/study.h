/* The sections on how well runtime can be explained and predicted, and their files. */
#pragma once

#include "report/page.h"
#include "store/study.h"

void report_ladders(struct page *page, const struct study *study);
void report_ablations(struct page *page, const struct study *study);
void report_crossings(struct page *page, const struct study *study);
void report_study_files(struct page *page, const struct study *study);

/* The names of GROUPS, as "rotation 1 + rotation 3". */
const char *counter_groups_text(struct page *page, const struct ablation *ablation,
                                uint32_t groups);
