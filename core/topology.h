/* A node as placement sees it: its hardware threads, in hwloc's logical order. */
#pragma once

#include <stdbool.h>

#include "core/arena.h"

struct cpu {
    int number;                  /* the kernel's */
    int core, l3, numa, package; /* each counts from 0; -1 where the node has no such level */
};

struct topology {
    struct LIST_OF(struct cpu) cpus;
    int cores, l3_caches, numa_domains, packages;
    int core_kinds;    /* 2 or more for a mix of fast and efficient cores */
    const char *model; /* or NULL */
};

/* Load an hwloc XML file, or an hwloc synthetic description. */
int topology_from_xml(struct arena *arena, const char *path, struct topology *topology,
                      struct error *err);
int topology_from_description(struct arena *arena, const char *description,
                              struct topology *topology, struct error *err);

/* This computer: the part that this process may use, and the whole of it. */
int topology_here(struct arena *arena, struct topology *allowed, struct topology *whole,
                  struct error *err);

/* The whole of this computer, as topology_from_xml() reads it; NULL on failure. */
const char *topology_here_as_xml(struct arena *arena, struct error *err);
