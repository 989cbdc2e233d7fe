#pragma once

#include <stdio.h>

#include "store/machine.h"

/* A machine file for a user to go on editing. It holds MACHINE's name, topology source, clock,
 * Slurm limits that are not 0, rotations and events. NOTES become comments at its top. */
void machine_write(FILE *out, const struct machine *machine, const struct words *notes);
