/* What one or two runs on the target add to a prediction from another machine. */
#pragma once

#include "store/study.h"

/* Fill in the `probed` trials and the probes' costs, once the pairs have their other predictions.
 */
void probe_trials_run(struct study *study);
