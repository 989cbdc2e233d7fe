#include "models/probes.h"

#include <math.h>
#include <stdlib.h>

#include "core/index.h"
#include "models/atlas.h"

/* The two machines of the dataset that joins measurements and plan. */
enum { MEASURED, PLANNED };

struct cost {
    double node_seconds, core_seconds;
};

struct choice {
    struct arena *arena;
    struct atlas *atlas;
    struct probes probes;
    struct cost full, probed;
};

/* The measured machine's rows and the planned ones, whose `line` is their place in the plan. */
static struct dataset join(struct arena *arena, const struct dataset *dataset, size_t like,
                           const struct dataset_row *planned, size_t count) {
    const struct dataset_machine *measured = &dataset->machines.at[like];
    struct dataset joined = {.machines.count = 2};
    struct index apps = {0};
    for (size_t i = 0; i < count + measured->row_count; i++) {
        struct dataset_row *row = ARENA_APPEND(arena, &joined.rows);
        *row = i < count ? planned[i] : dataset->rows.at[measured->first_row + i - count];
        row->machine = i < count ? "planned" : "measured";
        row->machine_id = i < count ? PLANNED : MEASURED;
        row->app_id = index_add(&apps, row->app);
        if (i < count) row->line = i, row->flags = "";
    }
    joined.apps.count = apps.keys.count;
    index_clear(&apps);
    SORT(&joined.rows, dataset_row_order);
    return joined;
}

static const struct atlas_curve *measured_twin(struct atlas *atlas,
                                               const struct atlas_curve *curve) {
    struct address address = curve->address;
    address.id[AXIS_MACHINE] = MEASURED;
    return atlas_find(atlas, address);
}

/* A probe gives a true ratio only at a count that both machines run. Far beyond the measured
 * counts there is nothing to carry, and a probe is the only guide. */
static bool is_worth_probing(struct series measured, double cores) {
    return series_nearest(measured, cores).cores == cores || !series_nearly_covers(measured, cores);
}

/* Where the Ith of WANTED probes stands among COUNT places. One is best in the middle and two at
 * the quarters; more take the ends, so that all the rest lies between them. */
static size_t probe_place(size_t i, size_t wanted, size_t count) {
    if (wanted < 3) return (2 * i + 1) * count / (2 * wanted);
    return i * (count - 1) / (wanted - 1);
}

/* A configuration that may be probed, and its cost on the measured machine. */
struct candidate {
    const struct dataset_row *row;
    double core_seconds; /* 0 if unknown */
};

/* The candidate near PLACE that costs least. A count that suits the program badly, as a prime often
 * does, is slow by another factor on each machine, and would spoil the ratio around it. */
static size_t best_near(const struct candidate *candidates, size_t place, size_t reach) {
    size_t best = place;
    for (size_t i = place - reach; i <= place + reach; i++)
        if (candidates[i].core_seconds < candidates[best].core_seconds) best = i;
    return best;
}

/* Choose up to WANTED of CURVE's configurations, and give how many. */
static size_t probe_curve(struct choice *choice, const struct atlas_curve *curve, size_t wanted) {
    const struct atlas_curve *twin = measured_twin(choice->atlas, curve);
    struct candidate *candidates = memory_new(curve->series.count, sizeof *candidates);
    size_t count = 0;
    for (size_t i = 0; twin && i < curve->series.count; i++) {
        double stretch = atlas_stretch(choice->atlas, PLANNED, MEASURED);
        double cores = stretched(curve->series.at[i].cores, stretch);
        if (is_worth_probing(twin->series, cores))
            candidates[count++] =
                (struct candidate){curve->rows[i], cores * series_amdahl(twin->series, cores)};
    }
    if (count < wanted)
        for (count = 0; count < curve->series.count; count++)
            candidates[count] = (struct candidate){curve->rows[count], 0};
    if (wanted > count) wanted = count;
    for (size_t i = 0; i < wanted; i++) {
        size_t place = probe_place(i, wanted, count);
        if (place && place < count - 1) place = best_near(candidates, place, count / wanted / 8);
        choice->probes.chosen[candidates[place].row->line] = true;
    }
    free(candidates);
    return wanted;
}

