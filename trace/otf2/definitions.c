#include "trace/otf2/definitions.h"

#include <stdlib.h>
#include <string.h>

#include "core/text.h"
#include "trace/glossary.h"

/* A node or a process, which joins the trace with its first thread. */
struct process_group {
    const char *name;
    struct process_group *node;
    uint32_t index_plus_one;
};

void *definition(const struct definitions *definitions, enum definition_kind kind,
                 uint64_t reference) {
    uint64_t key[] = {kind, reference};
    size_t number = index_find_bytes(&definitions->keys, key, sizeof key);
    return number == INDEX_NONE ? NULL : definitions->items.at[number];
}

/* SIZE zeroed bytes that definition() will give from now on. */
static void *define(struct definitions *definitions, enum definition_kind kind, uint64_t reference,
                    size_t size) {
    uint64_t key[] = {kind, reference};
    size_t number = index_add_bytes(&definitions->keys, key, sizeof key);
    struct arena *arena = &definitions->trace->arena;
    if (number == definitions->items.count) ARENA_APPEND(arena, &definitions->items);
    return definitions->items.at[number] = arena_new(arena, 1, size);
}

static const char *string(const struct definitions *definitions, OTF2_StringRef reference) {
    const char *text = definition(definitions, DEFINED_STRING, reference);
    return text ? text : "";
}

/* In an archive of ours, what follows PREFIX in TEXT; else NULL. */
static const char *our_note(const struct definitions *definitions, const char *text,
                            const char *prefix) {
    return definitions->ours && text_starts(text, prefix) ? text + strlen(prefix) : NULL;
}

