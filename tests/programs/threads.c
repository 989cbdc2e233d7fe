/* threads COUNT PAGES SECONDS [CPU]: each of COUNT threads, the main one included, touches PAGES
 * new pages and uses SECONDS of CPU time. It prints its mask before and after, having first moved
 * itself to CPU if that is given. With OpenMP they are its threads. */
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

enum { MAX_THREADS = 16 };

static size_t pages;
static double seconds;
static int chosen_cpu = -1;

static void print_mask(const char *when) {
    cpu_set_t mask;
    sched_getaffinity(0, sizeof mask, &mask);
    flockfile(stdout);
    printf("%s", when);
    for (size_t cpu = 0; cpu < CPU_SETSIZE; cpu++)
        if (CPU_ISSET(cpu, &mask)) printf(" %zu", cpu);
    putchar('\n');
    funlockfile(stdout);
}

static void *work(void *unused) {
    if (chosen_cpu >= 0) {
        cpu_set_t mask;
        CPU_ZERO(&mask);
        CPU_SET((size_t)chosen_cpu, &mask);
        sched_setaffinity(0, sizeof mask, &mask);
    }
    print_mask("before");
    size_t page = (size_t)sysconf(_SC_PAGESIZE), bytes = (pages + 1) * page;
    char *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(memory, bytes, MADV_NOHUGEPAGE);
    for (size_t i = 0; i < pages; i++) memory[i * page] = 1;
    struct timespec used = {0};
    while ((double)used.tv_sec + (double)used.tv_nsec * 1e-9 < seconds) {
        for (volatile int i = 0; i < 100000; i++) continue;
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    }
    print_mask("after");
    return unused;
}

int main(int argc, char **argv) {
    int count = argc < 4 ? 0 : atoi(argv[1]);
    if (count < 1 || count > MAX_THREADS) return 2;
    pages = strtoul(argv[2], NULL, 10);
    seconds = atof(argv[3]);
    if (argc > 4) chosen_cpu = atoi(argv[4]);
#ifdef _OPENMP
#pragma omp parallel
    work(NULL);
#else
    pthread_t threads[MAX_THREADS];
    for (int i = 1; i < count; i++) pthread_create(&threads[i], NULL, work, NULL);
    work(NULL);
    for (int i = 1; i < count; i++) pthread_join(threads[i], NULL);
#endif
    return 0;
}
