/* The section on fitted scaling laws, knees, and the fastest and cheapest configurations. */
#pragma once

#include "report/page.h"
#include "store/laws.h"

void report_laws(struct page *page, const struct curve_laws *laws);
