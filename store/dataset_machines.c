/* The tables beside a dataset that describe its machines. */
#include <math.h>
#include <strings.h>

#include "core/file.h"
#include "core/text.h"
#include "store/dataset_parts.h"

/* One row of such a table. */
struct entry {
    struct arena *arena;
    const struct csv_table *table;
    size_t row;
    struct dataset_machine *machine;
};

static const char *entry_text(const struct entry *entry, const char *name) {
    return arena_text(entry->arena,
                      csv_text(entry->table, entry->row, csv_column(entry->table, name)));
}

/* Set *VALUE from the column NAME, unless its cell is empty. */
static int read_fact(const struct entry *entry, const char *name, double least, double most,
                     double *value, struct error *err) {
    size_t column = csv_column(entry->table, name);
    double number;
    if (csv_number(entry->table, entry->row, column, &number, err) < 0) return -1;
    if (number < least || number > most)
        return csv_refuse(
            entry->table, entry->row, column,
            arena_format(entry->arena, "expected %g to %g, or an empty cell", least, most), err);
    if (islessgreater(number, *value))
        return csv_refuse(entry->table, entry->row, column,
                          "an earlier row gives this machine another value; keep one", err);
    if (!isnan(number)) *value = number;
    return 0;
}

static int read_hardware(const struct entry *entry, struct error *err) {
    struct dataset_machine *machine = entry->machine;
    bool failed = read_fact(entry, "clock_ghz", 0.001, 100, &machine->clock_ghz, err) ||
                  read_fact(entry, "cores_per_node", 1, 1e6, &machine->cores_per_node, err) ||
                  read_fact(entry, "mem_bw_gbs", 0.001, 1e6, &machine->mem_bw_gbs, err);
    return failed ? -1 : 0;
}

static int read_charge(const struct entry *entry, struct error *err) {
    entry->machine->charge_unit = entry_text(entry, "unit");
    return read_fact(entry, "per_node_hour", 0, 1e12, &entry->machine->charge_per_node_hour, err);
}

static struct dataset_rotation *rotation_called(const struct entry *entry, const char *name) {
    struct dataset_machine *machine = entry->machine;
    for (size_t i = 0; i < machine->rotations.count; i++)
        if (text_equal(machine->rotations.at[i].name, name)) return &machine->rotations.at[i];
    struct dataset_rotation *rotation = ARENA_APPEND(entry->arena, &machine->rotations);
    rotation->name = name;
    return rotation;
}

static int read_rotation(const struct entry *entry, struct error *err) {
    const char *name = entry_text(entry, "rotation"), *event = entry_text(entry, "event");
    if (!*name)
        return csv_refuse(entry->table, entry->row, csv_column(entry->table, "rotation"),
                          "expected the rotation's number", err);
    if (*event) words_add(entry->arena, &rotation_called(entry, name)->events, event);
    return 0;
}

static size_t machine_called(const struct dataset *dataset, const char *name) {
    size_t place = dataset_find_machine(dataset, name);
    for (size_t i = 0; place == DATASET_NONE && i < dataset->machines.count; i++)
        if (strcasecmp(dataset->machines.at[i].name, name) == 0) place = i;
    return place;
}

static int read_beside(struct dataset *dataset, const char *name, const struct words *needed,
                       int (*read_entry)(const struct entry *, struct error *), struct error *err) {
    struct arena *arena = &dataset->arena;
    const char *path = arena_format(arena, "%s/%s", path_folder(arena, dataset->path), name);
    if (!file_exists(path)) return 0;
    struct csv_table table;
    int result = csv_load(&table, path, needed, err);
    for (size_t row = 0; result == 0 && row < table.row_count; row++) {
        size_t place =
            machine_called(dataset, csv_text(&table, row, csv_column(&table, "machine")));
        if (place == DATASET_NONE) continue;
        result = read_entry(&(struct entry){arena, &table, row, &dataset->machines.at[place]}, err);
    }
    csv_clear(&table);
    return result;
}

int dataset_read_machines(struct dataset *dataset, struct error *err) {
    bool failed =
        read_beside(dataset, "machines.csv", &WORDS("machine", "clock_ghz"), read_hardware, err) ||
        read_beside(dataset, "charges.csv", &WORDS("machine", "per_node_hour"), read_charge, err) ||
        read_beside(dataset, "rotations.csv", &WORDS("machine", "rotation", "event"), read_rotation,
                    err);
    return failed ? -1 : 0;
}
