/* The rivals among models of eta, and the choice between them. */
#pragma once

#include "models/learning.h"

/* Set ETAS[p][place] for each p from BY_CYCLES to BY_NEAREST_ETA, holding applications out. */
void eta_predict(const struct task *task, double *const etas[PREDICTOR_COUNT]);

/* Its "prediction" is the one of those that cross-validation within the training examples favours.
 * That is BY_CONSTANT_ETA, unless another has a third of its error, and is clearly better across
 * applications. */
learner eta_choose;
