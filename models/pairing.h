/* Which machines the study compares, and on which rows. */
#pragma once

#include "store/study.h"

/* Fill in the rows of STUDY's pairs and of their pool, with room for every prediction. A pair is
 * two machines, in order, that share at least two applications. A source's pairs lie together. */
void pairing_find(struct study *study);
