/* Setting up and scoring a trial of predictors. */
#pragma once

#include "store/study.h"

/* Give TRIAL room, filled with NAN, for the predictors from FIRST to LAST. */
void trial_enter(struct arena *arena, struct trial *trial, enum predictor first,
                 enum predictor last);

/* COUNT rows of WHOLE from FIRST on. They share its memory. */
struct trial trial_part(const struct trial *whole, size_t first, size_t count);

/* Score every predictor, and test each of the PAIRS of them that has rows in common. */
void trial_score(struct arena *arena, struct trial *trial, const enum predictor (*pairs)[2],
                 size_t pair_count, bool with_intervals);

/* Of those VALUES that are positive and finite. */
struct distribution distribution_of(const double *values, size_t count);
