#include "trace/otf2/events.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "trace/glossary.h"

/* What every callback for an event is given first. */
#define EVENT                                                                                      \
    OTF2_LocationRef location IGNORED, OTF2_TimeStamp tick, uint64_t position IGNORED,             \
        void *context, OTF2_AttributeList *attributes IGNORED

enum { NO_STATE = UINT32_MAX };

struct frame {
    const struct region *region;
    int64_t entered;
    uint32_t state;
};

/* The walk along one location. */
struct walk {
    struct definitions *definitions;
    struct timeline *records;
    struct pairing *pairing;
    const struct location *location;
    uint32_t task;
    int64_t now;
    bool paused;
    uint32_t base_state;      /* outside all regions */
    struct trace_state state; /* the current one */
    struct trace_events line; /* being gathered */
    struct LIST_OF(struct trace_pair) pairs;
    struct LIST_OF(struct frame) frames;
    struct LIST_OF(struct message_end) sends; /* until their call returns */
    struct requests requests;
    struct error failure;
};

int64_t ticks_to_ns(const struct definitions *definitions, uint64_t ticks) {
    unsigned __int128 ns =
        ((unsigned __int128)ticks * 1000000000 + definitions->ticks_per_second / 2) /
        definitions->ticks_per_second;
    return ns > (uint64_t)trace_time_limit(definitions->trace->threads.count) ? -1 : (int64_t)ns;
}

