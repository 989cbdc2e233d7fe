/* The efficiencies that traced runs gave. */
#pragma once

#include "report/page.h"
#include "store/dataset.h"

/* Adds nothing to a report without traced runs. */
void report_traced(struct page *page, const struct dataset *dataset);
