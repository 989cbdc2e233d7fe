#include "runner/rank/meter.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "runner/rank/small_file.h"

struct energy_counter {
    char path[PATH_MAX];
    double joules_each, range, last;
};

static double number_in(const char *folder, const char *name) {
    char text[64], *end;
    if (!small_file_read(text, sizeof text, "%s%s", folder, name)) return NAN;
    double number = strtod(text, &end);
    return end == text ? NAN : number;
}

static double busy_seconds(void) {
    char text[256];
    double user, nice, system, interrupts, soft_interrupts, stolen;
    if (!small_file_read(text, sizeof text, "/proc/stat") ||
        sscanf(text, "cpu %lf %lf %lf %*f %*f %lf %lf %lf", &user, &nice, &system, &interrupts,
               &soft_interrupts, &stolen) != 6)
        return NAN;
    /* Interrupts are left out: a run's own messages cause them. */
    return (user + nice + system + stolen) / (double)sysconf(_SC_CLK_TCK);
}

static void add_counter(struct meter *meter, const char *folder, const char *name,
                        double joules_each) {
    struct energy_counter *counter = APPEND(&meter->counters);
    snprintf(counter->path, sizeof counter->path, "%s%s", folder, name);
    counter->joules_each = joules_each;
    counter->range = number_in(folder, "/max_energy_range_uj");
    counter->last = number_in(counter->path, "");
}

/* Add a RAPL zone if it is of KIND. False if there is no such zone. */
static bool add_zone(struct meter *meter, const char *folder, const char *kind) {
    char name[64];
    if (!small_file_read(name, sizeof name, "%s/name", folder)) return false;
    if (strncmp(name, kind, strlen(kind)) == 0) add_counter(meter, folder, "/energy_uj", 1e-6);
    return true;
}

/* Cray's counter is for the whole node. Of RAPL's zones, packages and memory do not overlap. */
static void find_counters(struct meter *meter, const char *sys) {
    if (!isnan(number_in(sys, "/cray/pm_counters/energy"))) {
        add_counter(meter, sys, "/cray/pm_counters/energy", 1);
        return;
    }
    char folder[PATH_MAX / 2];
    for (int zone = 0;; zone++) {
        snprintf(folder, sizeof folder, "%s/class/powercap/intel-rapl:%d", sys, zone);
        if (!add_zone(meter, folder, "package")) return;
        int part = 0;
        do snprintf(folder, sizeof folder, "%s/class/powercap/intel-rapl:%d:%d", sys, zone, part++);
        while (add_zone(meter, folder, "dram"));
    }
}

void meter_start(struct meter *meter) {
    const char *sys = getenv("PERFCAMP_SYSFS");
    find_counters(meter, sys ? sys : "/sys");
    meter->busy_at_start_s = busy_seconds();
}

void meter_read(struct meter *meter) {
    for (size_t i = 0; i < meter->counters.count; i++) {
        struct energy_counter *counter = &meter->counters.at[i];
        double now = number_in(counter->path, ""), used = now - counter->last;
        meter->joules += (used < 0 ? used + counter->range : used) * counter->joules_each;
        counter->last = now;
    }
}

void meter_finish(struct meter *meter, struct rank_report *report) {
    meter_read(meter);
    report->node_busy_s = busy_seconds() - meter->busy_at_start_s;
    /* A counter that did not move in a short run has measured nothing. */
    report->node_energy_j = meter->joules > 0 ? meter->joules : NAN;
    free(meter->counters.at);
}
