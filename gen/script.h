/* The job scripts of a plan. */
#pragma once

#include "store/plan.h"

/* Store a script for each array beside PLAN, which has been saved. Those that are not spare also
 * take the place of slurm/array*.sh, and their paths are added to SCRIPTS. */
int scripts_write(struct plan *plan, struct words *scripts, struct error *err);
