/* What names may be. Each is a check for a schema field. */
#pragma once

#include "core/arena.h"

/* Text that is not empty. */
int name_check(struct arena *arena, const void *text, struct error *err);

/* Text that names one folder inside results/. */
int folder_name_check(struct arena *arena, const void *text, struct error *err);

/* Text that stays below the folder that it starts from. */
int inner_path_check(struct arena *arena, const void *text, struct error *err);

/* Text that fits on an #SBATCH line. */
int slurm_word_check(struct arena *arena, const void *text, struct error *err);

/* A pair whose name is an environment variable's. */
int variable_check(struct arena *arena, const void *pair, struct error *err);

/* Text that names a figure's column: lower case, and none of perfcamp's own columns. */
int figure_name_check(struct arena *arena, const void *text, struct error *err);
