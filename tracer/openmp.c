#include "tracer/openmp.h"

#include <stdlib.h>

enum { MOST_WORKERS = 4096 };

struct team {
    struct thread *master;
    struct raw_call body;
    _Atomic size_t worker_count;
    struct thread *workers[MOST_WORKERS];
};

struct team *team_fork(struct thread *master, enum omp_parallel kind, struct raw_call body,
                       word caller) {
    thread_mute(master);
    struct team *team = malloc(sizeof *team);
    thread_unmute(master);
    if (!team) return NULL;
    team->master = master;
    team->body = body;
    atomic_init(&team->worker_count, 0);
    thread_enter(master,
                 (struct raw_call){PRV_OMP_PARALLEL, (uint16_t)kind, STATE_SCHEDULING, caller});
    return team;
}

void team_work(struct team *team, struct thread *thread) {
    if (thread != team->master) {
        thread->team = team;
        thread_stamp(thread);
        if (thread->depth || thread->state != STATE_IDLE) thread_rest_in(thread, STATE_IDLE);
        size_t place = team->worker_count++;
        if (place < MOST_WORKERS) team->workers[place] = thread;
    }
    thread_enter(thread, team->body);
}

void team_join(struct team *team, struct thread *master) {
    thread_leave(master, PRV_OMP_PARALLEL);
    size_t count = recording_mode() == RECORDING_OFF ? 0 : team->worker_count;
    for (size_t i = 0; i < count && i < MOST_WORKERS; i++) {
        struct thread *worker = team->workers[i];
        if (worker->team == team)
            __atomic_store_n(&worker->window.block->header.released, master->now, __ATOMIC_RELAXED);
    }
    thread_mute(master);
    free(team);
    thread_unmute(master);
}

void openmp_end_sharing(struct thread *thread) {
    if (thread->depth && thread_call_at(thread, thread->depth - 1)->type == PRV_OMP_WORKSHARING)
        thread_leave(thread, PRV_OMP_WORKSHARING);
}

void openmp_begin_sharing(struct thread *thread, enum omp_worksharing kind, word caller) {
    openmp_end_sharing(thread);
    thread_enter(thread,
                 (struct raw_call){PRV_OMP_WORKSHARING, (uint16_t)kind, STATE_RUNNING, caller});
}

void openmp_enter_barrier(struct thread *thread, word caller) {
    openmp_end_sharing(thread);
    thread_enter(thread, (struct raw_call){PRV_OMP_BARRIER, 1, STATE_SYNCHRONIZATION, caller});
}

uint64_t openmp_new_task_id(void) {
    static _Atomic uint64_t latest;
    return atomic_fetch_add_explicit(&latest, 1, memory_order_relaxed) + 1;
}
