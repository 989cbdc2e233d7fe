/* Regions, worksharing and locks on gcc's OpenMP runtime. */
#include "tracer/gomp.h"

#include "tracer/openmp.h"
#include "tracer/process.h"

struct region {
    word reductions; /* GOMP_parallel_reductions() reads the first word of a region's data */
    word body, data;
    const struct gomp *gomp;
    enum omp_parallel kind;
    struct team *team;
};

static word run_region(const struct region *region) {
    struct thread *thread = region->team ? process_thread() : NULL;
    if (thread) team_work(region->team, thread);
    if (thread && region->kind != PARALLEL_REGION)
        openmp_begin_sharing(thread, region->kind == PARALLEL_LOOP ? WORK_LOOP : WORK_SECTIONS, 0);
    gomp_runs_code(region->gomp);
    FORWARD(region->body, region->data);
    if (thread) thread_leave(thread, PRV_OMP_FUNCTION);
    if (thread) openmp_enter_barrier(thread, 0);
    return 0;
}

static struct thread *fork_region(struct region *region, word caller) {
    struct thread *thread = gomp_thread(region->gomp);
    struct raw_call body = {PRV_OMP_FUNCTION, RAW_FUNCTION_AT, STATE_RUNNING, region->body};
    region->team = thread ? team_fork(thread, region->kind, body, caller) : NULL;
    return region->team ? thread : NULL;
}