static OTF2_CallbackCode outcome(const struct walk *walk) {
    return walk->failure.status ? OTF2_CALLBACK_INTERRUPT : OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode refuse(struct walk *walk, const char *cause) {
    error_set(&walk->failure, EXIT_BAD_INPUT, "%s", cause);
    return outcome(walk);
}

static struct walk *advance(struct walk *walk, OTF2_TimeStamp tick) {
    uint64_t first = walk->definitions->first_tick;
    int64_t time = ticks_to_ns(walk->definitions, tick > first ? tick - first : 0);
    if (time < 0) refuse(walk, "its time is absurdly late");
    if (time > walk->now) walk->now = time;
    return walk;
}

static void add_record(struct walk *walk, struct trace_record record) {
    timeline_add(walk->records, record_key(&record), &record);
}

static void end_line(struct walk *walk) {
    walk->line.pairs = walk->pairs.at;
    walk->line.count = walk->pairs.count;
    if (walk->pairs.count)
        add_record(walk, (struct trace_record){RECORD_EVENTS, .events = walk->line});
    walk->pairs.count = 0;
}

static OTF2_CallbackCode add_pair(struct walk *walk, int64_t time, uint32_t type, int64_t value) {
    if (time != walk->line.time) end_line(walk);
    walk->line.time = time;
    *APPEND(&walk->pairs) = (struct trace_pair){type, value};
    return outcome(walk);
}

static void change_state(struct walk *walk, uint32_t state) {
    if (state == walk->state.state && !walk->definitions->ours) return;
    walk->state.end = walk->now;
    if (walk->state.state != NO_STATE && walk->state.begin < walk->now)
        add_record(walk, (struct trace_record){RECORD_STATE, .state = walk->state});
    walk->state.begin = walk->now;
    walk->state.state = state;
}

static const struct frame *innermost(const struct walk *walk) {
    return walk->frames.count ? &walk->frames.at[walk->frames.count - 1] : NULL;
}

/* An archive of ours gives its states. In any other, they follow from the regions. */
static OTF2_CallbackCode derive_state(struct walk *walk) {
    const struct frame *frame = innermost(walk);
    if (!walk->definitions->ours)
        change_state(walk, walk->paused ? STATE_NOT_TRACING
                           : frame      ? frame->state
                                        : walk->base_state);
    return outcome(walk);
}

static int64_t mpi_call_entered(const struct walk *walk) {
    const struct frame *frame = innermost(walk);
    return frame && frame->region->is_mpi ? frame->entered : walk->now;
}

static void label_region(struct labels *labels, struct region *region) {
    struct trace_pair opening = region->opening;
    if (!standard_value(opening.type, opening.value))
        labels_name_value(labels, opening.type, opening.value, region->name);
    if (region->where)
        labels_name_value(labels, opening.type + PRV_LINE, opening.value, region->where);
    region->labelled = true;
}

static OTF2_CallbackCode on_enter(EVENT, OTF2_RegionRef reference) {
    struct walk *walk = advance(context, tick);
    struct region *region = definition(walk->definitions, DEFINED_REGION, reference);
    if (!region) return refuse(walk, "it enters a region that is not defined");
    if (!region->labelled) label_region(&walk->definitions->trace->labels, region);
    uint32_t outside = innermost(walk) ? innermost(walk)->state : STATE_RUNNING;
    *APPEND(&walk->frames) =
        (struct frame){region, walk->now, region->state == SAME_STATE ? outside : region->state};
    add_pair(walk, walk->now, region->opening.type, region->opening.value);
    if (region->where)
        add_pair(walk, walk->now, region->opening.type + PRV_LINE, region->opening.value);
    return derive_state(walk);
}

static void complete_sends(struct walk *walk) {
    for (size_t i = 0; i < walk->sends.count && !walk->failure.status; i++) {
        walk->sends.at[i].physical = walk->now;
        pairing_add(walk->pairing, &walk->sends.at[i], &walk->failure);
    }
    walk->sends.count = 0;
}

static OTF2_CallbackCode on_leave(EVENT, OTF2_RegionRef reference IGNORED) {
    struct walk *walk = advance(context, tick);
    if (!walk->frames.count) return refuse(walk, "it leaves a region that it has not entered");
    const struct region *region = walk->frames.at[--walk->frames.count].region;
    add_pair(walk, walk->now, region->opening.type, 0);
    if (region->where) add_pair(walk, walk->now, region->opening.type + PRV_LINE, 0);
    complete_sends(walk);
    return derive_state(walk);
}

static uint32_t peer_task(struct walk *walk, OTF2_CommRef reference, uint32_t rank) {
    const struct communicator *group =
        definition(walk->definitions, DEFINED_COMMUNICATOR, reference);
    return group ? task_of_rank(walk->definitions, group, walk->task, rank) : NO_TASK;
}

static struct message_end message_end(struct walk *walk, uint32_t rank, OTF2_CommRef communicator,
                                      uint32_t tag, uint64_t size) {
    return (struct message_end){.thread = walk->location->thread,
                                .peer_task = peer_task(walk, communicator, rank),
                                .communicator = communicator,
                                .tag = tag,
                                .size = (int64_t)size,
                                .logical = mpi_call_entered(walk),
                                .physical = walk->now,
                                .posted = walk->now};
}

static OTF2_CallbackCode on_send(EVENT, uint32_t rank, OTF2_CommRef communicator, uint32_t tag,
                                 uint64_t size) {
    struct walk *walk = advance(context, tick);
    *APPEND(&walk->sends) = message_end(walk, rank, communicator, tag, size);
    if (!innermost(walk) || !innermost(walk)->region->is_mpi) complete_sends(walk);
    return outcome(walk);
}

static OTF2_CallbackCode on_immediate_send(EVENT, uint32_t rank, OTF2_CommRef communicator,
                                           uint32_t tag, uint64_t size, uint64_t request IGNORED) {
    return on_send(location, tick, position, context, attributes, rank, communicator, tag, size);
}

static OTF2_CallbackCode on_receive_posted(EVENT, uint64_t request) {
    struct walk *walk = advance(context, tick);
    requests_add(&walk->requests, (struct request){request, mpi_call_entered(walk), walk->now});
    return outcome(walk);
}

static OTF2_CallbackCode on_immediate_receive(EVENT, uint32_t rank, OTF2_CommRef communicator,
                                              uint32_t tag, uint64_t size, uint64_t id) {
    struct walk *walk = advance(context, tick);
    struct message_end end = message_end(walk, rank, communicator, tag, size);
    struct request request = {id, end.logical, end.logical};
    requests_take(&walk->requests, &request);
    end.receives = true;
    end.logical = request.call_entered;
    end.posted = request.posted;
    if (!walk->failure.status) pairing_add(walk->pairing, &end, &walk->failure);
    return outcome(walk);
}

static OTF2_CallbackCode on_receive(EVENT, uint32_t rank, OTF2_CommRef communicator, uint32_t tag,
                                    uint64_t size) {
    return on_immediate_receive(location, tick, position, context, attributes, rank, communicator,
                                tag, size, OTF2_UNDEFINED_UINT64);
}

static OTF2_CallbackCode on_collective(EVENT, OTF2_CollectiveOp operation IGNORED,
                                       OTF2_CommRef reference, uint32_t root, uint64_t sent,
                                       uint64_t received) {
    struct walk *walk = advance(context, tick);
    const struct communicator *communicator =
        definition(walk->definitions, DEFINED_COMMUNICATOR, reference);
    if (!innermost(walk) || innermost(walk)->region->opening.type != PRV_MPI_COLLECTIVE)
        return outcome(walk);
    int64_t entered = innermost(walk)->entered;
    add_pair(walk, entered, PRV_COLLECTIVE_SENT, (int64_t)sent);
    add_pair(walk, entered, PRV_COLLECTIVE_RECEIVED, (int64_t)received);
    if (communicator && communicator->id)
        add_pair(walk, entered, PRV_COLLECTIVE_COMMUNICATOR, communicator->id);
    if (root != OTF2_COLLECTIVE_ROOT_NONE && peer_task(walk, reference, root) == walk->task)
        add_pair(walk, entered, PRV_COLLECTIVE_ROOT, 1);
    return outcome(walk);
}

static OTF2_CallbackCode on_metric(EVENT, OTF2_MetricRef reference, uint8_t count,
                                   const OTF2_Type *types, const OTF2_MetricValue *values) {
    struct walk *walk = advance(context, tick);
    const struct metric *metric = definition(walk->definitions, DEFINED_METRIC, reference);
    for (size_t i = 0; metric && i < count && i < metric->count; i++) {
        struct metric_member *member = metric->members[i];
        if (!member) continue;
        uint64_t value = types[i] == OTF2_TYPE_DOUBLE ? (uint64_t)llround(values[i].floating_point)
                                                      : values[i].unsigned_int;
        uint64_t before = member->accumulated && member->last_location == walk->location->id
                              ? member->last_value
                              : 0;
        member->last_value = value;
        member->last_location = walk->location->id;
        add_pair(walk, walk->now, member->type, (int64_t)(value - before));
    }
    return outcome(walk);
}

static OTF2_CallbackCode on_integer(EVENT, OTF2_ParameterRef parameter, int64_t value) {
    struct walk *walk = advance(context, tick);
    const uint32_t *type = definition(walk->definitions, DEFINED_PARAMETER, parameter);
    return type ? add_pair(walk, walk->now, *type, value)
                : refuse(walk, "its parameter is not defined");
}

static OTF2_CallbackCode on_text(EVENT, OTF2_ParameterRef parameter, OTF2_StringRef string) {
    struct walk *walk = advance(context, tick);
    struct labels *labels = &walk->definitions->trace->labels;
    const uint32_t *type = definition(walk->definitions, DEFINED_PARAMETER, parameter);
    char *text = definition(walk->definitions, DEFINED_STRING, string);
    if (!type || !text) return refuse(walk, "its parameter is not defined");
    if (*type) {
        if (!labels_value(labels, *type, (int64_t)string + 1))
            labels_name_value(labels, *type, (int64_t)string + 1, text);
        return add_pair(walk, walk->now, *type, (int64_t)string + 1);
    }
    uint32_t state = *text ? (uint32_t)strtoul(text, &text, 10) : NO_STATE;
    if (*text && !labels_state(labels, state)) labels_name_state(labels, state, text + 1);
    change_state(walk, state);
    return outcome(walk);
}

static OTF2_CallbackCode on_program_begin(EVENT, OTF2_StringRef name IGNORED,
                                          uint32_t count IGNORED,
                                          const OTF2_StringRef *arguments IGNORED) {
    struct walk *walk = advance(context, tick);
    add_pair(walk, walk->now, PRV_APPLICATION, 1);
    walk->base_state = STATE_RUNNING;
    return derive_state(walk);
}

static OTF2_CallbackCode on_program_end(EVENT, int64_t status IGNORED) {
    struct walk *walk = advance(context, tick);
    add_pair(walk, walk->now, PRV_APPLICATION, 0);
    walk->base_state = STATE_IDLE;
    return derive_state(walk);
}

static OTF2_CallbackCode on_switch(EVENT, OTF2_MeasurementMode mode) {
    struct walk *walk = advance(context, tick);
    walk->paused = mode == OTF2_MEASUREMENT_OFF;
    add_pair(walk, walk->now, PRV_TRACING, !walk->paused);
    return derive_state(walk);
}

static OTF2_CallbackCode on_flush(EVENT, OTF2_TimeStamp last_tick) {
    struct walk *walk = advance(context, tick);
    add_pair(walk, walk->now, PRV_FLUSH, 1);
    change_state(walk, STATE_IO);
    add_pair(walk, advance(walk, last_tick)->now, PRV_FLUSH, 0);
    return derive_state(walk);
}

static OTF2_CallbackCode on_fork(EVENT, OTF2_Paradigm paradigm IGNORED, uint32_t threads IGNORED) {
    struct walk *walk = advance(context, tick);
    return add_pair(walk, walk->now, PRV_OMP_PARALLEL, PARALLEL_REGION);
}

static OTF2_CallbackCode on_join(EVENT, OTF2_Paradigm paradigm IGNORED) {
    struct walk *walk = advance(context, tick);
    return add_pair(walk, walk->now, PRV_OMP_PARALLEL, 0);
}

static OTF2_CallbackCode add_lock_step(struct walk *walk, enum lock_step step,
                                       OTF2_Paradigm paradigm, uint32_t lock) {
    add_pair(walk, walk->now, PRV_LOCK, step);
    return add_pair(walk, walk->now, PRV_LOCK_ADDRESS, (int64_t)paradigm << 32 | lock);
}

static OTF2_CallbackCode on_lock(EVENT, OTF2_Paradigm paradigm, uint32_t lock,
                                 uint32_t turn IGNORED) {
    struct walk *walk = advance(context, tick);
    const struct frame *frame = innermost(walk);
    if (frame && frame->state == STATE_SYNCHRONIZATION)
        add_pair(walk, frame->entered, PRV_LOCK, LOCK_WANTED);
    return add_lock_step(walk, LOCK_HELD, paradigm, lock);
}

static OTF2_CallbackCode on_unlock(EVENT, OTF2_Paradigm paradigm, uint32_t lock,
                                   uint32_t turn IGNORED) {
    struct walk *walk = advance(context, tick);
    add_lock_step(walk, LOCK_RELEASING, paradigm, lock);
    return add_pair(walk, walk->now, PRV_LOCK, LOCK_FREE);
}

static void listen_to(OTF2_Reader *reader, OTF2_EvtReader *source, struct walk *walk) {
    OTF2_EvtReaderCallbacks *calls = memory_checked(OTF2_EvtReaderCallbacks_New());
    OTF2_EvtReaderCallbacks_SetEnterCallback(calls, on_enter);
    OTF2_EvtReaderCallbacks_SetLeaveCallback(calls, on_leave);
    OTF2_EvtReaderCallbacks_SetMpiSendCallback(calls, on_send);
    OTF2_EvtReaderCallbacks_SetMpiIsendCallback(calls, on_immediate_send);
    OTF2_EvtReaderCallbacks_SetMpiRecvCallback(calls, on_receive);
    OTF2_EvtReaderCallbacks_SetMpiIrecvRequestCallback(calls, on_receive_posted);
    OTF2_EvtReaderCallbacks_SetMpiIrecvCallback(calls, on_immediate_receive);
    OTF2_EvtReaderCallbacks_SetMpiCollectiveEndCallback(calls, on_collective);
    OTF2_EvtReaderCallbacks_SetMetricCallback(calls, on_metric);
    OTF2_EvtReaderCallbacks_SetParameterIntCallback(calls, on_integer);
    OTF2_EvtReaderCallbacks_SetParameterStringCallback(calls, on_text);
    OTF2_EvtReaderCallbacks_SetProgramBeginCallback(calls, on_program_begin);
    OTF2_EvtReaderCallbacks_SetProgramEndCallback(calls, on_program_end);
    OTF2_EvtReaderCallbacks_SetMeasurementOnOffCallback(calls, on_switch);
    OTF2_EvtReaderCallbacks_SetBufferFlushCallback(calls, on_flush);
    OTF2_EvtReaderCallbacks_SetThreadForkCallback(calls, on_fork);
    OTF2_EvtReaderCallbacks_SetThreadJoinCallback(calls, on_join);
    OTF2_EvtReaderCallbacks_SetThreadAcquireLockCallback(calls, on_lock);
    OTF2_EvtReaderCallbacks_SetThreadReleaseLockCallback(calls, on_unlock);
    OTF2_Reader_RegisterEvtCallbacks(reader, source, calls, walk);
    OTF2_EvtReaderCallbacks_Delete(calls);
}

int events_read(struct definitions *definitions, OTF2_Reader *reader,
                const struct location *location, struct timeline *records, struct pairing *pairing,
                struct error *err) {
    struct trace *trace = definitions->trace;
    struct trace_place place = {location->thread, trace->threads.at[location->thread].cpu};
    struct walk walk = {.definitions = definitions,
                        .records = records,
                        .pairing = pairing,
                        .location = location,
                        .task = trace->threads.at[location->thread].task,
                        .base_state = STATE_IDLE,
                        .state = {place, .state = definitions->ours ? NO_STATE : STATE_NOT_CREATED},
                        .line.place = place};
    OTF2_EvtReader *source = OTF2_Reader_GetEvtReader(reader, location->id);
    listen_to(reader, source, &walk);
    uint64_t count = 0;
    bool whole =
        OTF2_Reader_ReadLocalEvents(reader, source, location->events + 1, &count) == OTF2_SUCCESS &&
        count == location->events;
    OTF2_Reader_CloseEvtReader(reader, source);
    complete_sends(&walk);
    end_line(&walk);
    change_state(&walk, NO_STATE);
    if (walk.now > trace->duration) trace->duration = walk.now;
    free(walk.pairs.at);
    free(walk.frames.at);
    free(walk.sends.at);
    requests_clear(&walk.requests);

    if (!walk.failure.status && whole) return 0;
    if (!walk.failure.status) refuse(&walk, "its file is missing, truncated or damaged");
    *err = walk.failure;
    return error_context(err, "location %" PRIu64 ", event %" PRIu64 " of %" PRIu64, location->id,
                         count, location->events);
}
