/* Ids for communicators. The tracer sends no message of its own, which would hang a job in which
 * one rank is not traced. Instead an id is a hash of what every member knows: the parent, the
 * members, and how many such communicators came before. */
#include "tracer/mpi/known.h"

static MPI_Group world;

struct communicator *communicator_of(MPI_Comm comm) {
    struct known *known = known_find(KNOWN_COMMUNICATOR, HANDLE(comm));
    if (!known && comm != MPI_COMM_NULL)
        tracer.lacks(RAW_PART_MPI, "messages between separate MPI jobs, or on communicators "
                                   "from MPI 4's sessions, are missing");
    return known ? &known->communicator : NULL;
}

/* Frees GROUP. */
static uint64_t hash_members(MPI_Group group, int *size) {
    enum { AT_ONCE = 256 };
    uint64_t hash = 0;
    PMPI_Group_size(group, size);
    for (int first = 0; first < *size; first += AT_ONCE) {
        int ranks[AT_ONCE], in_world[AT_ONCE], count = 0;
        for (; count < AT_ONCE && first + count < *size; count++) ranks[count] = first + count;
        PMPI_Group_translate_ranks(group, count, ranks, world, in_world);
        for (int i = 0; i < count; i++) hash = raw_mix(hash, (uint64_t)in_world[i]);
    }
    PMPI_Group_free(&group);
    return hash;
}

/* COMM's description, with an id that depends only on its members. */
static struct communicator describe(MPI_Comm comm) {
    struct communicator made = {0};
    int has_two_groups, own_size;
    MPI_Group group;
    PMPI_Comm_rank(comm, &made.rank);
    PMPI_Comm_group(comm, &group);
    made.id = made.outgoing = made.incoming = hash_members(group, &own_size);
    made.size = made.peers = own_size;
    made.place = made.rank;
    PMPI_Comm_test_inter(comm, &has_two_groups);
    if (!has_two_groups) return made;
    PMPI_Comm_remote_group(comm, &group);
    made.incoming = hash_members(group, &made.peers);
    made.id += made.incoming;
    made.size += made.peers;
    if (made.incoming < made.outgoing) made.place += made.peers;
    return made;
}

static void add(struct call *call, MPI_Comm comm, struct communicator made, uint64_t origin) {
    uint64_t kind = raw_mix(origin, made.id);
    struct known *before = known_find(KNOWN_COUNT, kind);
    if (!before) before = known_add(&(struct known){.kind = KNOWN_COUNT, .handle = kind});
    if (!before) return;
    made.id = raw_mix(kind, before->count++);
    made.outgoing = raw_mix(made.id, made.outgoing);
    made.incoming = raw_mix(made.id, made.incoming);
    made.meetings = 0;
    known_add(
        &(struct known){.kind = KNOWN_COMMUNICATOR, .handle = HANDLE(comm), .communicator = made});
    struct raw_communicator record = {made.id, made.place, made.size};
    tracer.put(call->entry->thread, RAW_COMMUNICATOR, &record, sizeof record);
}

void start_world(struct call *call) {
    if (!call->succeeded) return;
    int level;
    PMPI_Query_thread(&level);
    if (level == MPI_THREAD_MULTIPLE) known_share();
    PMPI_Comm_rank(MPI_COMM_WORLD, &tracer.header->rank);
    PMPI_Comm_size(MPI_COMM_WORLD, &tracer.header->ranks);
    PMPI_Comm_group(MPI_COMM_WORLD, &world);
    add(call, MPI_COMM_WORLD, describe(MPI_COMM_WORLD), 0);
    add(call, MPI_COMM_SELF, describe(MPI_COMM_SELF), 1);
    tracer.save();
}

static const struct communicator *parent_of_new(const struct call *call) {
    if (!call->succeeded || *call->with.new_comm == MPI_COMM_NULL) return NULL;
    return communicator_of(call->with.comm);
}

/* This asks nothing of the copy, which MPI_Comm_idup() has not finished. */
void duplicated(struct call *call) {
    const struct communicator *parent = parent_of_new(call);
    if (parent) add(call, *call->with.new_comm, *parent, 0);
}

void derived(struct call *call) {
    const struct communicator *parent = parent_of_new(call);
    if (!parent) return;
    MPI_Comm comm = *call->with.new_comm;
    add(call, comm, describe(comm), raw_mix(parent->id, (uint64_t)call->with.tag));
}

/* The two sides have different parents. */
void bridged(struct call *call) {
    if (parent_of_new(call)) add(call, *call->with.new_comm, describe(*call->with.new_comm), 0);
}

void forget_communicator(struct call *call) {
    if (call->with.new_comm)
        known_remove(known_find(KNOWN_COMMUNICATOR, HANDLE(*call->with.new_comm)));
}
