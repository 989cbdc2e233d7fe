#include "models/atlas.h"

#include <math.h>
#include <stdlib.h>

#include "core/index.h"
#include "core/text.h"

/* Curves grouped by some of their axes. A grouping is made when it is first asked for. */
struct grouping {
    struct index keys;
    struct LIST_OF(struct atlas_curves) groups;
};

/* A number for each pair of numbers; 0 until it is set. */
struct tally {
    struct index keys;
    struct ints values;
};

struct atlas {
    const struct dataset *dataset;
    struct LIST_OF(struct atlas_curve) curves;
    struct grouping groupings[SAME_CURVE + 1];
    struct index sizes, layouts;
    struct tally widths;     /* (machine, app or EVERY): the most cores on a node */
    struct tally core_runs;  /* (machine, cores): 1 if it was run */
    struct tally by_nodes;   /* (machine, machine): 1 for no, 2 for yes */
    int *spare_thread_kinds; /* by app: how many more thread counts it has than rank counts */
    struct ints *counts;     /* by machine: its distinct core counts */
    struct arena arena;
};

#define EVERY SIZE_MAX

static int *tally_cell(struct tally *tally, size_t first, size_t second) {
    size_t key[] = {first, second}, number = index_add_bytes(&tally->keys, key, sizeof key);
    return number < tally->values.count ? &tally->values.at[number] : APPEND(&tally->values);
}

static int tally_value(const struct tally *tally, size_t first, size_t second) {
    size_t key[] = {first, second}, number = index_find_bytes(&tally->keys, key, sizeof key);
    return number == INDEX_NONE ? 0 : tally->values.at[number];
}

/* Raise a cell to VALUE. True if it had not been set. */
static bool tally_raise(struct tally *tally, size_t first, size_t second, int value) {
    int *cell = tally_cell(tally, first, second), before = *cell;
    if (value > before) *cell = value;
    return !before;
}

static void tally_clear(struct tally *tally) {
    index_clear(&tally->keys);
    free(tally->values.at);
}

static int divide_up(int total, int parts) {
    return (total - 1) / parts + 1;
}

static void survey(struct atlas *atlas, const struct indexes *rows) {
    struct tally threads = {0}, ranks = {0};
    for (size_t i = 0; i < rows->count; i++) {
        const struct dataset_row *row = &atlas->dataset->rows.at[rows->at[i]];
        size_t machine = row->machine_id, app = row->app_id;
        tally_raise(&atlas->widths, machine, app, divide_up(row->cores, row->nodes));
        tally_raise(&atlas->widths, machine, EVERY, divide_up(row->cores, row->nodes));
        if (tally_raise(&atlas->core_runs, machine, (size_t)row->cores, 1))
            *ARENA_APPEND(&atlas->arena, &atlas->counts[machine]) = row->cores;
        if (row->threads > 1)
            atlas->spare_thread_kinds[app] += tally_raise(&threads, app, (size_t)row->threads, 1);
        if (row->ranks > 1)
            atlas->spare_thread_kinds[app] -= tally_raise(&ranks, app, (size_t)row->ranks, 1);
    }
    tally_clear(&threads);
    tally_clear(&ranks);
}

static struct layout layout_of(const struct atlas *atlas, const struct dataset_row *row) {
    struct layout layout = {0};
    if (atlas->spare_thread_kinds[row->app_id] > 0)
        layout.ranks = row->ranks;
    else
        layout.threads = row->threads;
    int width = tally_value(&atlas->widths, row->machine_id, row->app_id);
    if (!width) width = atlas_node_width(atlas, row->machine_id);
    if (width && row->nodes > divide_up(row->cores, width))
        layout.cores_per_node = divide_up(row->cores, row->nodes);
    return layout;
}

static double size_number(const char *size) {
    double number;
    return text_to_number(size, &number) && number > 0 ? number : NAN;
}

