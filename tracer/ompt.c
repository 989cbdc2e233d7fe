/* OpenMP on the runtimes that report to a tool: LLVM's, Intel's, AMD's and Cray's. An end may
 * come late or never, which thread_leave() and team_join() make up for. */
#include "tracer/ompt.h"

#include <stdlib.h>

#include "core/memory.h"
#include "tracer/objects.h"
#include "tracer/openmp.h"
#include "tracer/process.h"

static void on_thread_begin(int type, union ompt_data *data) {
    (void)data;
    struct thread *thread = process_thread();
    if (thread && (type == OMPT_THREAD_WORKER || type == OMPT_THREAD_OTHER))
        thread_rest_in(thread, STATE_IDLE);
}

static void on_parallel_begin(union ompt_data *task, const void *frame, union ompt_data *region,
                              unsigned threads, int flags, word caller) {
    (void)task, (void)frame, (void)threads, (void)flags;
    struct thread *thread = process_thread();
    struct raw_call body = {PRV_OMP_FUNCTION, RAW_FUNCTION_AROUND, STATE_RUNNING, caller};
    region->pointer = thread ? team_fork(thread, PARALLEL_REGION, body, caller) : NULL;
}

static void on_parallel_end(union ompt_data *region, union ompt_data *task, int flags,
                            word caller) {
    (void)task, (void)flags, (void)caller;
    struct thread *thread = thread_known();
    if (thread && region->pointer) team_join(region->pointer, thread);
}

static void on_implicit_task(int endpoint, union ompt_data *region, union ompt_data *task,
                             unsigned threads, unsigned index, int flags) {
    (void)threads, (void)index;
    struct thread *thread = process_thread();
    if (endpoint == OMPT_BEGIN) task->pointer = NULL;
    if (!thread || flags & OMPT_TASK_INITIAL) return;
    if (endpoint == OMPT_END)
        thread_leave(thread, PRV_OMP_FUNCTION);
    else if (region && region->pointer)
        team_work(region->pointer, thread);
}

static void on_wait(int kind, int endpoint, union ompt_data *region, union ompt_data *task,
                    word caller) {
    (void)region, (void)task;
    struct thread *thread = thread_known();
    if (!thread) return;
    struct raw_call call = {PRV_OMP_BARRIER, 1, STATE_SYNCHRONIZATION, caller};
    if (kind == OMPT_SYNC_TASKWAIT) call.type = PRV_OMP_TASKWAIT;
    if (kind == OMPT_SYNC_TASKGROUP) call.type = PRV_OMP_TASKGROUP, call.value = TASKGROUP_END;
    if (endpoint == OMPT_END)
        thread_leave(thread, call.type);
    else if (call.type == PRV_OMP_BARRIER)
        openmp_enter_barrier(thread, caller);
    else
        thread_enter(thread, call);
}

static void share(int endpoint, enum omp_worksharing kind, word caller) {
    struct thread *thread = thread_known();
    if (thread && endpoint == OMPT_BEGIN) openmp_begin_sharing(thread, kind, caller);
    if (thread && endpoint == OMPT_END) openmp_end_sharing(thread);
}

static void on_work(int kind, int endpoint, union ompt_data *region, union ompt_data *task,
                    uint64_t count, word caller) {
    (void)region, (void)task, (void)count;
    struct thread *thread = thread_known();
    switch (kind) {
    case OMPT_WORK_SECTIONS: share(endpoint, WORK_SECTIONS, caller); break;
    case OMPT_WORK_SINGLE_EXECUTOR: share(endpoint, WORK_SINGLE, caller); break;
    case OMPT_WORK_SINGLE_OTHER:
    case OMPT_WORK_DISTRIBUTE: break;
    case OMPT_WORK_TASKLOOP:
        if (thread && endpoint == OMPT_BEGIN)
            thread_enter(thread, (struct raw_call){PRV_OMP_TASKLOOP, 1, STATE_SCHEDULING, caller});
        if (thread && endpoint == OMPT_END) thread_leave(thread, PRV_OMP_TASKLOOP);
        break;
    default: share(endpoint, WORK_LOOP, caller);
    }
}

