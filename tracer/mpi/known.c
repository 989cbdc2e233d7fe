#include "tracer/mpi/known.h"

#include <pthread.h>
#include <stdlib.h>

enum { BUCKET_BITS = 14 };

static struct known *buckets[1 << BUCKET_BITS];
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static bool is_shared;

void known_share(void) {
    is_shared = true;
}

static struct known **lock_bucket(uint64_t handle) {
    if (is_shared) pthread_mutex_lock(&mutex);
    return &buckets[raw_mix(0, handle) >> (64 - BUCKET_BITS)];
}

static void unlock(void) {
    if (is_shared) pthread_mutex_unlock(&mutex);
}

struct known *known_add(const struct known *known) {
    struct known *copy = malloc(sizeof *copy);
    if (!copy) {
        tracer.lacks(RAW_PART_MPI, "messages are missing: a rank ran out of memory");
        return NULL;
    }
    *copy = *known;
    struct known **bucket = lock_bucket(known->handle);
    copy->next = *bucket;
    *bucket = copy;
    unlock();
    return copy;
}

static struct known *find(enum known_kind kind, uint64_t handle, bool to_claim) {
    struct known *known = *lock_bucket(handle);
    while (known && (known->handle != handle || known->kind != kind || known->is_claimed))
        known = known->next;
    if (known) known->is_claimed = to_claim;
    unlock();
    return known;
}

struct known *known_find(enum known_kind kind, uint64_t handle) {
    return find(kind, handle, false);
}

struct known *known_claim(enum known_kind kind, uint64_t handle) {
    return find(kind, handle, true);
}

void known_give_back(struct known *known) {
    lock_bucket(known->handle);
    known->is_claimed = false;
    unlock();
}

void known_remove(struct known *known) {
    if (!known) return;
    struct known **link = lock_bucket(known->handle);
    while (*link != known) link = &(*link)->next;
    *link = known->next;
    unlock();
    free(known);
}
