/* Lets ranks bind to the CPUs of a larger, pretended node: the mask is remembered and reported,
 * and never applied. Preload it beside HWLOC_SYNTHETIC. Nothing run so is a measurement. */
#include <sched.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static char remembered[1024];
static size_t remembered_size;

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's names are reserved
int sched_setaffinity(pid_t thread, size_t size, const cpu_set_t *mask) {
    (void)thread;
    remembered_size = size < sizeof remembered ? size : sizeof remembered;
    memcpy(remembered, mask, remembered_size);
    return 0;
}

int sched_getaffinity(pid_t thread, size_t size, cpu_set_t *mask) {
    memset(mask, 0, size);
    if (!remembered_size) return syscall(SYS_sched_getaffinity, thread, size, mask) < 0 ? -1 : 0;
    memcpy(mask, remembered, size < remembered_size ? size : remembered_size);
    return 0;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
