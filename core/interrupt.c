#include "core/interrupt.h"

#include "core/clock.h"
#include "core/memory.h"

static const int SIGNALS[] = {SIGTERM, SIGINT, SIGHUP};

sigset_t interrupt_signals(void) {
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < COUNT_OF(SIGNALS); i++) {
        struct sigaction action;
        if (sigaction(SIGNALS[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(&set, SIGNALS[i]);
    }
    return set;
}

void interrupt_hold(void) {
    sigset_t set = interrupt_signals();
    sigaddset(&set, SIGCHLD);
    /* Ignored, as some parents leave it, SIGCHLD would take exit statuses with it. */
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &set, NULL);
}

int interrupt_pending(void) {
    sigset_t pending;
    sigpending(&pending);
    for (size_t i = 0; i < COUNT_OF(SIGNALS); i++)
        if (sigismember(&pending, SIGNALS[i])) return SIGNALS[i];
    return 0;
}

int interrupt_await(double seconds) {
    for (double end = clock_seconds() + seconds; !interrupt_pending() && clock_seconds() < end;)
        clock_sleep(0.02);
    return interrupt_pending();
}
