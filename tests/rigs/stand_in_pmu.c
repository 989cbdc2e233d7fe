/* A stand-in PMU, for tests on machines that have none. Never part of a measurement.
 *
 *   cc -O2 -D_GNU_SOURCE -shared -fPIC stand_in_pmu.c -o stand_in_pmu.so -ldl
 *   LIBPFM_FORCE_PMU=amd64_fam17h_zen2 LD_PRELOAD=$PWD/stand_in_pmu.so COMMAND
 *
 * The real PAPI and libpfm then resolve Zen 2 events, and each hardware event is opened as a
 * kernel software event, so a test knows the right answer:
 *   retired instructions (PAPI_TOT_INS)  ->  page faults
 *   every other event, cycles included   ->  nanoseconds on the CPU (a 1 GHz core)
 * A group holds STAND_IN_PMU_SLOTS hardware events (default 5); one more is refused, as the
 * kernel refuses it. */
#include <dlfcn.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/syscall.h>

enum { MAX_FD = 65536, AMD_RETIRED_INSTRUCTIONS = 0xc0 };

static int slots_used[MAX_FD]; /* indexed by the group leader's descriptor */

static bool is_hardware(const struct perf_event_attr *attr) {
    return attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_HW_CACHE ||
           attr->type == PERF_TYPE_RAW;
}

static bool counts_instructions(const struct perf_event_attr *attr) {
    if (attr->type == PERF_TYPE_HARDWARE) return attr->config == PERF_COUNT_HW_INSTRUCTIONS;
    return attr->type == PERF_TYPE_RAW &&
           (attr->config & 0xf000000ffULL) == AMD_RETIRED_INSTRUCTIONS;
}

static int slots(void) {
    const char *text = getenv("STAND_IN_PMU_SLOTS");
    return text ? atoi(text) : 5;
}

long syscall(long number, ...) {
    static long (*real)(long, ...);
    if (!real) real = (long (*)(long, ...))dlsym(RTLD_NEXT, "syscall");

    long arg[6];
    va_list list;
    va_start(list, number);
    for (int i = 0; i < 6; i++) arg[i] = va_arg(list, long);
    va_end(list);
    if (number != SYS_perf_event_open)
        return real(number, arg[0], arg[1], arg[2], arg[3], arg[4], arg[5]);

    struct perf_event_attr attr = *(struct perf_event_attr *)arg[0];
    int leader = (int)arg[3];
    bool grouped = leader >= 0 && leader < MAX_FD;
    bool hardware = is_hardware(&attr);
    if (hardware && (grouped ? slots_used[leader] : 0) >= slots()) {
        errno = EINVAL;
        return -1;
    }
    if (hardware) {
        attr.config =
            counts_instructions(&attr) ? PERF_COUNT_SW_PAGE_FAULTS : PERF_COUNT_SW_TASK_CLOCK;
        attr.type = PERF_TYPE_SOFTWARE;
        attr.config1 = attr.config2 = 0;
    }

    long fd = real(number, &attr, arg[1], arg[2], arg[3], arg[4]);
    if (fd >= 0 && grouped)
        slots_used[leader] += hardware;
    else if (fd >= 0 && fd < MAX_FD)
        slots_used[fd] = hardware;
    return fd;
}
