/* OpenMP's constructs as records, whichever runtime tells of them. */
#pragma once

#include "tracer/thread.h"

/* The threads that run one parallel region. */
struct team;

/* On the thread that forks. NULL if memory has run out, and then nothing is recorded. */
struct team *team_fork(struct thread *master, enum omp_parallel kind, struct raw_call body,
                       word caller);

/* On each of the team's threads, the master too, as it begins the region's body. */
void team_work(struct team *team, struct thread *thread);

/* On the master, once the region has ended. Frees TEAM. */
void team_join(struct team *team, struct thread *master);

/* End the thread's share of a loop, sections or single, if it is in one. Runtimes do not report
 * the end of every one, so each barrier and each new construct calls this. */
void openmp_end_sharing(struct thread *thread);
void openmp_begin_sharing(struct thread *thread, enum omp_worksharing kind, word caller);

void openmp_enter_barrier(struct thread *thread, word caller);

uint64_t openmp_new_task_id(void);

static inline void openmp_note_task(struct thread *thread, uint64_t id, enum raw_task_step step) {
    thread_note_word(thread, RAW_TASK, id << 8 | step);
}

static inline void openmp_note_access(struct thread *thread, struct raw_access access) {
    thread_note(thread, RAW_ACCESS, &access, sizeof access);
}
