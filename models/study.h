/* The whole study of docs/study.md. */
#pragma once

#include "store/study.h"

/* It refers to DATASET, and is freed with study_free(). */
struct study *study_of(const struct dataset *dataset);
void study_free(struct study *study);
