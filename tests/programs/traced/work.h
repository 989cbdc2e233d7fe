/* What the programs that tests trace have in common. */
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

/* Stands for work. It sleeps, so that a loaded machine can only make it longer. */
static inline void work_ms(long ms) {
    struct timespec left = {ms / 1000, ms % 1000 * 1000000};
    while (nanosleep(&left, &left) != 0) continue;
}

#define CHECK(condition) ((condition) ? (void)0 : (fputs(#condition "\n", stderr), abort()))
