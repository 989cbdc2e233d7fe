#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/command.h"
#include "cli/options.h"
#include "cli/probe_events.h"
#include "core/file.h"
#include "core/interrupt.h"
#include "core/notice.h"
#include "core/process.h"
#include "core/text.h"
#include "queue/cluster.h"
#include "runner/trial.h"
#include "store/config_file.h"
#include "store/machine_write.h"
#include "store/names.h"

enum { MAX_WANTED = 200 };

static const char USUAL_EVENTS[] =
    "PAPI_TOT_CYC,PAPI_TOT_INS,PAPI_FP_OPS,PAPI_FP_INS,PAPI_DP_OPS,PAPI_VEC_INS,PAPI_BR_INS,"
    "PAPI_BR_MSP,PAPI_BR_TKN,PAPI_LD_INS,PAPI_SR_INS,PAPI_L1_DCA,PAPI_L1_DCM,PAPI_L2_DCR,"
    "PAPI_L2_DCH,PAPI_L2_DCM,PAPI_L2_ICM,PAPI_L2_TCM,PAPI_L3_TCA,PAPI_L3_TCM,PAPI_TLB_DM,"
    "PAPI_RES_STL";

struct probe {
    const char *name, *path, *partition, *qos, *events, *like;
    bool force;
    struct arena arena;
    struct machine machine;
    struct words notes;
};

static void warn(struct probe *probe, const char *text) {
    notice("WARNING: %s.", text);
    words_add(&probe->arena, &probe->notes, arena_format(&probe->arena, "WARNING: %s.", text));
}

static int choose_events(struct probe *probe, struct words *wanted, struct error *err) {
    struct arena *arena = &probe->arena;
    struct words named = {0};
    if (probe->like) {
        struct machine like;
        if (machine_load(arena, probe->like, &like, err) < 0) return error_context(err, "--like");
        probe->machine.events = like.events;
        for (size_t i = 0; i < like.rotations.count; i++)
            words_add_all(arena, &named, &like.rotations.at[i].events);
    }
    if (probe->events || !probe->like)
        words_add_parts(arena, &named, probe->events ? probe->events : USUAL_EVENTS, ", ");
    for (size_t i = 0; i < named.count; i++) {
        if (event_name_check(arena, &named.at[i], err) < 0) return error_context(err, "--events");
        if (!words_have(wanted, named.at[i])) words_add(arena, wanted, named.at[i]);
        if (wanted->count > MAX_WANTED)
            return error_input(err, "ask for at most %d events", MAX_WANTED);
    }
    return 0;
}

static void compare_with_partition(struct probe *probe, const struct cluster *cluster) {
    struct arena *arena = &probe->arena;
    const struct node_shape *here = &probe->machine.node;
    const char *partition = cluster->site.partition;
    const char *cure =
        arena_format(arena, "srun --nodes=1 --exclusive --partition=%s perfcamp probe",
                     word_quoted(arena, partition));
    if (!cluster->has_this_node)
        warn(probe,
             arena_format(
                 arena,
                 "this computer is no node of partition %s, and its processor may differ; run %s",
                 partition, cure));
    for (size_t i = 0; i < cluster->kinds.count; i++) {
        const struct node_kind *kind = &cluster->kinds.at[i];
        /* Sites hide hardware threads from Slurm, or present them as cores. */
        if (kind->cores == here->cores || kind->cpus == here->cpus) continue;
        warn(probe,
             arena_format(
                 arena,
                 "this node has %d cores, but partition %s has %d node%s of %d; probe one of those "
                 "through srun, or keep jobs off them with a --constraint in sbatch_flags",
                 here->cores, partition, kind->nodes, text_plural((size_t)kind->nodes),
                 kind->cores));
    }
}

static int ask_slurm(struct probe *probe, struct error *err) {
    struct cluster cluster;
    const char *partition = probe->partition ? probe->partition : getenv("SLURM_JOB_PARTITION");
    const char *qos = probe->qos ? probe->qos : getenv("SLURM_JOB_QOS");
    if (!partition && !qos && !process_find(&probe->arena, "scontrol", getenv("PATH"))) return 0;
    if (cluster_ask(&probe->arena, partition, qos, &cluster, err) < 0) {
        if (partition || qos || err->status == EXIT_BAD_INPUT) return -1;
        warn(probe,
             arena_format(&probe->arena, "Slurm does not answer, so the file has no scheduler: %s",
                          err->message));
        return 0;
    }
    probe->machine.scheduler = SCHEDULER_SLURM;
    probe->machine.slurm = cluster.site;
    probe->machine.name = cluster.name;
    compare_with_partition(probe, &cluster);
    return 0;
}

static int look_at_node(struct probe *probe, struct topology *allowed, struct error *err) {
    struct arena *arena = &probe->arena;
    struct machine *machine = &probe->machine;
    if (topology_here(arena, allowed, &machine->topology, err) < 0) return -1;
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, sizeof host - 1);
    machine->name = arena_text_n(arena, host, strcspn(host, "."));
    machine->node = node_shape_of(&machine->topology);
    machine->facts.clock_ghz = machine_clock_here(arena);
    words_add_all(
        arena, &probe->notes,
        &WORDS(arena_format(arena, "Written by perfcamp probe on %s: %s,", host,
                            machine->topology.model ? machine->topology.model
                                                    : "an unnamed processor"),
               arena_format(arena, "%s.", node_shape_describe(arena, &machine->node)),
               "Add the modules that jobs need and what the site charges: see docs/machines.md."));
    return 0;
}

