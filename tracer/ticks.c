#include "tracer/ticks.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

struct ticks ticks;

static bool kernel_uses_processor_counter(void) {
    char name[32] = "";
    int file = open("/sys/devices/system/clocksource/clocksource0/current_clocksource",
                    O_RDONLY | O_CLOEXEC);
    if (file < 0) return false;
    ssize_t length = read(file, name, sizeof name - 1);
    close(file);
    return length > 0 && (strcmp(name, "tsc\n") == 0 || strcmp(name, "arch_sys_counter\n") == 0);
}

void ticks_start(void) {
    enum { CORES_MAY_DIFFER_BY = 1 << 20 };
    ticks.from_processor = kernel_uses_processor_counter();
    ticks.origin = ticks_now() - CORES_MAY_DIFFER_BY;
}

struct raw_anchor ticks_anchor(void) {
    struct raw_anchor best = {0};
    uint64_t narrowest = UINT64_MAX;
    for (int attempt = 0; attempt < 4; attempt++) {
        uint64_t before = ticks_now();
        int64_t ns = nanoseconds_on(CLOCK_MONOTONIC);
        uint64_t width = ticks_now() - before;
        if (width >= narrowest) continue;
        narrowest = width;
        best = (struct raw_anchor){before + width / 2, ns};
    }
    return best;
}
