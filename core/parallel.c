#include "core/parallel.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/param.h>

#include "core/text.h"

enum { MOST_THREADS = 16 };

struct jobs {
    void (*job)(void *context, size_t number);
    void *context;
    size_t count;
    atomic_size_t next;
};

static _Thread_local bool within_job;

static size_t thread_limit(void) {
    const char *asked = getenv("OMP_NUM_THREADS");
    long long count;
    if (!asked || !text_to_integer(asked, &count) || count < 1) {
        cpu_set_t cores;
        count = sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : MOST_THREADS;
    }
    return (size_t)MIN(count, MOST_THREADS);
}

static void *work(void *shared) {
    struct jobs *jobs = shared;
    bool nested = within_job;
    within_job = true;
    for (size_t number; (number = atomic_fetch_add(&jobs->next, 1)) < jobs->count;)
        jobs->job(jobs->context, number);
    within_job = nested;
    return NULL;
}

void parallel_for(size_t count, void (*job)(void *context, size_t number), void *context) {
    struct jobs jobs = {job, context, count, 0};
    size_t wanted = within_job ? 1 : thread_limit(), started = 0;
    pthread_t others[MOST_THREADS];
    while (started + 1 < MIN(wanted, count) &&
           pthread_create(&others[started], NULL, work, &jobs) == 0)
        started++;
    work(&jobs);
    while (started) pthread_join(others[--started], NULL);
}
