/* Loaded into a rank of several threads, this binds each thread that pthread_create() starts to
 * one of the CPUs in PERFCAMP_CPUS. When in doubt it leaves a thread alone. */
#include <dlfcn.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { MAX_CPUS = 8192, MASK_PARTS = MAX_CPUS / CPU_SETSIZE };

typedef int create_function(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *);

/* The tracer, if it is loaded, starts threads in a wrapper, and this tells what that will run. */
__attribute__((weak)) void *perfcamp_traced_routine(void *routine, void *argument);

/* OpenMP runtimes bind their own workers; the threads of the others do none of the work. */
static const char *const LEFT_ALONE[] = {
    "libgomp", "libomp",  "libiomp",     "libcraymp", "libnvomp", "libmpi",    "libopen-", "libpmi",
    "mca_",    "libmca",  "libevent",    "libucs",    "libucp",   "libfabric", "libpsm",   "libcxi",
    "libcuda", "libhsa-", "libamdhip64", "libpocl",   "libpals",  "libibverbs"};

static struct {
    create_function *create;
    pthread_key_t slot_key;
    int cpus[MAX_CPUS], threads_on[MAX_CPUS], count;
    int pool_threads;
    bool program_started;
} rank;

struct start {
    void *(*routine)(void *);
    void *argument;
    int *counted; /* in threads_on, or NULL */
    sem_t bound;
};

static void release_slot(void *counted) {
    __atomic_fetch_sub((int *)counted, 1, __ATOMIC_RELAXED);
}

static void read_orders(void) {
    rank.create = (create_function *)dlsym(RTLD_NEXT, "pthread_create");
    if (pthread_key_create(&rank.slot_key, release_slot) != 0) return;
    for (char *list = getenv("PERFCAMP_CPUS"); list && *list && rank.count < MAX_CPUS;) {
        rank.cpus[rank.count++] = (int)strtol(list, &list, 10);
        if (*list++ != ',') break;
    }
    rank.threads_on[0] = 1; /* the main thread */
}

/* This runs after the constructors of the program's own libraries. */
__attribute__((constructor)) static void note_program_start(void) {
    rank.program_started = true;
}

static bool is_worker(void *routine, void *argument) {
    Dl_info place;
    if (perfcamp_traced_routine) routine = perfcamp_traced_routine(routine, argument);
    if (!dladdr(routine, &place) || !place.dli_fname) return true;
    const char *slash = strrchr(place.dli_fname, '/'), *name = slash ? slash + 1 : place.dli_fname;
    for (size_t i = 0; i < sizeof LEFT_ALONE / sizeof *LEFT_ALONE; i++)
        if (strncmp(name, LEFT_ALONE[i], strlen(LEFT_ALONE[i])) == 0) return false;
    return true;
}

static void bind_to_slot(pthread_t thread, int slot) {
    cpu_set_t mask[MASK_PARTS] = {0};
    CPU_SET_S((size_t)rank.cpus[slot], sizeof mask, mask);
    pthread_setaffinity_np(thread, sizeof mask, mask);
}

static int take_slot(struct start *start) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    int slot = 0;
    if (rank.program_started) {
        for (int i = 1; i < rank.count; i++)
            if (rank.threads_on[i] < rank.threads_on[slot]) slot = i;
        start->counted = &rank.threads_on[slot];
        __atomic_fetch_add(start->counted, 1, __ATOMIC_RELAXED);
    } else {
        /* A library's pool, such as a BLAS's, works only while the program's own threads wait. */
        slot = 1 + rank.pool_threads++ % (rank.count - 1);
    }
    pthread_mutex_unlock(&lock);
    return slot;
}

/* Not before its first worker, nor beside an OpenMP runtime: both size themselves by this mask. */
static void bind_main_thread(const cpu_set_t *mask, size_t size) {
    if (rank.program_started && syscall(SYS_gettid) == getpid() &&
        CPU_COUNT_S(size, mask) == rank.count && !dlsym(RTLD_DEFAULT, "omp_get_max_threads"))
        bind_to_slot(pthread_self(), 0);
}

static void *run_when_bound(void *argument) {
    struct start *start = argument;
    while (sem_wait(&start->bound) < 0) continue;
    struct start copy = *start;
    free(start);
    if (copy.counted) pthread_setspecific(rank.slot_key, copy.counted);
    return copy.routine(copy.argument);
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's names are reserved
int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*routine)(void *),
                   void *argument) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_orders);
    struct start *start =
        rank.count > 1 && is_worker((void *)routine, argument) ? malloc(sizeof *start) : NULL;
    if (!start) return rank.create(thread, attributes, routine, argument);

    *start = (struct start){.routine = routine, .argument = argument};
    sem_init(&start->bound, 0, 0);
    int failure = rank.create(thread, attributes, run_when_bound, start);
    if (failure) {
        free(start);
        return failure;
    }
    /* A mask that is not the creator's is one that the program chose. */
    cpu_set_t own[MASK_PARTS], created[MASK_PARTS];
    if (pthread_getaffinity_np(pthread_self(), sizeof own, own) == 0 &&
        pthread_getaffinity_np(*thread, sizeof created, created) == 0 &&
        CPU_EQUAL_S(sizeof own, own, created)) {
        bind_to_slot(*thread, take_slot(start));
        bind_main_thread(own, sizeof own);
    }
    sem_post(&start->bound);
    return 0;
}
