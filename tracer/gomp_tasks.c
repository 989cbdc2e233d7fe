/* Tasks on gcc's OpenMP runtime. The runtime copies a task's data and later calls its body with
 * the copy, so we put an envelope before the data and give it a body of ours. */
#include <alloca.h>
#include <string.h>

#include "tracer/gomp.h"
#include "tracer/openmp.h"
#include "tracer/process.h"

enum { HAS_ACCESSES = 1 << 3, IS_DETACHED = 1 << 13, DEPOBJ_IN = 1, DEPOBJ_MUTEX = 4 };

struct envelope {
    /* The runtime uses the first words of the data: for a taskloop's bounds and reductions, or a
     * detached task's event. */
    word first[3];
    size_t first_written; /* how many bytes of them it fills in */
    word body, copier;
    char *original;
    size_t data_offset;
    const struct gomp *gomp;
    uint64_t id; /* 0 in a taskloop, whose tasks the runtime makes */
};

/* The arguments with which every task entry begins. */
struct task {
    word body, data, copier, size, alignment;
};

static word run_task(struct envelope *envelope) {
    char *data = (char *)envelope + envelope->data_offset;
    memcpy(data, envelope->first, envelope->first_written);
    struct thread *thread = process_thread();
    uint64_t id = envelope->id ? envelope->id : openmp_new_task_id();
    if (thread) {
        thread_enter(thread, (struct raw_call){PRV_OMP_TASK_FUNCTION, RAW_FUNCTION_AT,
                                               STATE_RUNNING, envelope->body});
        openmp_note_task(thread, id, RAW_TASK_STARTED);
    }
    gomp_runs_code(envelope->gomp);
    FORWARD(envelope->body, (word)data);
    if (thread) {
        thread_leave(thread, PRV_OMP_TASK_FUNCTION);
        openmp_note_task(thread, id, RAW_TASK_FINISHED);
    }
    return 0;
}

static word copy_task(struct envelope *to, const struct envelope *from) {
    *to = *from;
    return FORWARD(from->copier, (word)to + from->data_offset, (word)from->original);
}

static size_t alignment_of(const struct task *task) {
    return task->alignment > sizeof(word) ? task->alignment : sizeof(word);
}

static size_t data_offset(const struct task *task) {
    return (sizeof(struct envelope) + alignment_of(task) - 1) & ~(alignment_of(task) - 1);
}

/* Without a copier of the program's, the runtime copies bytes, or uses them where they are. */
static size_t room_for(const struct task *task) {
    return alignment_of(task) + data_offset(task) + (task->copier ? 0 : task->size);
}

/* TASK as the runtime gets it, with its data in ROOM. */
static struct task enclose(const struct task *task, char *room, struct envelope envelope) {
    room += -(word)room & (alignment_of(task) - 1);
    envelope.body = task->body;
    envelope.copier = task->copier;
    envelope.original = (char *)task->data;
    envelope.data_offset = data_offset(task);
    if (task->data && !task->copier)
        memcpy(room + envelope.data_offset, envelope.original, task->size);
    memcpy(room, &envelope, sizeof envelope);
    return (struct task){(word)run_task, (word)room, task->copier ? (word)copy_task : 0,
                         envelope.data_offset + task->size, alignment_of(task)};
}

/* The list is {all, writes, addresses...}, or {0, all, writes, exclusions, reads, addresses...}
 * with pointers to depend objects after the addresses. */
static void note_accesses(struct thread *thread, uint64_t id, const word *list) {
    bool is_long = list[0] == 0;
    word all = list[is_long], writes = list[is_long + 1];
    word exclusions = writes + (is_long ? list[3] : 0),
         reads = is_long ? exclusions + list[4] : all;
    const word *items = list + (is_long ? 5 : 2);
    for (word i = 0; i < all; i++) {
        struct raw_access access = {id, items[i], RAW_WRITES};
        if (i >= reads) {
            const word *object = (const word *)items[i];
            access.address = object[0];
            if (object[1] == DEPOBJ_IN) access.kind = RAW_READS;
            if (object[1] == DEPOBJ_MUTEX) access.kind = RAW_EXCLUDES;
        } else if (i >= writes)
            access.kind = i < exclusions ? RAW_EXCLUDES : RAW_READS;
        openmp_note_access(thread, access);
    }
}

WRAPPER(GOMP_task, body, data, copier, size, alignment, deferred, flags, accesses, priority,
        event) {
    const struct gomp *gomp = gomp_of(CALLER);
    struct task task = {body, data, copier, size, alignment};
    struct thread *thread = gomp_thread(gomp);
    if (thread) {
        struct envelope envelope = {.gomp = gomp,
                                    .id = openmp_new_task_id(),
                                    .first_written =
                                        flags & IS_DETACHED && data ? sizeof(word) : 0};
        thread_enter(thread, (struct raw_call){PRV_OMP_TASK_CREATION, RAW_FUNCTION_AT,
                                               STATE_SCHEDULING, body});
        openmp_note_task(thread, envelope.id, RAW_TASK_CREATED);
        if (flags & HAS_ACCESSES) note_accesses(thread, envelope.id, (const word *)accesses);
        char *room = alloca(room_for(&task));
        task = enclose(&task, room, envelope);
    }
    FORWARD(gomp->next[NEXT_GOMP_task], task.body, task.data, task.copier, task.size,
            task.alignment, deferred, flags, accesses, priority, event);
    if (thread) thread_leave(thread, PRV_OMP_TASK_CREATION);
    return 0;
}

static word run_taskloop(size_t entry, word caller, struct task task, const word rest[6]) {
    enum { HAS_REDUCTIONS = 1 << 12 };
    const struct gomp *gomp = gomp_of(caller);
    struct thread *thread = gomp_thread(gomp);
    if (thread) {
        struct envelope envelope = {.gomp = gomp, .first_written = 2 * sizeof(word)};
        if (rest[0] & HAS_REDUCTIONS) envelope.first[2] = ((const word *)task.data)[2];
        thread_enter(thread, (struct raw_call){PRV_OMP_TASKLOOP, 1, STATE_SCHEDULING, caller});
        char *room = alloca(room_for(&task));
        task = enclose(&task, room, envelope);
    }
    FORWARD(gomp->next[entry], task.body, task.data, task.copier, task.size, task.alignment,
            rest[0], rest[1], rest[2], rest[3], rest[4], rest[5]);
    if (thread) thread_leave(thread, PRV_OMP_TASKLOOP);
    return 0;
}

#define TASKLOOP(name)                                                                             \
    WRAPPER(name, body, data, copier, size, alignment, flags, tasks, priority, first, end, step) { \
        return run_taskloop(NEXT_##name, CALLER,                                                   \
                            (struct task){body, data, copier, size, alignment},                    \
                            (word[]){flags, tasks, priority, first, end, step});                   \
    }
TASKLOOP(GOMP_taskloop)
TASKLOOP(GOMP_taskloop_ull)
