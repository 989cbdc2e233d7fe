/* The bytes that a rank gives to a collective and gets from it. Only the arguments that count on
 * this rank are read: MPI allows the others to be anything. */
#include "tracer/mpi/known.h"

/* One side of a call: a count and type for all peers, or for each. */
struct side {
    int count;
    const int *counts;
    MPI_Datatype type;
    const MPI_Datatype *types;
};

static struct side sending(const struct arguments *with) {
    return (struct side){with->send_count, with->send_counts, with->send_type, with->send_types};
}

static struct side receiving(const struct arguments *with) {
    return (struct side){with->count, with->counts, with->type, with->types};
}

static int64_t share_of(struct side side, int peer) {
    return bytes_of(side.counts ? side.counts[peer] : side.count,
                    side.types ? side.types[peer] : side.type);
}

static int64_t total_of(struct side side, int peers) {
    if (!side.counts) return peers ? peers * share_of(side, 0) : 0;
    int64_t total = 0;
    for (int peer = 0; peer < peers; peer++)
        total += side.types ? share_of(side, peer) : side.counts[peer];
    return side.types ? total : bytes_of(total, side.type);
}

static bool has_two_groups(const struct communicator *comm) {
    return comm->size != comm->peers;
}

static bool is_root(const struct arguments *with, const struct communicator *comm) {
    return with->root == (has_two_groups(comm) ? MPI_ROOT : comm->rank);
}

/* Across an intercommunicator, the root's own group has no part. */
static bool has_share(const struct arguments *with) {
    return with->root >= 0;
}

typedef struct raw_collective measure(const struct arguments *with,
                                      const struct communicator *comm);

static void note(struct call *call, measure *measure_bytes) {
    struct communicator *comm = communicator_of(call->with.comm);
    if (!comm) return;
    struct raw_collective record = measure_bytes(&call->with, comm);
    record.communicator = comm->id;
    tracer.note(call->entry->thread, RAW_COLLECTIVE, &record, sizeof record);
    /* A collective of no bytes need not wait for anyone; only the barrier has no buffer. */
    bool waits = record.received || call->with.type == (MPI_Datatype)0;
    uint64_t meeting = raw_mix(comm->id, comm->meetings++);
    if (waits && !has_two_groups(comm) && comm->size > 1) call->meeting = meeting;
}

/* For aligning the nodes' clocks, in programs that send few messages. */
void met(struct call *call) {
    tracer.leave(call->entry);
    if (!call->succeeded || !call->meeting) return;
    struct raw_message message = {.channel = call->meeting,
                                  .posted = call->entry->entered,
                                  .completed = call->entry->left,
                                  .role = RAW_MET};
    tracer.note(call->entry->thread, RAW_MESSAGE, &message, sizeof message);
}

/* Begins the function that measures a collective, and makes the hook NAME of it. */
#define MEASURE(name)                                                                              \
    static measure measure_##name;                                                                 \
    void name(struct call *call) {                                                                 \
        note(call, measure_##name);                                                                \
    }                                                                                              \
    static struct raw_collective measure_##name(const struct arguments *with,                      \
                                                const struct communicator *comm)

MEASURE(synchronize) {
    (void)with, (void)comm;
    return (struct raw_collective){0};
}

MEASURE(broadcast) {
    if (is_root(with, comm))
        return (struct raw_collective){.sent = share_of(receiving(with), 0), .is_root = true};
    return (struct raw_collective){.received = has_share(with) ? share_of(receiving(with), 0) : 0};
}

MEASURE(reduce) {
    struct raw_collective moved = {.is_root = is_root(with, comm)};
    if (has_share(with)) moved.sent = share_of(receiving(with), 0);
    if (moved.is_root) moved.received = share_of(receiving(with), 0);
    return moved;
}

MEASURE(combine) {
    (void)comm;
    int64_t bytes = share_of(receiving(with), 0);
    return (struct raw_collective){.sent = bytes, .received = bytes};
}

MEASURE(reduce_scatter) {
    int own_group = has_two_groups(comm) ? comm->size - comm->peers : comm->size;
    return (struct raw_collective){.sent = total_of(receiving(with), own_group),
                                   .received = share_of(receiving(with), comm->rank)};
}

static int64_t own_contribution(const struct arguments *with, const struct communicator *comm) {
    return with->from == MPI_IN_PLACE ? share_of(receiving(with), comm->rank)
                                      : share_of(sending(with), 0);
}

MEASURE(gather) {
    struct raw_collective moved = {.is_root = is_root(with, comm)};
    if (has_share(with)) moved.sent = own_contribution(with, comm);
    if (moved.is_root) moved.received = total_of(receiving(with), comm->peers);
    return moved;
}

MEASURE(scatter) {
    struct raw_collective moved = {.is_root = is_root(with, comm)};
    if (moved.is_root) moved.sent = total_of(sending(with), comm->peers);
    if (has_share(with))
        moved.received = with->into == MPI_IN_PLACE ? share_of(sending(with), comm->rank)
                                                    : share_of(receiving(with), 0);
    return moved;
}

MEASURE(gather_to_all) {
    return (struct raw_collective){.sent = own_contribution(with, comm),
                                   .received = total_of(receiving(with), comm->peers)};
}

MEASURE(exchange_with_all) {
    struct raw_collective moved = {.received = total_of(receiving(with), comm->peers)};
    moved.sent = with->from == MPI_IN_PLACE ? moved.received : total_of(sending(with), comm->peers);
    return moved;
}

struct neighbors {
    int sources, destinations;
};

static struct neighbors neighbors_in(MPI_Comm comm, int rank) {
    struct neighbors count = {0};
    int topology, weighted;
    PMPI_Topo_test(comm, &topology);
    if (topology == MPI_CART) {
        PMPI_Cartdim_get(comm, &count.sources);
        count.destinations = count.sources *= 2;
    } else if (topology == MPI_GRAPH) {
        PMPI_Graph_neighbors_count(comm, rank, &count.sources);
        count.destinations = count.sources;
    } else if (topology == MPI_DIST_GRAPH)
        PMPI_Dist_graph_neighbors_count(comm, &count.sources, &count.destinations, &weighted);
    return count;
}

MEASURE(gather_neighbors) {
    struct neighbors count = neighbors_in(with->comm, comm->rank);
    return (struct raw_collective){.sent = share_of(sending(with), 0),
                                   .received = total_of(receiving(with), count.sources)};
}

MEASURE(exchange_with_neighbors) {
    struct neighbors count = neighbors_in(with->comm, comm->rank);
    return (struct raw_collective){.sent = total_of(sending(with), count.destinations),
                                   .received = total_of(receiving(with), count.sources)};
}
