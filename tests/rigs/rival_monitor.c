/* Another monitor that takes the counters: a tenth of a second after a group of events is
 * enabled, the group stops counting. Preload it beside the stand-in PMU. */
#include <dlfcn.h>
#include <linux/perf_event.h>
#include <pthread.h>
#include <stdarg.h>
#include <unistd.h>

static int (*real_ioctl)(int, unsigned long, ...);
static int leader;

static void *take_counters(void *unused) {
    usleep(100000);
    real_ioctl(leader, PERF_EVENT_IOC_DISABLE, 0);
    return unused;
}

int ioctl(int file, unsigned long request, ...) {
    va_list arguments;
    va_start(arguments, request);
    void *argument = va_arg(arguments, void *);
    va_end(arguments);
    real_ioctl = (int (*)(int, unsigned long, ...))dlsym(RTLD_NEXT, "ioctl");
    if (request == PERF_EVENT_IOC_ENABLE) {
        leader = file;
        pthread_create(&(pthread_t){0}, NULL, take_counters, NULL);
    }
    return real_ioctl(file, request, argument);
}