static void add_cost(struct cost *cost, const struct dataset_row *row, double seconds) {
    cost->node_seconds += row->nodes * seconds;
    cost->core_seconds += row->cores * seconds;
}

static void count_cost(struct choice *choice, const struct atlas_curve *curve,
                       const struct atlas_curve *twin) {
    double stretch = atlas_stretch(choice->atlas, PLANNED, MEASURED);
    for (size_t i = 0; i < curve->series.count; i++) {
        const struct dataset_row *row = curve->rows[i];
        double seconds = series_amdahl(twin->series, stretched(row->cores, stretch));
        if (twin->per_rank) seconds *= row->ranks;
        add_cost(&choice->full, row, seconds);
        if (choice->probes.chosen[row->line]) add_cost(&choice->probed, row, seconds);
    }
}

struct route {
    const struct atlas_curve *planned, *measured;
};

/* The longest layout that was measured comes first: its ratio then carries the others. */
static int best_route_first(const void *a, const void *b) {
    const struct route *x = a, *y = b;
    if (!x->measured != !y->measured) return x->measured ? -1 : 1;
    if (x->planned->series.count != y->planned->series.count)
        return x->planned->series.count > y->planned->series.count ? -1 : 1;
    return x->planned < y->planned ? -1 : 1;
}

/* LAYOUTS are the planned curves of one application, size and variant. */
static void probe_problem(struct choice *choice, struct atlas_curves layouts, size_t wanted) {
    struct route *routes = memory_new(layouts.count, sizeof *routes);
    for (size_t i = 0; i < layouts.count; i++)
        routes[i] = (struct route){layouts.at[i], measured_twin(choice->atlas, layouts.at[i])};
    qsort(routes, layouts.count, sizeof *routes, best_route_first);
    for (size_t i = 0; i < layouts.count; i++) {
        wanted -= probe_curve(choice, routes[i].planned, wanted);
        if (routes->measured)
            count_cost(choice, routes[i].planned,
                       routes[i].measured ? routes[i].measured : routes->measured);
    }
    const struct dataset_row *row = routes->planned->rows[0];
    if (!routes->measured)
        words_add(choice->arena, &choice->probes.uncarried,
                  arena_format(choice->arena, "%s (size %s, variant %s)", row->app, row->size,
                               row->variant));
    free(routes);
}

struct probes probes_choose(struct arena *arena, const struct dataset *dataset, size_t like,
                            const struct dataset_row *planned, size_t count, size_t each) {
    struct choice choice = {arena, .probes.chosen = arena_new(arena, count, sizeof(bool))};
    struct dataset joined = join(arena, dataset, like, planned, count);
    struct variant_rows variants = rows_by_variant(arena, &joined);
    for (size_t v = 0; v < variants.count; v++) {
        choice.atlas = atlas_new(&joined, &variants.at[v]);
        struct address plan = {.id[AXIS_MACHINE] = PLANNED};
        struct atlas_curves curves = atlas_like(choice.atlas, plan, SAME_MACHINE);
        for (size_t i = 0; i < curves.count; i++) {
            struct atlas_curves layouts =
                atlas_like(choice.atlas, curves.at[i]->address, SAME_CURVE & ~SAME_LAYOUT);
            if (layouts.at[0] == curves.at[i]) probe_problem(&choice, layouts, each);
        }
        atlas_free(choice.atlas);
    }
    choice.probes.node_hour_share = choice.probed.node_seconds / choice.full.node_seconds;
    choice.probes.core_hour_share = choice.probed.core_seconds / choice.full.core_seconds;
    return choice.probes;
}
