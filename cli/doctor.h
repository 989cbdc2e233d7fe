#pragma once

#include "store/plan.h"

/* Check the files and this node, and print the findings. Gives the exit status, or -1. */
int doctor_node(struct plan *plan, struct error *err);
