/* Scaling laws: formulas for the time on c cores, fitted for the least relative error. */
#pragma once

#include "models/series.h"
#include "store/laws.h"

double law_at(const struct law *law, double cores);

/* Fit every form to SERIES, which is not empty. */
void laws_fit(struct series series, struct law laws[LAW_FORMS]);

/* The one of LAWS that best repays its coefficients, when fitted to COUNT timings. It always has
 * fewer coefficients than timings, if there are two or more. */
const struct law *laws_best(const struct law laws[LAW_FORMS], size_t count);
