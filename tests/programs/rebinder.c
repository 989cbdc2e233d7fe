/* A preloaded library that undoes each thread's binding, as a site's own pinning tool might. */
#include <pthread.h>
#include <sched.h>

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's names are reserved
int pthread_setaffinity_np(pthread_t thread, size_t size, const cpu_set_t *mask) {
    (void)thread, (void)size, (void)mask;
    cpu_set_t here;
    CPU_ZERO(&here);
    CPU_SET((size_t)sched_getcpu(), &here);
    return sched_setaffinity(0, sizeof here, &here);
}
