/* The clock of the records: the processor's own counter, wherever the kernel trusts it. */
#pragma once

#include <stdbool.h>
#include <time.h>

#include "trace/record/raw.h"

struct ticks {
    bool from_processor;
    uint64_t origin;
    double per_ns; /* roughly */
};

extern struct ticks ticks;

static inline int64_t nanoseconds_on(clockid_t clock) {
    struct timespec time;
    clock_gettime(clock, &time);
    return time.tv_sec * 1000000000 + time.tv_nsec;
}

static inline uint64_t ticks_now(void) {
#if defined __x86_64__
    if (ticks.from_processor) return __builtin_ia32_rdtsc() - ticks.origin;
#elif defined __aarch64__
    if (ticks.from_processor) {
        uint64_t count;
        __asm__ volatile("isb; mrs %0, cntvct_el0" : "=r"(count));
        return count - ticks.origin;
    }
#endif
    return (uint64_t)nanoseconds_on(CLOCK_MONOTONIC) - ticks.origin;
}

static inline uint64_t ticks_in(double ns) {
    return (uint64_t)(ns * ticks.per_ns);
}

/* Choose the clock and its origin. */
void ticks_start(void);

/* Tie this moment to CLOCK_MONOTONIC. */
struct raw_anchor ticks_anchor(void);