static void on_masked(int endpoint, union ompt_data *region, union ompt_data *task, word caller) {
    (void)region, (void)task;
    share(endpoint, WORK_MASTER, caller);
}

static bool is_test(int kind) {
    return kind == OMPT_MUTEX_TEST_LOCK || kind == OMPT_MUTEX_TEST_NEST_LOCK;
}

static void on_lock_wanted(int kind, unsigned hint, unsigned implementation, word lock,
                           word caller) {
    (void)hint, (void)implementation;
    struct thread *thread = thread_known();
    if (!thread || is_test(kind)) return;
    thread_enter(thread, (struct raw_call){.state = STATE_SYNCHRONIZATION, .address = caller});
    if (kind == OMPT_MUTEX_ORDERED)
        thread_note_event(thread, PRV_OMP_ORDERED, LOCK_WANTED);
    else
        thread_note_lock(thread, lock, LOCK_WANTED);
}

static void on_lock_held(int kind, word lock, word caller) {
    (void)caller;
    struct thread *thread = thread_known();
    if (!thread) return;
    thread_leave(thread, 0);
    if (is_test(kind))
        thread_note_locked(thread, lock);
    else if (kind == OMPT_MUTEX_ORDERED)
        thread_note_event(thread, PRV_OMP_ORDERED, LOCK_HELD);
    else
        thread_note_lock(thread, lock, LOCK_HELD);
}

static void on_lock_released(int kind, word lock, word caller) {
    (void)caller;
    struct thread *thread = thread_known();
    if (!thread) return;
    thread_stamp(thread);
    if (kind == OMPT_MUTEX_ORDERED) {
        thread_note_event(thread, PRV_OMP_ORDERED, LOCK_RELEASING);
        thread_note_event(thread, PRV_OMP_ORDERED, LOCK_FREE);
    } else
        thread_note_unlocked(thread, lock);
}

static void on_nested_lock(int endpoint, word lock, word caller) {
    (endpoint == OMPT_BEGIN ? on_lock_held : on_lock_released)(0, lock, caller);
}

struct task {
    uint64_t id;
    word caller;
    bool has_started;
    const union ompt_data *under; /* the task that it interrupted, while it runs */
};

static void on_task_create(union ompt_data *parent, const void *frame, union ompt_data *created,
                           int flags, int has_dependences, word caller) {
    (void)parent, (void)frame, (void)has_dependences;
    struct thread *thread = process_thread();
    created->pointer = NULL;
    if (thread && flags & OMPT_TASK_TASKWAIT)
        thread_enter(thread, (struct raw_call){PRV_OMP_TASKWAIT, 1, STATE_SYNCHRONIZATION, caller});
    if (!thread || !(flags & OMPT_TASK_EXPLICIT)) return;
    thread_enter(thread, (struct raw_call){PRV_OMP_TASK_CREATION, RAW_FUNCTION_AROUND,
                                           STATE_SCHEDULING, caller});
    struct task *task = created->pointer = malloc(sizeof *task);
    if (task) {
        *task = (struct task){.id = openmp_new_task_id(), .caller = caller};
        openmp_note_task(thread, task->id, RAW_TASK_CREATED);
    }
    thread_leave(thread, PRV_OMP_TASK_CREATION);
}

static void on_dependences(union ompt_data *data, const struct ompt_dependence *list, int count) {
    struct thread *thread = thread_known();
    const struct task *task = data->pointer;
    for (int i = 0; thread && task && i < count; i++) {
        struct raw_access access = {task->id, list[i].variable.value, RAW_WRITES};
        if (list[i].type == OMPT_IN) access.kind = RAW_READS;
        if (list[i].type == OMPT_MUTEXINOUTSET) access.kind = RAW_EXCLUDES;
        if (list[i].type == OMPT_INOUTSET) access.kind = RAW_JOINS_SET;
        openmp_note_access(thread, access);
    }
}

