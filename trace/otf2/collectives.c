#include "trace/otf2/collectives.h"

#include <stdlib.h>

#include "trace/numbering.h"
#include "trace/vocabulary.h"

/* A task in a communicator. */
struct member {
    uint32_t rank;
    size_t learnt, recalled;
};

struct roots LIST_OF(uint32_t); /* rank + 1 for each collective in turn, or 0 */

struct collectives {
    const struct trace *trace;
    struct numbering ids, member_numbers;
    struct LIST_OF(OTF2_CommRef) references; /* beside the ids */
    struct LIST_OF(struct member) members;
    struct LIST_OF(struct roots) roots; /* by reference */
};

OTF2_CollectiveOp collective_operation(struct trace_pair opening) {
    switch (opening.type == PRV_MPI_COLLECTIVE ? opening.value : 0) {
    case CALL_MPI_Barrier: return OTF2_COLLECTIVE_OP_BARRIER;
    case CALL_MPI_Bcast: return OTF2_COLLECTIVE_OP_BCAST;
    case CALL_MPI_Gather: return OTF2_COLLECTIVE_OP_GATHER;
    case CALL_MPI_Gatherv: return OTF2_COLLECTIVE_OP_GATHERV;
    case CALL_MPI_Scatter: return OTF2_COLLECTIVE_OP_SCATTER;
    case CALL_MPI_Scatterv: return OTF2_COLLECTIVE_OP_SCATTERV;
    case CALL_MPI_Allgather: return OTF2_COLLECTIVE_OP_ALLGATHER;
    case CALL_MPI_Allgatherv: return OTF2_COLLECTIVE_OP_ALLGATHERV;
    case CALL_MPI_Alltoall: return OTF2_COLLECTIVE_OP_ALLTOALL;
    case CALL_MPI_Alltoallv: return OTF2_COLLECTIVE_OP_ALLTOALLV;
    case CALL_MPI_Alltoallw: return OTF2_COLLECTIVE_OP_ALLTOALLW;
    case CALL_MPI_Allreduce: return OTF2_COLLECTIVE_OP_ALLREDUCE;
    case CALL_MPI_Reduce: return OTF2_COLLECTIVE_OP_REDUCE;
    case CALL_MPI_Reduce_scatter: return OTF2_COLLECTIVE_OP_REDUCE_SCATTER;
    case CALL_MPI_Reduce_scatter_block: return OTF2_COLLECTIVE_OP_REDUCE_SCATTER_BLOCK;
    case CALL_MPI_Scan: return OTF2_COLLECTIVE_OP_SCAN;
    case CALL_MPI_Exscan: return OTF2_COLLECTIVE_OP_EXSCAN;
    default: return NO_OPERATION;
    }
}

struct collectives *collectives_new(const struct trace *trace) {
    struct collectives *collectives = memory_new(1, sizeof *collectives);
    collectives->trace = trace;
    APPEND(&collectives->roots);
    return collectives;
}

static struct member *member_of(struct collectives *collectives, OTF2_CommRef communicator,
                                uint32_t task) {
    size_t number = numbering_add(&collectives->member_numbers, task, communicator);
    if (number == collectives->members.count) APPEND(&collectives->members)->rank = task;
    return &collectives->members.at[number];
}

static OTF2_CommRef *reference_of(struct collectives *collectives, uint32_t application,
                                  int64_t id) {
    size_t number = numbering_add(&collectives->ids, application, (uint64_t)id);
    return number == collectives->references.count ? APPEND(&collectives->references)
                                                   : &collectives->references.at[number];
}

/* The reader adds communicators to the trace as it meets them. */
static void catch_up(struct collectives *collectives) {
    while (collectives->roots.count <= collectives->trace->communicators.count) {
        OTF2_CommRef reference = (OTF2_CommRef)collectives->roots.count;
        const struct trace_communicator *group =
            &collectives->trace->communicators.at[reference - 1];
        *reference_of(collectives, group->application, group->id) = reference;
        for (uint32_t rank = 0; rank < group->tasks.count; rank++)
            member_of(collectives, reference, group->tasks.at[rank])->rank = rank;
        APPEND(&collectives->roots);
    }
}

/* Fills CALL, with a root of 1 if this is it. */
static struct member *describe(struct collectives *collectives, const struct trace_events *events,
                               size_t at, struct collective *call) {
    const struct trace *trace = collectives->trace;
    uint32_t task = trace->threads.at[events->place.thread].task;
    catch_up(collectives);
    *call = (struct collective){0};
    for (size_t i = at + 1; i < events->count && events->pairs[i].type != PRV_MPI_COLLECTIVE; i++) {
        int64_t value = events->pairs[i].value;
        switch (events->pairs[i].type) {
        case PRV_COLLECTIVE_SENT: call->sent = (uint64_t)value; break;
        case PRV_COLLECTIVE_RECEIVED: call->received = (uint64_t)value; break;
        case PRV_COLLECTIVE_ROOT: call->root = value != 0; break;
        case PRV_COLLECTIVE_COMMUNICATOR:
            call->communicator =
                *reference_of(collectives, trace->tasks.at[task].application, value);
        }
    }
    return member_of(collectives, call->communicator, task);
}

void collectives_learn(struct collectives *collectives, const struct trace_events *events,
                       size_t at) {
    struct collective call;
    struct member *member = describe(collectives, events, at, &call);
    struct roots *roots = &collectives->roots.at[call.communicator];
    size_t turn = member->learnt++;
    while (call.root && roots->count <= turn) APPEND(roots);
    if (call.root) roots->at[turn] = member->rank + 1;
}

struct collective collectives_recall(struct collectives *collectives,
                                     const struct trace_events *events, size_t at) {
    struct collective call;
    size_t turn = describe(collectives, events, at, &call)->recalled++;
    const struct roots *roots = &collectives->roots.at[call.communicator];
    call.root =
        turn < roots->count && roots->at[turn] ? roots->at[turn] - 1 : OTF2_COLLECTIVE_ROOT_NONE;
    return call;
}

void collectives_free(struct collectives *collectives) {
    for (size_t i = 0; i < collectives->roots.count; i++) free(collectives->roots.at[i].at);
    free(collectives->roots.at);
    free(collectives->members.at);
    free(collectives->references.at);
    index_clear(&collectives->ids.index);
    index_clear(&collectives->member_numbers.index);
    free(collectives);
}