static OTF2_CallbackCode on_clock(void *context, uint64_t resolution, uint64_t offset,
                                  uint64_t length, uint64_t date IGNORED) {
    struct definitions *definitions = context;
    definitions->ticks_per_second = resolution;
    definitions->first_tick = offset;
    definitions->ticks = length;
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_string(void *context, OTF2_StringRef self, const char *text) {
    size_t size = strlen(text) + 1;
    memcpy(define(context, DEFINED_STRING, self, size), text, size);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_node(void *context, OTF2_SystemTreeNodeRef self, OTF2_StringRef name,
                                 OTF2_StringRef class IGNORED,
                                 OTF2_SystemTreeNodeRef parent IGNORED) {
    struct process_group *node = define(context, DEFINED_NODE, self, sizeof *node);
    node->name = string(context, name);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_process(void *context, OTF2_LocationGroupRef self,
                                    OTF2_StringRef name IGNORED,
                                    OTF2_LocationGroupType type IGNORED,
                                    OTF2_SystemTreeNodeRef node,
                                    OTF2_LocationGroupRef creator IGNORED) {
    struct process_group *process = define(context, DEFINED_PROCESS, self, sizeof *process);
    process->node = definition(context, DEFINED_NODE, node);
    if (!process->node) process->node = define(context, DEFINED_NODE, node, sizeof *process);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_location(void *context, OTF2_LocationRef self, OTF2_StringRef name,
                                     OTF2_LocationType type, uint64_t events,
                                     OTF2_LocationGroupRef group) {
    struct definitions *definitions = context;
    struct process_group *process = definition(definitions, DEFINED_PROCESS, group);
    if (type != OTF2_LOCATION_TYPE_CPU_THREAD || !process) {
        definitions->other_locations++;
        return OTF2_CALLBACK_SUCCESS;
    }
    struct location *location = define(definitions, DEFINED_LOCATION, self, sizeof *location);
    *location = (struct location){self, string(definitions, name), events, process, 0};
    *ARENA_APPEND(&definitions->trace->arena, &definitions->locations) = location;
    return OTF2_CALLBACK_SUCCESS;
}

static uint32_t state_of_region(OTF2_RegionRole role, OTF2_Paradigm paradigm) {
    bool threading = paradigm == OTF2_PARADIGM_OPENMP || paradigm == OTF2_PARADIGM_PTHREAD;
    switch (role) {
    case OTF2_REGION_ROLE_BARRIER:
    case OTF2_REGION_ROLE_IMPLICIT_BARRIER:
    case OTF2_REGION_ROLE_CRITICAL:
    case OTF2_REGION_ROLE_ORDERED:
    case OTF2_REGION_ROLE_TASK_WAIT:
    case OTF2_REGION_ROLE_THREAD_WAIT: return STATE_SYNCHRONIZATION;
    case OTF2_REGION_ROLE_TASK_CREATE:
    case OTF2_REGION_ROLE_THREAD_CREATE: return STATE_SCHEDULING;
    case OTF2_REGION_ROLE_FILE_IO:
    case OTF2_REGION_ROLE_FILE_IO_METADATA: return STATE_IO;
    case OTF2_REGION_ROLE_WRAPPER:
        if (threading) return STATE_SYNCHRONIZATION;
    }
    if (paradigm == OTF2_PARADIGM_MPI) return STATE_OTHER;
    return threading ? STATE_RUNNING : SAME_STATE;
}

static OTF2_CallbackCode on_region(void *context, OTF2_RegionRef self, OTF2_StringRef name,
                                   OTF2_StringRef symbol IGNORED, OTF2_StringRef description,
                                   OTF2_RegionRole role, OTF2_Paradigm paradigm,
                                   OTF2_RegionFlag flags IGNORED, OTF2_StringRef file,
                                   uint32_t line, uint32_t last_line IGNORED) {
    enum { FIRST_UNKNOWN_MPI_CALL = 2000 };
    struct definitions *definitions = context;
    struct region *region = define(definitions, DEFINED_REGION, self, sizeof *region);
    *region = (struct region){.name = string(definitions, name),
                              .opening = {PRV_USER_FUNCTION, (int64_t)self + 1},
                              .state = state_of_region(role, paradigm),
                              .is_mpi = paradigm == OTF2_PARADIGM_MPI};
    if (line)
        region->where =
            arena_format(&definitions->trace->arena, "%s:%u", string(definitions, file), line);
    if (region->is_mpi)
        region->opening =
            (struct trace_pair){PRV_MPI_OTHER, (int64_t)self + FIRST_UNKNOWN_MPI_CALL};

    bool own_code = paradigm == OTF2_PARADIGM_COMPILER || paradigm == OTF2_PARADIGM_USER;
    const char *usual_name =
        text_equal(region->name, "MPI_Init_thread") ? "MPI_Init" : region->name;
    const struct standard_value *call = own_code ? NULL : standard_call_named(usual_name);
    if (call) {
        region->opening = (struct trace_pair){call->type, call->value};
        region->state = call->state;
    }
    const char *note = our_note(definitions, string(definitions, description), REGION_DESCRIPTION);
    if (note && strchr(note, ':'))
        region->opening = (struct trace_pair){(uint32_t)strtoul(note, NULL, 10),
                                              strtoll(strchr(note, ':') + 1, NULL, 10)};
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_group(void *context, OTF2_GroupRef self, OTF2_StringRef name IGNORED,
                                  OTF2_GroupType type, OTF2_Paradigm paradigm, OTF2_GroupFlag flags,
                                  uint32_t count, const uint64_t *members) {
    struct definitions *definitions = context;
    if (paradigm != OTF2_PARADIGM_MPI) return OTF2_CALLBACK_SUCCESS;
    struct rank_group *group = define(definitions, DEFINED_GROUP, self, sizeof *group);
    *group =
        (struct rank_group){type, flags & OTF2_GROUP_FLAG_GLOBAL_MEMBERS,
                            arena_new(&definitions->trace->arena, count, sizeof *members), count};
    if (count) memcpy(group->members, members, count * sizeof *members);
    if (type == OTF2_GROUP_TYPE_COMM_LOCATIONS) definitions->mpi_locations = group;
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_intercommunicator(void *context, OTF2_CommRef self, OTF2_StringRef name,
                                              OTF2_GroupRef one, OTF2_GroupRef other,
                                              OTF2_CommRef common IGNORED,
                                              OTF2_CommFlag flags IGNORED) {
    struct definitions *definitions = context;
    const struct rank_group *group = definition(definitions, DEFINED_GROUP, one);
    if (!group) return OTF2_CALLBACK_SUCCESS;
    const char *note = our_note(definitions, string(definitions, name), COMMUNICATOR_NAME);
    int64_t id = note                ? strtoll(note, NULL, 10)
                 : definitions->ours ? 0
                                     : (int64_t)definitions->communicators.count + 1;
    struct communicator *communicator =
        define(definitions, DEFINED_COMMUNICATOR, self, sizeof *communicator);
    *communicator =
        (struct communicator){id, {group, definition(definitions, DEFINED_GROUP, other)}};
    *ARENA_APPEND(&definitions->trace->arena, &definitions->communicators) = communicator;
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_communicator(void *context, OTF2_CommRef self, OTF2_StringRef name,
                                         OTF2_GroupRef group, OTF2_CommRef parent,
                                         OTF2_CommFlag flags) {
    return on_intercommunicator(context, self, name, group, OTF2_UNDEFINED_GROUP, parent, flags);
}

/* The presets that Paraver's stock views use go by their numbers, and other counters by label. */
static uint32_t counter_type(const char *name, OTF2_MetricMemberRef self) {
    static const struct {
        const char *name;
        uint32_t code;
    } PRESETS[] = {{"PAPI_L1_DCM", 0},   {"PAPI_L2_DCM", 2},  {"PAPI_L1_TCM", 6},
                   {"PAPI_L2_TCM", 7},   {"PAPI_L3_TCM", 8},  {"PAPI_BR_MSP", 46},
                   {"PAPI_TOT_INS", 50}, {"PAPI_BR_INS", 55}, {"PAPI_TOT_CYC", 59},
                   {"PAPI_FP_OPS", 102}, {"PAPI_DP_OPS", 104}};
    for (size_t i = 0; i < COUNT_OF(PRESETS); i++)
        if (text_equal(PRESETS[i].name, name)) return PRV_PRESET_COUNTER + PRESETS[i].code;
    return PRV_NATIVE_COUNTER + self % PRV_COUNTER_RANGE;
}

static OTF2_CallbackCode on_member(void *context, OTF2_MetricMemberRef self, OTF2_StringRef name,
                                   OTF2_StringRef description, OTF2_MetricType kind IGNORED,
                                   OTF2_MetricMode mode, OTF2_Type value_type,
                                   OTF2_Base base IGNORED, int64_t exponent IGNORED,
                                   OTF2_StringRef unit IGNORED) {
    struct definitions *definitions = context;
    struct metric_member *member = define(definitions, DEFINED_MEMBER, self, sizeof *member);
    const char *note = our_note(definitions, string(definitions, description), EVENT_PARAMETER);
    member->accumulated = mode == OTF2_METRIC_ACCUMULATED_START && value_type != OTF2_TYPE_DOUBLE;
    member->type = note                  ? (uint32_t)strtoul(note, NULL, 10)
                   : member->accumulated ? counter_type(string(definitions, name), self)
                                         : PRV_OTF2_METRIC + self % PRV_COUNTER_RANGE;
    labels_name_type(&definitions->trace->labels, member->type, string(definitions, name));
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_metric(void *context, OTF2_MetricRef self, uint8_t count,
                                   const OTF2_MetricMemberRef *members,
                                   OTF2_MetricOccurrence occurrence IGNORED,
                                   OTF2_RecorderKind recorder IGNORED) {
    struct definitions *definitions = context;
    struct metric *metric = define(definitions, DEFINED_METRIC, self, sizeof *metric);
    *metric = (struct metric){arena_new(&definitions->trace->arena, count, sizeof *metric->members),
                              count};
    for (size_t i = 0; i < count; i++)
        metric->members[i] = definition(definitions, DEFINED_MEMBER, members[i]);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_parameter(void *context, OTF2_ParameterRef self, OTF2_StringRef name,
                                      OTF2_ParameterType kind IGNORED) {
    struct definitions *definitions = context;
    uint32_t *type = define(definitions, DEFINED_PARAMETER, self, sizeof *type);
    char *label = (char *)string(definitions, name);
    if (our_note(definitions, label, STATE_PARAMETER)) return OTF2_CALLBACK_SUCCESS;
    const char *note = our_note(definitions, label, EVENT_PARAMETER);
    *type =
        note ? (uint32_t)strtoul(note, &label, 10) : PRV_OTF2_PARAMETER + self % PRV_COUNTER_RANGE;
    labels_name_type(&definitions->trace->labels, *type, label + (*label == ' '));
    return OTF2_CALLBACK_SUCCESS;
}

static uint32_t task_of_member(const struct definitions *definitions, uint64_t world_rank) {
    const struct rank_group *world = definitions->mpi_locations;
    const struct location *location =
        world && world_rank < world->count
            ? definition(definitions, DEFINED_LOCATION, world->members[world_rank])
            : NULL;
    return location ? location->process->index_plus_one - 1 : NO_TASK;
}

uint32_t task_of_rank(const struct definitions *definitions,
                      const struct communicator *communicator, uint32_t asking, uint32_t rank) {
    const struct rank_group *group = communicator->groups[0];
    for (size_t i = 0; communicator->groups[1] && i < communicator->groups[0]->count; i++)
        if (task_of_member(definitions, communicator->groups[0]->members[i]) == asking)
            group = communicator->groups[1];
    if (group->type == OTF2_GROUP_TYPE_COMM_SELF) return asking;
    if (group->global_ranks) return task_of_member(definitions, rank);
    return rank < group->count ? task_of_member(definitions, group->members[rank]) : NO_TASK;
}

static uint32_t task_of_process(struct trace *trace, struct process_group *process) {
    struct process_group *node = process->node;
    if (!node->index_plus_one) node->index_plus_one = trace_add_node(trace, node->name, 0) + 1;
    if (!process->index_plus_one)
        process->index_plus_one = trace_add_task(trace, 1, node->index_plus_one - 1) + 1;
    return process->index_plus_one - 1;
}

static void lay_out(struct definitions *definitions) {
    struct trace *trace = definitions->trace;
    const struct rank_group *world = definitions->mpi_locations;
    for (size_t rank = 0; world && rank < world->count; rank++) {
        const struct location *location =
            definition(definitions, DEFINED_LOCATION, world->members[rank]);
        if (location) task_of_process(trace, location->process);
    }
    for (size_t i = 0; i < definitions->locations.count; i++) {
        struct location *location = definitions->locations.at[i];
        uint32_t task = task_of_process(trace, location->process);
        const char *name = definitions->ours ? location->name
                                             : arena_format(&trace->arena, "%s of task %u",
                                                            location->name, task + 1);
        location->thread = trace_add_thread(trace, task, name);
    }
    trace_place_threads(trace);
    for (size_t i = 0; i < definitions->communicators.count; i++) {
        const struct communicator *communicator = definitions->communicators.at[i];
        const struct rank_group *group = communicator->groups[0];
        uint32_t *tasks = arena_new(&trace->arena, group->count, sizeof *tasks);
        size_t known = 0;
        while (known < group->count &&
               (tasks[known] = task_of_member(definitions, group->members[known])) != NO_TASK)
            known++;
        if (communicator->id && !communicator->groups[1] && known && known == group->count)
            trace_add_communicator(trace, communicator->id, tasks, known);
    }
}

int definitions_read(struct definitions *definitions, OTF2_Reader *reader, struct error *err) {
    OTF2_GlobalDefReader *source = OTF2_Reader_GetGlobalDefReader(reader);
    OTF2_GlobalDefReaderCallbacks *calls = memory_checked(OTF2_GlobalDefReaderCallbacks_New());
    OTF2_GlobalDefReaderCallbacks_SetClockPropertiesCallback(calls, on_clock);
    OTF2_GlobalDefReaderCallbacks_SetStringCallback(calls, on_string);
    OTF2_GlobalDefReaderCallbacks_SetSystemTreeNodeCallback(calls, on_node);
    OTF2_GlobalDefReaderCallbacks_SetLocationGroupCallback(calls, on_process);
    OTF2_GlobalDefReaderCallbacks_SetLocationCallback(calls, on_location);
    OTF2_GlobalDefReaderCallbacks_SetRegionCallback(calls, on_region);
    OTF2_GlobalDefReaderCallbacks_SetGroupCallback(calls, on_group);
    OTF2_GlobalDefReaderCallbacks_SetCommCallback(calls, on_communicator);
    OTF2_GlobalDefReaderCallbacks_SetInterCommCallback(calls, on_intercommunicator);
    OTF2_GlobalDefReaderCallbacks_SetMetricMemberCallback(calls, on_member);
    OTF2_GlobalDefReaderCallbacks_SetMetricClassCallback(calls, on_metric);
    OTF2_GlobalDefReaderCallbacks_SetParameterCallback(calls, on_parameter);
    OTF2_Reader_RegisterGlobalDefCallbacks(reader, source, calls, definitions);
    OTF2_GlobalDefReaderCallbacks_Delete(calls);
    uint64_t count = 0, expected = 0;
    OTF2_Reader_GetNumberOfGlobalDefinitions(reader, &expected);
    /* The library goes round for ever in a file that is cut short, unless it has a limit. */
    if (OTF2_Reader_ReadGlobalDefinitions(reader, source, expected + 1, &count) != OTF2_SUCCESS ||
        count != expected)
        return error_input(err, "its definitions are truncated or damaged");
    if (!definitions->ticks_per_second) return error_input(err, "it defines no clock");
    if (!definitions->locations.count || definitions->locations.count > TRACE_MOST_ROWS)
        return error_input(err, "it has %zu threads; expected 1 to %d",
                           definitions->locations.count, TRACE_MOST_ROWS);
    lay_out(definitions);
    return 0;
}

void definitions_clear(struct definitions *definitions) {
    index_clear(&definitions->keys);
}
