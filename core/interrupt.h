/* SIGTERM, SIGINT and SIGHUP, held back so that work can stop at a point of its choosing. */
#pragma once

#include <signal.h>

/* Those of the three that are not ignored, as SIGHUP is under nohup. */
sigset_t interrupt_signals(void);

/* Block them, and SIGCHLD, for the rest of the program. */
void interrupt_hold(void);

/* The one that has come, or 0. It stays pending. */
int interrupt_pending(void);

/* The same, waiting up to SECONDS for one. */
int interrupt_await(double seconds);
