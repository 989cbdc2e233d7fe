/* The sections that show what was measured. Each adds its own findings and files. */
#pragma once

#include "report/page.h"
#include "store/derived.h"
#include "store/doubts.h"
#include "store/run_tables.h"
#include "store/scaling.h"

void report_scaling(struct page *page, const struct dataset *dataset,
                    const struct scaling *scaling);
void report_allocation(struct page *page, const struct dataset *dataset,
                       const struct scaling *scaling);

/* These two add nothing to a report that has nothing to compare, or no energy. */
void report_contrasts(struct page *page, const struct scaling *scaling);
void report_energy(struct page *page, const struct scaling *scaling);

void report_derived(struct page *page, const struct dataset *dataset, const struct scaling *scaling,
                    const struct derived *derived);
void report_gaps(struct page *page, const struct run_tables *tables);
void report_doubts(struct page *page, const struct dataset *dataset, const struct doubts *doubts);
