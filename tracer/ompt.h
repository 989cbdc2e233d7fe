/* As much of OpenMP 5's tool interface as we use. The standard fixes these layouts and numbers,
 * and gcc has no omp-tools.h, so a tracer from any compiler serves every runtime. */
#pragma once

#include "tracer/interpose.h"

union ompt_data {
    uint64_t value;
    void *pointer;
};

struct ompt_dependence {
    union ompt_data variable;
    int type;
};

typedef void *ompt_lookup(const char *name);

struct ompt_tool {
    int (*initialize)(ompt_lookup *lookup, int device, union ompt_data *tool);
    void (*finalize)(union ompt_data *tool);
    union ompt_data data;
};

enum ompt_callback {
    OMPT_THREAD_BEGIN = 1,
    OMPT_PARALLEL_BEGIN = 3,
    OMPT_PARALLEL_END = 4,
    OMPT_TASK_CREATE = 5,
    OMPT_TASK_SCHEDULE = 6,
    OMPT_IMPLICIT_TASK = 7,
    OMPT_SYNC_REGION_WAIT = 16,
    OMPT_MUTEX_RELEASED = 17,
    OMPT_DEPENDENCES = 18,
    OMPT_WORK = 20,
    OMPT_MASKED = 21,
    OMPT_MUTEX_ACQUIRE = 26,
    OMPT_MUTEX_ACQUIRED = 27,
    OMPT_NEST_LOCK = 28,
};

enum { OMPT_SET_SOMETIMES = 3 };
enum { OMPT_BEGIN = 1, OMPT_END = 2 };
enum { OMPT_THREAD_WORKER = 2, OMPT_THREAD_OTHER = 3 };
enum { OMPT_TASK_INITIAL = 1, OMPT_TASK_EXPLICIT = 4, OMPT_TASK_TASKWAIT = 16 };
enum { OMPT_SYNC_TASKWAIT = 5, OMPT_SYNC_TASKGROUP = 6 };
enum { OMPT_MUTEX_TEST_LOCK = 2, OMPT_MUTEX_TEST_NEST_LOCK = 4, OMPT_MUTEX_ORDERED = 7 };
enum { OMPT_IN = 1, OMPT_MUTEXINOUTSET = 4, OMPT_INOUTSET = 7 };

enum {
    OMPT_WORK_SECTIONS = 2,
    OMPT_WORK_SINGLE_EXECUTOR = 3,
    OMPT_WORK_SINGLE_OTHER = 4,
    OMPT_WORK_DISTRIBUTE = 6,
    OMPT_WORK_TASKLOOP = 7,
};

enum {
    OMPT_TASK_COMPLETE = 1,
    OMPT_TASK_CANCEL = 3,
    OMPT_TASK_DETACH = 4,
    OMPT_TASK_EARLY_FULFILL = 5,
    OMPT_TASK_LATE_FULFILL = 6,
    OMPT_TASKWAIT_COMPLETE = 8,
};

EXPORTED struct ompt_tool *ompt_start_tool(unsigned version, const char *name);