/* Gives the path of the topology, which lies beside the machine file. */
static const char *choose_paths(struct probe *probe, struct error *err) {
    struct arena *arena = &probe->arena;
    struct machine *machine = &probe->machine;
    if (probe->name || probe->path)
        machine->name = probe->name ? probe->name : config_file_stem(arena, probe->path);
    if (folder_name_check(arena, &machine->name, err) < 0) {
        error_set_context(err, "--name");
        return NULL;
    }
    if (!probe->path) probe->path = arena_format(arena, "machines/%s.cfg", machine->name);
    int stem_length = (int)strlen(probe->path) - (text_ends(probe->path, ".cfg") ? 4 : 0);
    const char *xml_path = arena_format(arena, "%.*s.xml", stem_length, probe->path);
    machine->topology_source = path_name(xml_path);
    if (probe->force || !(file_exists(probe->path) || file_exists(xml_path))) return xml_path;
    error_set(err, EXIT_BAD_INPUT, "%s exists; choose another --name, or replace it with --force",
              file_exists(probe->path) ? probe->path : xml_path);
    return NULL;
}

static int write_files(struct probe *probe, const char *xml_path, struct error *err) {
    const char *xml = topology_here_as_xml(&probe->arena, err);
    if (!xml || file_replace(xml_path, xml, err) < 0) return -1;
    struct replacement file = {0};
    if (!replacement_begin(&file, probe->path, err)) return -1;
    machine_write(file.stream, &probe->machine, &probe->notes);
    return replacement_commit(&file, err);
}

static int probe_here(struct probe *probe, struct error *err) {
    struct arena *arena = &probe->arena;
    struct machine *machine = &probe->machine;
    struct words wanted = {0};
    struct pairs uncounted = {0};
    struct topology allowed;
    if (choose_events(probe, &wanted, err) < 0 || look_at_node(probe, &allowed, err) < 0 ||
        ask_slurm(probe, err) < 0)
        return -1;
    const char *xml_path = choose_paths(probe, err);
    if (!xml_path) return -1;
    if (machine->scheduler == SCHEDULER_NONE && allowed.cores < machine->node.cores)
        warn(probe, arena_format(arena,
                                 "only %d of the %d cores may be used here; to plan for those, set "
                                 "topology = \"here\"",
                                 allowed.cores, machine->node.cores));

    interrupt_hold();
    if (probe_events(arena, &wanted, machine, &uncounted, err) < 0) return -1;
    if (uncounted.count)
        warn(probe, arena_format(arena, "left out: %s", uncounted_describe(arena, &uncounted)));
    if (wanted.count && !machine->rotations.count)
        warn(probe, "nothing counts here, so campaigns will measure time only");
    if (write_files(probe, xml_path, err) < 0) return -1;

    size_t counted = wanted.count - uncounted.count, rotations = machine->rotations.count;
    printf("%s: %s, %zu event%s in %zu rotation%s\n", probe->path,
           node_shape_describe(arena, &machine->node), counted, text_plural(counted), rotations,
           text_plural(rotations));
    notice("Next: perfcamp plan --machine %s, and perfcamp doctor.",
           word_quoted(arena, probe->path));
    return EXIT_DONE;
}

int command_probe(int argc, char **argv, struct error *err) {
    struct probe probe = {0};
    const struct usage usage = {
        .synopsis = "probe [--name NAME] [options]",
        .summary =
            "Write a machine file, and the topology beside it, for the node that this runs on.\n"
            "From a login node, start it through srun.",
        .example = "srun --nodes=1 --exclusive --partition=compute perfcamp probe --name mycluster",
        .flags = (const struct flag[]){
            {"name", "NAME", "the machine's (default: Slurm's cluster, else this host)",
             .text = &probe.name},
            {"output", "FILE", "the machine file (default: machines/NAME.cfg)", 'o',
             .text = &probe.path},
            {"partition", "P", "to describe (default: this job's, else Slurm's default)",
             .text = &probe.partition},
            {"qos", "Q", "whose limits apply (default: this job's)", .text = &probe.qos},
            {"events", "A,B", "PAPI events to pack (default: the usual presets)",
             .text = &probe.events},
            {"like", "MACHINE", "pack that machine's events, to get its columns",
             .text = &probe.like},
            {"force", NULL, "replace files that exist", .on = &probe.force},
            {0}}};
    if (options_parse(&usage, argc, argv, err) < 0) return -1;
    /* srun may start a copy on every core. */
    const char *task = getenv("SLURM_PROCID");
    if (task && atoi(task) > 0) return EXIT_DONE;
    int status = probe_here(&probe, err);
    arena_clear(&probe.arena);
    return status;
}
