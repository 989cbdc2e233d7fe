#include <math.h>
#include <string.h>

#include "cli/command.h"
#include "cli/which_plan.h"
#include "core/hash.h"
#include "core/text.h"
#include "runner/trial.h"
#include "store/record.h"
#include "store/selector.h"

struct showing {
    struct plan *plan;
    const struct configuration *configuration;
    size_t attempts;
};

static void print_hosts(const struct record *record) {
    printf("    planned  CPUs %s\n", record->map ? record->map : "unknown");
    for (size_t i = 0; i < record->hosts.count; i++) {
        const struct node_record *host = &record->hosts.at[i];
        printf("    host     %s: %d rank%s, found on CPUs %s\n", host->name, host->ranks,
               text_plural((size_t)host->ranks), host->masks ? host->masks : "unknown");
    }
    if (record->pinning) printf("    pinning  %s\n", record->pinning);
    if (record->disturbed) puts("    warning  other work ran on the node");
}

static void print_measurements(struct arena *arena, const struct record *record) {
    for (size_t i = 0; i < record->figures.count; i++)
        printf("    figure   %s %g\n", record->figures.at[i].name, record->figures.at[i].value);
    for (size_t i = 0; i < record->efficiencies.count; i++)
        printf("    traced   %s %.3f\n", record->efficiencies.at[i].name,
               record->efficiencies.at[i].value);
    for (size_t i = 0; i < record->counters.count; i++)
        printf("    counter  %s %.0f%s\n", record->counters.at[i].name,
               record->counters.at[i].value, record->estimated ? " (estimated)" : "");
    if (record->uncounted.count)
        printf("    missing  %s\n", uncounted_describe(arena, &record->uncounted));
    for (size_t i = 0; i < record->spreads.count; i++) {
        const struct spread *spread = &record->spreads.at[i];
        printf("    ranks    %s: least %g, median %g, greatest %g (rank %d)\n", spread->name,
               spread->least, spread->median, spread->greatest, spread->greatest_rank);
    }
}

static int print_attempt(const struct record *record, void *context, struct error *err) {
    (void)err;
    struct showing *showing = context;
    struct arena *arena = &showing->plan->arena;
    struct campaign_key key = plan_key(showing->plan);
    if (!text_equal(record->definition, showing->configuration->id)) return 0;
    showing->attempts++;
    printf("\n  %s, repeat %d, attempt %d: %s",
           record->traced ? "traced" : arena_format(arena, "rotation %d", record->rotation),
           record->repeat, record->attempt, RUN_STATUS_NAMES[record->status]);
    if (!isnan(record->runtime_s)) printf(", %g s", record->runtime_s);
    printf("%s%s\n", record->detail ? ": " : "", record->detail ? record->detail : "");
    if (record->status == RUN_SKIPPED) return 0;
    if (record->launch) printf("    launch   %s\n", record->launch);
    if (record->binary) printf("    program  %s, hash %s\n", record->program, record->binary);
    if (record->job) printf("    job      %s\n", record->job);
    print_hosts(record);
    print_measurements(arena, record);
    if (record->log) printf("    log      %s\n", campaign_path(arena, key, record->log));
    if (record->outputs) printf("    kept     %s\n", campaign_path(arena, key, record->outputs));
    if (record->trace) printf("    trace    %s\n", campaign_path(arena, key, record->trace));
    struct words lines = {0};
    if (record->output) words_add_parts(arena, &lines, record->output, "\r\n");
    for (size_t i = 0; i < lines.count; i++)
        printf("    %s | %s\n", i ? "      " : "output", lines.at[i]);
    return 0;
}

static int show(struct plan *plan, const char *which, struct error *err) {
    struct arena *arena = &plan->arena;
    struct indexes picked = {0};
    if (selector_pick(arena, plan, which, &picked, err) < 0) return -1;
    if (picked.count > 1)
        printf("%zu configurations match; show one of them by its id:\n", picked.count);
    struct showing showing = {.plan = plan};
    for (size_t i = 0; i < picked.count; i++) {
        showing.configuration = &plan->configurations.at[picked.at[i]];
        printf("%s  %s\n", showing.configuration->id,
               coordinates_describe(arena, &showing.configuration->at));
    }
    if (picked.count > 1) return EXIT_DONE;
    struct record_reader reader = {0};
    int result = records_read(&reader, plan_key(plan), print_attempt, &showing, err);
    record_reader_clear(&reader);
    if (result == 0 && !showing.attempts) {
        struct words command = configuration_command(arena, plan, showing.configuration);
        printf("  Not run yet. Its command is %s\n  perfcamp plan --map shows its launch line and "
               "placement.\n",
               words_quoted(arena, &command));
    }
    return result;
}

int command_show(int argc, char **argv, struct error *err) {
    struct campaign_key key = {0};
    const struct usage usage = {
        .synopsis = "show WHICH [options]",
        .summary =
            "Print each attempt at one configuration: its launch line, hosts, placement and "
            "output.\n"
            "WHICH is its id, an application, or columns. If several match, they are listed.",
        .example = "perfcamp show app=triad,cores=128,threads=4",
        .operands = OPERANDS_ANY,
        .flags = (const struct flag[]){WHICH_PLAN_FLAGS(key), {0}}};
    int first = options_parse(&usage, argc, argv, err);
    if (first < 0) return -1;
    if (first != argc - 1)
        return error_input(err, "name one configuration, as in: %s", usage.example);
    struct plan *plan = which_plan(key, err);
    int status = plan ? show(plan, argv[first], err) : -1;
    plan_free(plan);
    return status;
}
