/* Summaries of error factors. APPS gives each row's application as any number, such as its
 * app_id. Rows whose factor is NAN had no prediction, and are passed over. */
#pragma once

#include <stdbool.h>

#include "store/accuracy.h"

double error_factor(double predicted, double actual);

struct accuracy accuracy_of(const double *factors, const size_t *apps, size_t count,
                            bool with_intervals);

struct paired_test paired_test_of(const double *first, const double *second, const size_t *apps,
                                  size_t count, bool with_interval);