/* ROW's curve, without timings. */
static struct atlas_curve curve_of(struct atlas *atlas, const struct dataset_row *row) {
    struct atlas_curve curve = {
        .layout = layout_of(atlas, row), .size = row->size, .per_rank = row->size_per_rank};
    curve.address.id[AXIS_MACHINE] = row->machine_id;
    curve.address.id[AXIS_APP] = row->app_id;
    curve.address.id[AXIS_SIZE] = index_add(&atlas->sizes, row->size);
    curve.address.id[AXIS_LAYOUT] =
        index_add_bytes(&atlas->layouts, &curve.layout, sizeof curve.layout);
    curve.work =
        row->work > 0 ? row->work / (curve.per_rank ? row->ranks : 1) : size_number(row->size);
    return curve;
}

struct row_list LIST_OF(const struct dataset_row *);

static void give_rows(struct atlas *atlas, struct atlas_curve *curve, struct row_list rows) {
    struct timing *timings = arena_new(&atlas->arena, rows.count, sizeof *timings);
    for (size_t i = 0; i < rows.count; i++) {
        const struct dataset_row *row = rows.at[i];
        timings[i] =
            (struct timing){row->cores, row->runtime_s / (curve->per_rank ? row->ranks : 1)};
    }
    curve->series = (struct series){timings, rows.count};
    curve->rows = rows.at;
}

static void draw_curves(struct atlas *atlas, const struct indexes *rows) {
    struct index addresses = {0};
    struct row_list *members = memory_new(rows->count, sizeof *members);
    for (size_t i = 0; i < rows->count; i++) {
        const struct dataset_row *row = &atlas->dataset->rows.at[rows->at[i]];
        if (dataset_row_has_flag(row, "older-build")) continue;
        struct atlas_curve curve = curve_of(atlas, row);
        size_t number = index_add_bytes(&addresses, &curve.address, sizeof curve.address);
        if (number == atlas->curves.count) *APPEND(&atlas->curves) = curve;
        struct row_list *own = &members[number];
        if (!own->count || own->at[own->count - 1]->cores != row->cores)
            *ARENA_APPEND(&atlas->arena, own) = row;
    }
    for (size_t i = 0; i < atlas->curves.count; i++)
        give_rows(atlas, &atlas->curves.at[i], members[i]);
    free(members);
    index_clear(&addresses);
}

struct atlas *atlas_new(const struct dataset *dataset, const struct indexes *rows) {
    struct atlas *atlas = memory_new(1, sizeof *atlas);
    atlas->dataset = dataset;
    atlas->spare_thread_kinds = arena_new(&atlas->arena, dataset->apps.count, sizeof(int));
    atlas->counts = arena_new(&atlas->arena, dataset->machines.count, sizeof *atlas->counts);
    survey(atlas, rows);
    draw_curves(atlas, rows);
    return atlas;
}

void atlas_free(struct atlas *atlas) {
    if (!atlas) return;
    for (size_t i = 0; i < COUNT_OF(atlas->groupings); i++) index_clear(&atlas->groupings[i].keys);
    index_clear(&atlas->sizes);
    index_clear(&atlas->layouts);
    tally_clear(&atlas->widths);
    tally_clear(&atlas->core_runs);
    tally_clear(&atlas->by_nodes);
    free(atlas->curves.at);
    arena_clear(&atlas->arena);
    free(atlas);
}

const struct dataset *atlas_dataset(const struct atlas *atlas) {
    return atlas->dataset;
}

static struct address only_axes(struct address address, unsigned same) {
    for (enum axis axis = 0; axis < AXES; axis++)
        if (!(same >> axis & 1)) address.id[axis] = EVERY;
    return address;
}

static void group_curves(struct atlas *atlas, unsigned same) {
    struct grouping *grouping = &atlas->groupings[same];
    for (size_t i = 0; i < atlas->curves.count; i++) {
        struct address key = only_axes(atlas->curves.at[i].address, same);
        size_t number = index_add_bytes(&grouping->keys, &key, sizeof key);
        if (number == grouping->groups.count) (void)ARENA_APPEND(&atlas->arena, &grouping->groups);
        *ARENA_APPEND(&atlas->arena, &grouping->groups.at[number]) = &atlas->curves.at[i];
    }
}

