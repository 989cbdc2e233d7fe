#include "runner/measure.h"

#include <sys/param.h>

#include "core/clock.h"
#include "core/file.h"
#include "core/hash.h"
#include "core/interrupt.h"
#include "runner/environment.h"
#include "runner/node.h"
#include "runner/summary.h"

static int prepare(struct arena *arena, const struct node *node,
                   const struct measurement_request *request, struct launch *launch,
                   struct error *err) {
    *launch = launch_alone(arena, request->command);
    int ranks = launch->shape.ranks = MAX(request->ranks, 1);
    struct placement_request wanted = {
        ranks, request->threads ? request->threads : MAX(node->allowed.cores / ranks, 1),
        PLACE_COMPACT, false};
    if (placement_make(arena, &node->allowed, &wanted, &launch->shape.placement, err) < 0) {
        err->status = EXIT_BAD_INPUT;
        return error_context(err, "ask for fewer ranks or threads");
    }
    if (request->ranks) launch->kind = launcher_choose(&request->launcher, node->in_job, true);
    launch->launcher = launcher_line(arena, &request->launcher, launch->kind, &launch->shape);
    environment_prepare(arena, &launch->environment, wanted.threads, false);
    for (size_t i = 0; i < request->events.count; i++)
        *ARENA_APPEND(arena, &launch->events) =
            (struct pair){request->events.at[i], request->events.at[i]};
    return 0;
}

static void describe(struct arena *arena, struct node *node, const struct launch *launch,
                     struct record *record) {
    const struct placement *placement = &launch->shape.placement;
    *record = BLANK_RECORD;
    node_describe(arena, node, launch, record);
    record->cpu = arena_text(arena, record->cpu);
    record->machine = record->host;
    record->campaign = "measure";
    record->at = (struct coordinates){
        path_name(launch->command.at[0]),      "default",        "default",         1,
        placement->ranks * placement->threads, placement->ranks, placement->threads};
    record->events = launch->events;
    record->started = record->planned = clock_unix_time();
    uint64_t definition = hash_text(hash_text(0, record->launch), record->map);
    record->definition = hash_name(arena, definition);
    record->run = hash_name(arena, hash_integer(definition, (uint64_t)(record->started * 1e6)));
    record->program = launch_program(arena, launch);
    if (record->program)
        record->binary = program_hash(arena, &node->programs, record->program, &launch->command);
}

int measure_command(struct arena *arena, const struct measurement_request *request,
                    struct record *record, struct error *err) {
    struct node node;
    struct launch launch;
    int result = node_open(&node, NULL, err);
    if (result == 0) result = prepare(arena, &node, request, &launch, err);
    if (result == 0) {
        describe(arena, &node, &launch, record);
        interrupt_hold();
        launch_into(arena, &launch, record);
    }
    node_close(&node);
    return result;
}
