/* OpenMP on three threads, with planted waits. It checks its own answers. The argument names
 * the part to run. */
#include <omp.h>
#include <stdatomic.h>
#include <string.h>

#include "work.h"

static void await(const atomic_int *count, int wanted) {
    while (*count < wanted) work_ms(1);
}

static void imbalance(void) {
    atomic_int finished = 0;
#pragma omp parallel /* the unbalanced region */
    {
        if (omp_get_thread_num() == 1) await(&finished, 2), work_ms(100);
        finished++;
    }
    work_ms(200);
#pragma omp parallel
    work_ms(1);
    work_ms(200);
}

static void sharing(void) {
    int sum = 0, next = 0;
#pragma omp parallel
    {
        int copied;
#pragma omp for schedule(dynamic, 7) reduction(+ : sum)
        for (int i = 0; i < 100; i++) sum += i;
#pragma omp for schedule(dynamic) ordered
        for (int i = 0; i < 6; i++) {
#pragma omp ordered
            CHECK(next++ == i);
        }
#pragma omp sections reduction(+ : sum)
        {
#pragma omp section
            sum += 1000;
#pragma omp section
            sum += 2000;
        }
#pragma omp single copyprivate(copied)
        copied = 5;
        CHECK(copied == 5);
#pragma omp barrier
    }
#pragma omp parallel for schedule(guided)
    for (int i = 0; i < 10; i++) {
#pragma omp atomic
        sum++;
    }
    omp_set_max_active_levels(2);
#pragma omp parallel num_threads(2) reduction(+ : sum)
#pragma omp parallel num_threads(2) reduction(+ : sum)
    sum++;
    CHECK(sum == 4950 + 3000 + 10 + 4);
}

static void locks(void) {
    omp_lock_t lock;
    omp_nest_lock_t nested;
    atomic_int step = 0;
    omp_init_lock(&lock);
    omp_init_nest_lock(&nested);
    printf("%lu\n", (unsigned long)&lock);
#pragma omp parallel num_threads(2)
    {
        if (omp_get_thread_num() == 0) {
            omp_set_lock(&lock);
            step++;
            await(&step, 2);
            work_ms(100);
        } else {
            await(&step, 1);
            CHECK(!omp_test_lock(&lock));
            step++;
            omp_set_lock(&lock);
        }
        omp_unset_lock(&lock);
        omp_set_nest_lock(&nested);
        CHECK(omp_test_nest_lock(&nested) == 2);
        omp_unset_nest_lock(&nested);
        omp_unset_nest_lock(&nested);
#pragma omp critical
        step++;
#pragma omp critical(named)
        step++;
    }
}

/* Tasks 2 and 3 follow 1, and 4 follows both, whether or not they have to wait. */
static void diamond(void) {
    int a = 0, b = 0, c = 0;
#pragma omp parallel
#pragma omp single
    {
#pragma omp task depend(out : a)
        a = 1;
        work_ms(20);
#pragma omp task depend(in : a) depend(out : b)
        work_ms(30), b = a + 1;
#pragma omp task depend(in : a) depend(out : c)
        c = a + 2;
#pragma omp task depend(in : b, c)
        CHECK(b + c == 5);
    }
}

static int fibonacci(int n) {
    int a, b;
    if (n < 2) return n;
#pragma omp task shared(a) untied
    a = fibonacci(n - 1);
#pragma omp task shared(b) if (n % 2)
    b = fibonacci(n - 2);
#pragma omp taskwait
    return a + b;
}

static void task_kinds(int length) {
    long sum = 0, more = 0;
    _Alignas(128) int aligned[2] = {3, 4};
    int sized[length];
    sized[length - 1] = 9;
#pragma omp parallel reduction(task, + : more)
#pragma omp single
    {
        CHECK(fibonacci(10) == 55);
#pragma omp taskloop num_tasks(5) reduction(+ : sum)
        for (int i = 0; i < 100; i++) sum += i;
#pragma omp task firstprivate(aligned) in_reduction(+ : more)
        more += aligned[1];
#ifndef __clang__ /* whose tasks take no array of variable length */
#pragma omp task firstprivate(sized)
#else
#pragma omp task
#endif
        CHECK(sized[length - 1] == 9);
        omp_event_handle_t event;
#pragma omp task detach(event)
        omp_fulfill_event(event);
#pragma omp taskwait
    }
    CHECK(sum == 4950 && more == 4);
}

int main(int argc, char **argv) {
    CHECK(argc == 2);
    omp_set_num_threads(3);
    if (strcmp(argv[1], "imbalance") == 0) imbalance();
    if (strcmp(argv[1], "sharing") == 0) sharing();
    if (strcmp(argv[1], "locks") == 0) locks();
    if (strcmp(argv[1], "diamond") == 0) diamond();
    if (strcmp(argv[1], "task_kinds") == 0) task_kinds(argc + 5);
    return 0;
}
