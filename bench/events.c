/* Prints the cost of a user event, and of a clock_gettime() call, in nanoseconds. They take turns
 * in short bursts. Most bursts hold no flush, so the median is the cost without; the mean has it.
 */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "perfcamp/trace.h"

enum { BURST = 2000, BURSTS = 2500 };

static double now_ns(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

static int ascending(const void *left, const void *right) {
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static void print_median_and_mean(double *bursts) {
    double sum = 0;
    for (int i = 0; i < BURSTS; i++) sum += bursts[i];
    qsort(bursts, BURSTS, sizeof *bursts, ascending);
    printf("%f %f\n", bursts[BURSTS / 2] / BURST, sum / BURSTS / BURST);
}

int main(void) {
    static double events[BURSTS], clocks[BURSTS];
    for (int burst = 0; burst < BURSTS; burst++) {
        struct timespec time;
        double start = now_ns();
        for (int i = 0; i < BURST; i++) perfcamp_trace_event(1000, i);
        double middle = now_ns();
        for (int i = 0; i < BURST; i++) clock_gettime(CLOCK_MONOTONIC, &time);
        clocks[burst] = now_ns() - middle;
        events[burst] = middle - start;
    }
    print_median_and_mean(events);
    print_median_and_mean(clocks);
    return 0;
}
