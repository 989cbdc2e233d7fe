/* What Slurm says of a cluster and one of its partitions. */
#pragma once

#include "store/machine.h"

/* Nodes that Slurm takes to be alike. */
struct node_kind {
    int nodes, cores, cpus;
};

struct cluster {
    const char *name;
    struct slurm_site site; /* a limit that Slurm does not give is 0 */
    struct LIST_OF(struct node_kind) kinds;
    bool has_this_node; /* the partition does */
};

/* PARTITION may be NULL for the default one, and QOS for none. */
int cluster_ask(struct arena *arena, const char *partition, const char *qos,
                struct cluster *cluster, struct error *err);
