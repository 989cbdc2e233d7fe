/* Scaling, in sentences. */
#pragma once

#include "report/page.h"
#include "store/scaling.h"

/* What CURVE shows, to follow its name: "16 cores are 12.3 times as fast as 1, ...". */
const char *describe_curve(struct page *page, const struct curve *curve);

void add_scaling_findings(struct page *page, const struct dataset *dataset,
                          const struct scaling *scaling);
