#pragma once

#include "runner/rank_report.h"

/* Deliver REPORT to the driver, trying for a while if it is busy with thousands of others. */
bool report_send(const struct rank_report *report, const char *host, const char *port);
