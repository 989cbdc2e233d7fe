/* The counting half of `perfcamp probe`. */
#pragma once

#include "store/machine.h"

/* Give MACHINE the fewest rotations that count the WANTED columns on this node, through its
 * `events`. Adds to UNCOUNTED each that does not count even alone. Needs interrupt_hold(). */
int probe_events(struct arena *arena, const struct words *wanted, struct machine *machine,
                 struct pairs *uncounted, struct error *err);
