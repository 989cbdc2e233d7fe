/* Makes a process seem to run on another kind of node, for tests of the tracer. Preload it.
 *   CLOCK_AHEAD_NS, CLOCK_FAST_PPM   its clocks are wrong by that much
 *   ON_LUSTRE                        its files are on Lustre */
#include <dlfcn.h>
#include <stdlib.h>
#include <sys/vfs.h>
#include <time.h>

static long long setting(const char *name) {
    const char *text = getenv(name);
    return text ? atoll(text) : 0;
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int clock_gettime(clockid_t clock, struct timespec *time) {
    static int (*real)(clockid_t, struct timespec *);
    static long long ahead_ns, fast_ppm;
    if (!real) {
        ahead_ns = setting("CLOCK_AHEAD_NS");
        fast_ppm = setting("CLOCK_FAST_PPM");
        real = dlsym(RTLD_NEXT, "clock_gettime");
    }
    int result = real(clock, time);
    if (clock != CLOCK_REALTIME && clock != CLOCK_MONOTONIC) return result;
    struct timespec up;
    real(CLOCK_MONOTONIC, &up);
    long long ns = time->tv_sec * 1000000000LL + time->tv_nsec + ahead_ns +
                   (up.tv_sec * 1000000000LL + up.tv_nsec) / 1000 * fast_ppm / 1000;
    *time = (struct timespec){ns / 1000000000, ns % 1000000000};
    return result;
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int fstatfs(int file, struct statfs *system) {
    int result = ((int (*)(int, struct statfs *))dlsym(RTLD_NEXT, "fstatfs"))(file, system);
    if (setting("ON_LUSTRE")) system->f_type = 0x0bd00bd0;
    return result;
}
