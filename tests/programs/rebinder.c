/* A preloaded library that puts every thread on the rank's first CPU, as a rival tool might. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's names are reserved
int pthread_setaffinity_np(pthread_t thread, size_t size, const cpu_set_t *mask) {
    (void)size, (void)mask;
    int (*bind)(pthread_t, size_t, const cpu_set_t *) = dlsym(RTLD_NEXT, "pthread_setaffinity_np");
    const char *cpus = getenv("PERFCAMP_CPUS");
    cpu_set_t first;
    CPU_ZERO(&first);
    CPU_SET(cpus ? strtoul(cpus, NULL, 10) : 0, &first);
    return bind(thread, sizeof first, &first);
}
