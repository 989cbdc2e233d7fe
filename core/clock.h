#pragma once

/* Seconds on a clock that never jumps, for durations and deadlines. */
double clock_seconds(void);

/* Seconds since 1970. */
double clock_unix_time(void);

void clock_sleep(double seconds);