static void switch_task(struct thread *thread, union ompt_data *from, int status,
                        union ompt_data *to) {
    struct task *prior = from->pointer, *next = to ? to->pointer : NULL;
    bool ends =
        status == OMPT_TASK_COMPLETE || status == OMPT_TASK_CANCEL || status == OMPT_TASK_DETACH;
    /* An untied task can also step aside, and carry on later. */
    if (prior && prior->under && (ends || prior->under == to)) {
        thread_leave(thread, PRV_OMP_TASK_FUNCTION);
        if (ends) openmp_note_task(thread, prior->id, RAW_TASK_FINISHED);
        prior->under = NULL;
    }
    if (next && !next->under && !ends) {
        thread_enter(thread, (struct raw_call){PRV_OMP_TASK_FUNCTION, RAW_FUNCTION_AROUND,
                                               STATE_RUNNING, next->caller});
        openmp_note_task(thread, next->id, next->has_started ? RAW_TASK_RESUMED : RAW_TASK_STARTED);
        next->has_started = true;
        next->under = from;
    }
}

static void on_task_schedule(union ompt_data *from, int status, union ompt_data *to) {
    struct thread *thread = thread_known();
    if (thread && status == OMPT_TASKWAIT_COMPLETE)
        thread_leave(thread, PRV_OMP_TASKWAIT);
    else if (thread && status != OMPT_TASK_EARLY_FULFILL && status != OMPT_TASK_LATE_FULFILL)
        switch_task(thread, from, status, to);
    if (status == OMPT_TASK_COMPLETE || status == OMPT_TASK_CANCEL ||
        status == OMPT_TASK_LATE_FULFILL) {
        free(from->pointer);
        from->pointer = NULL;
    }
}

static int initialize(ompt_lookup *lookup, int device, union ompt_data *tool) {
    (void)device, (void)tool;
    static const struct {
        enum ompt_callback event;
        void *function;
        const char *vital_for; /* NULL if the states are right without it */
    } CALLBACKS[] = {
        {OMPT_THREAD_BEGIN, on_thread_begin, NULL},
        {OMPT_PARALLEL_BEGIN, on_parallel_begin, "regions"},
        {OMPT_PARALLEL_END, on_parallel_end, "regions"},
        {OMPT_IMPLICIT_TASK, on_implicit_task, "regions"},
        {OMPT_SYNC_REGION_WAIT, on_wait, "barriers"},
        {OMPT_WORK, on_work, NULL},
        {OMPT_MASKED, on_masked, NULL},
        {OMPT_MUTEX_ACQUIRE, on_lock_wanted, "locks"},
        {OMPT_MUTEX_ACQUIRED, on_lock_held, "locks"},
        {OMPT_MUTEX_RELEASED, on_lock_released, "locks"},
        {OMPT_NEST_LOCK, on_nested_lock, NULL},
        {OMPT_TASK_CREATE, on_task_create, "tasks"},
        {OMPT_DEPENDENCES, on_dependences, NULL},
        {OMPT_TASK_SCHEDULE, on_task_schedule, "tasks"},
    };
    int (*set_callback)(enum ompt_callback, void *) = lookup("ompt_set_callback");
    for (size_t i = 0; i < COUNT_OF(CALLBACKS); i++)
        if (set_callback(CALLBACKS[i].event, CALLBACKS[i].function) < OMPT_SET_SOMETIMES &&
            CALLBACKS[i].vital_for)
            recording_lacks(RAW_PART_OPENMP, "the OpenMP runtime does not report its %s",
                            CALLBACKS[i].vital_for);
    return 1;
}

static void finalize(union ompt_data *tool) {
    (void)tool;
}

struct ompt_tool *ompt_start_tool(unsigned version, const char *name) {
    (void)version, (void)name;
    struct object runtime;
    if (object_holding(CALLER, &runtime) && *runtime.path) openmp_runtime = runtime.place;
    static struct ompt_tool tool = {initialize, finalize, {0}};
    struct thread *thread = process_thread();
    if (thread) process_note_objects(thread);
    return recording_mode() == RECORDING_OFF ? NULL : &tool;
}
