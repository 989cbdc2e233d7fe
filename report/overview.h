/* What was measured, and where. */
#pragma once

#include "report/page.h"
#include "store/dataset.h"

/* A page whose heading describes DATASET, for page_free(). */
struct page *report_begin(const struct dataset *dataset);

void report_machines(struct page *page, const struct dataset *dataset);
