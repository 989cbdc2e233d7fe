/* Order statistics. Each function sorts VALUES in place, and gives NAN for none. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

void values_sort(double *values, size_t count);
double median(double *values, size_t count);

/* The value at SHARE (0 to 1) of the way up, interpolated between its neighbours. */
double quantile(double *values, size_t count, double share);
double quantile_of_sorted(const double *values, size_t count, double share);

/* An interval that holds the true median with at least 95% confidence, whatever the
 * distribution. False with fewer than six values, for which none exists. */
bool median_interval(double *values, size_t count, double *low, double *high);