struct atlas_curves atlas_like(struct atlas *atlas, struct address address, unsigned same) {
    struct grouping *grouping = &atlas->groupings[same];
    if (!grouping->groups.count) group_curves(atlas, same);
    struct address key = only_axes(address, same);
    size_t number = index_find_bytes(&grouping->keys, &key, sizeof key);
    return number < grouping->groups.count ? grouping->groups.at[number] : (struct atlas_curves){0};
}

const struct atlas_curve *atlas_find(struct atlas *atlas, struct address address) {
    struct atlas_curves found = atlas_like(atlas, address, SAME_CURVE);
    return found.count ? found.at[0] : NULL;
}

/* The work of a size that is a number: the power of it that the MEASURED sizes show. */
static double work_of_size(const char *size, struct atlas_curves measured) {
    const struct atlas_curve *first = measured.at[0], *last = measured.at[measured.count - 1];
    double known = size_number(first->size), span = log(size_number(last->size) / known);
    double exponent =
        span != 0 ? log(last->work / first->work) / span : log(first->work) / log(known);
    if (!(exponent > 0 && exponent < 10)) exponent = 1;
    return first->work * pow(size_number(size) / known, exponent);
}

struct atlas_curve atlas_locate(struct atlas *atlas, const struct dataset_row *query) {
    struct atlas_curve curve = curve_of(atlas, query);
    const struct atlas_curve *measured = atlas_find(atlas, curve.address);
    if (measured) return *measured;
    struct atlas_curves same_size = atlas_like(atlas, curve.address, SAME_APP | SAME_SIZE);
    struct atlas_curves same_app = atlas_like(atlas, curve.address, SAME_APP);
    if (!same_app.count) return curve;
    curve.per_rank = (same_size.count ? same_size : same_app).at[0]->per_rank;
    if (query->work > 0)
        curve.work = query->work / (curve.per_rank ? query->ranks : 1);
    else
        curve.work = same_size.count ? same_size.at[0]->work : work_of_size(query->size, same_app);
    return curve;
}

int atlas_node_width(const struct atlas *atlas, size_t machine) {
    return tally_value(&atlas->widths, machine, EVERY);
}

static bool matches_by_nodes(struct atlas *atlas, size_t machine, size_t other) {
    int *known = tally_cell(&atlas->by_nodes, machine, other);
    if (*known) return *known == 2;
    size_t width = (size_t)atlas_node_width(atlas, machine);
    size_t other_width = (size_t)atlas_node_width(atlas, other), by_cores = 0, by_nodes = 0;
    for (size_t i = 0; i < atlas->counts[machine].count; i++) {
        size_t cores = (size_t)atlas->counts[machine].at[i];
        by_cores += tally_value(&atlas->core_runs, other, cores) > 0;
        by_nodes += cores % width == 0 &&
                    tally_value(&atlas->core_runs, other, cores / width * other_width);
    }
    *known = by_nodes > by_cores ? 2 : 1;
    return *known == 2;
}

double atlas_stretch(struct atlas *atlas, size_t machine, size_t other) {
    if (!matches_by_nodes(atlas, machine, other)) return 1;
    return (double)atlas_node_width(atlas, other) / atlas_node_width(atlas, machine);
}

struct variant_rows rows_by_variant(struct arena *arena, const struct dataset *dataset) {
    struct variant_rows variants = {0};
    struct index names = {0};
    for (size_t i = 0; i < dataset->rows.count; i++) {
        size_t number = index_add(&names, dataset->rows.at[i].variant);
        if (number >= variants.count) (void)ARENA_APPEND(arena, &variants);
        *ARENA_APPEND(arena, &variants.at[number]) = i;
    }
    index_clear(&names);
    return variants;
}