#define FORK(name, its_kind, ...)                                                                  \
    WRAPPER(name, body, data, __VA_ARGS__) {                                                       \
        const struct gomp *gomp = gomp_of(CALLER);                                                 \
        struct region region = {.body = body, .data = data, .gomp = gomp, .kind = (its_kind)};     \
        struct thread *thread = fork_region(&region, CALLER);                                      \
        if (!thread) return FORWARD(gomp->next[NEXT_##name], body, data, __VA_ARGS__);             \
        if (NEXT_##name == NEXT_GOMP_parallel_reductions) region.reductions = *(word *)data;       \
        word result =                                                                              \
            FORWARD(gomp->next[NEXT_##name], (word)run_region, (word)&region, __VA_ARGS__);        \
        team_join(region.team, thread);                                                            \
        return result;                                                                             \
    }

enum behaviour {
    STARTS_LOOP,
    STARTS_SECTIONS,
    STARTS_SINGLE,
    STARTS_COPYING_SINGLE, /* the other threads wait in it for the values */
    DISPATCHES,
    JOINS,
    MOVES_ON,
    MEETS,
    AWAITS_TASKS,
    STARTS_GROUP,
    ENDS_GROUP,
    AWAITS_TURN,
    ENDS_TURN,
    LOCKS,
    TRIES,
    UNLOCKS,
};

/* Stands for the one lock behind all atomic updates that the processor cannot do. */
enum { ATOMIC_LOCK = 1 };

static const struct raw_call CALLS[] = {
    [STARTS_LOOP] = {PRV_OMP_DISPATCH, 1, STATE_SCHEDULING, 0},
    [STARTS_SECTIONS] = {PRV_OMP_DISPATCH, 1, STATE_SCHEDULING, 0},
    [STARTS_SINGLE] = {PRV_OMP_DISPATCH, 1, STATE_SCHEDULING, 0},
    [STARTS_COPYING_SINGLE] = {PRV_OMP_BARRIER, 1, STATE_SYNCHRONIZATION, 0},
    [DISPATCHES] = {PRV_OMP_DISPATCH, 1, STATE_SCHEDULING, 0},
    [JOINS] = {PRV_OMP_JOIN, JOIN_WAIT, STATE_SYNCHRONIZATION, 0},
    [MOVES_ON] = {PRV_OMP_JOIN, JOIN_NOWAIT, STATE_SCHEDULING, 0},
    [MEETS] = {PRV_OMP_BARRIER, 1, STATE_SYNCHRONIZATION, 0},
    [AWAITS_TASKS] = {PRV_OMP_TASKWAIT, 1, STATE_SYNCHRONIZATION, 0},
    [STARTS_GROUP] = {PRV_OMP_TASKGROUP, TASKGROUP_START, STATE_SCHEDULING, 0},
    [ENDS_GROUP] = {PRV_OMP_TASKGROUP, TASKGROUP_END, STATE_SYNCHRONIZATION, 0},
    [AWAITS_TURN] = {0, 0, STATE_SYNCHRONIZATION, 0},
    [ENDS_TURN] = {0, 0, STATE_SYNCHRONIZATION, 0},
    [LOCKS] = {0, 0, STATE_SYNCHRONIZATION, 0},
    [TRIES] = {0, 0, STATE_SYNCHRONIZATION, 0},
    [UNLOCKS] = {0, 0, STATE_SYNCHRONIZATION, 0},
};

static struct thread *enter(const struct gomp *gomp, enum behaviour does, word lock, word caller) {
    /* LLVM's OMPT reports a failed omp_test_lock() as a wait without end, so we report it. */
    struct thread *thread = does == TRIES ? process_thread() : gomp_thread(gomp);
    if (!thread) return NULL;
    if (does <= MEETS && does != DISPATCHES) openmp_end_sharing(thread);
    if (does == STARTS_LOOP) openmp_begin_sharing(thread, WORK_LOOP, caller);
    if (does == STARTS_SECTIONS) openmp_begin_sharing(thread, WORK_SECTIONS, caller);
    struct raw_call call = CALLS[does];
    if (call.type != PRV_OMP_DISPATCH) call.address = caller;
    thread_enter(thread, call);
    switch (does) {
    case AWAITS_TURN: thread_note_event(thread, PRV_OMP_ORDERED, LOCK_WANTED); break;
    case ENDS_TURN: thread_note_event(thread, PRV_OMP_ORDERED, LOCK_RELEASING); break;
    case LOCKS: thread_note_lock(thread, lock, LOCK_WANTED); break;
    case UNLOCKS: thread_note_lock(thread, lock, LOCK_RELEASING); break;
    case TRIES: thread_mute(thread); break;
    default: break;
    }
    return thread;
}

static void leave(struct thread *thread, enum behaviour does, word lock, word result, word caller) {
    thread_leave(thread, CALLS[does].type);
    switch (does) {
    case STARTS_SINGLE:
        if ((uint8_t)result) openmp_begin_sharing(thread, WORK_SINGLE, caller);
        break;
    case STARTS_COPYING_SINGLE:
        if (!result) openmp_begin_sharing(thread, WORK_SINGLE, caller);
        break;
    case AWAITS_TURN: thread_note_event(thread, PRV_OMP_ORDERED, LOCK_HELD); break;
    case ENDS_TURN: thread_note_event(thread, PRV_OMP_ORDERED, LOCK_FREE); break;
    case LOCKS: thread_note_lock(thread, lock, LOCK_HELD); break;
    case UNLOCKS: thread_note_lock(thread, lock, LOCK_FREE); break;
    case TRIES:
        thread_unmute(thread);
        if ((int)result)
            thread_note_locked(thread, lock);
        else
            thread_polled(thread);
        break;
    default: break;
    }
}

#define GOMP(name, does, its_lock, ...)                                                            \
    WRAPPER(name, __VA_ARGS__) {                                                                   \
        const struct gomp *gomp = gomp_of(CALLER);                                                 \
        struct thread *thread = enter(gomp, does, its_lock, CALLER);                               \
        if (!thread) return FORWARD(gomp->next[NEXT_##name], __VA_ARGS__);                         \
        word result = FORWARD(gomp->next[NEXT_##name], __VA_ARGS__);                               \
        leave(thread, does, its_lock, result, CALLER);                                             \
        return result;                                                                             \
    }

#define TASK(name)
#include "tracer/gomp.def"
