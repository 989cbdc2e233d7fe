/* A random forest for the logarithm of the target: bootstrap samples, squared error, every feature
 * tried at every split, at least two rows in a leaf, no limit on depth. A missing feature counts as
 * its training median. The seed is fixed. */
#pragma once

#include "models/learning.h"

learner forest_predict;
