/* What the plugin knows of the program's MPI handles. */
#pragma once

#include "tracer/mpi/call.h"

/* The ids are the same on every member, with no message sent to agree on them. */
struct communicator {
    uint64_t id;
    uint64_t outgoing, incoming; /* these differ only across an intercommunicator */
    int rank, peers;             /* the size of the group that it talks to */
    int place, size;             /* in both groups together */
    uint64_t meetings;           /* so far */
};

/* A persistent send, or a receive that has not completed. */
struct transfer {
    struct raw_message message;
    uint64_t incoming; /* for a receive, these two are its communicator's */
    int rank;
    bool is_active; /* a receive that has been posted */
};

enum known_kind { KNOWN_COMMUNICATOR, KNOWN_REQUEST, KNOWN_MESSAGE, KNOWN_COUNT };

struct known {
    struct known *next;
    enum known_kind kind;
    uint64_t handle;
    bool is_claimed;
    union {
        struct communicator communicator;
        struct transfer transfer;
        uint64_t count;
    };
};

#define HANDLE(handle) ((uint64_t)(uintptr_t)(handle))

/* From now on, several threads may call at once. */
void known_share(void);

/* A copy of KNOWN, which hides any older one of its handle. NULL if memory has run out. */
struct known *known_add(const struct known *known);
struct known *known_find(enum known_kind kind, uint64_t handle);

/* As known_find(), but no later call finds it until it is given back. MPI may hand a handle to
 * another thread before the call that freed it has returned. */
struct known *known_claim(enum known_kind kind, uint64_t handle);
void known_give_back(struct known *known);

void known_remove(struct known *known); /* accepts NULL */

/* NULL for one that was not made by a traced call; the trace then says that it lacks messages. */
struct communicator *communicator_of(MPI_Comm comm);
