#include "report/overview.h"

#include "core/text.h"
#include "report/format.h"
#include "report/table.h"

enum { MOST_NAMED_MACHINES = 4 };

static const char *describe(struct arena *arena, const struct dataset *dataset) {
    size_t rows = dataset->rows.count, apps = dataset->apps.count;
    if (!rows) return "No configuration has a good run yet.";
    struct words names = {0};
    for (size_t i = 0; i < dataset->machines.count; i++)
        words_add(arena, &names, dataset->machines.at[i].name);
    const char *machines = names.count > MOST_NAMED_MACHINES
                               ? arena_format(arena, "%s machines", COUNT(names.count))
                               : words_join(arena, &names, names.count == 2 ? " and " : ", ");
    return arena_format(arena, "%s configuration%s of %s application%s on %s.", COUNT(rows),
                        text_plural(rows), COUNT(apps), text_plural(apps), machines);
}

struct page *report_begin(const struct dataset *dataset) {
    struct arena arena = {0};
    struct page *page = page_new("Performance report", describe(&arena, dataset));
    arena_clear(&arena);
    return page;
}

void report_machines(struct page *page, const struct dataset *dataset) {
    if (!dataset->machines.count) return;
    page_section(page, "Hardware");
    struct table table =
        table_begin(page, NULL,
                    &WORDS("Machine", ">Configurations", ">Cores per node", ">Clock (GHz)",
                           ">Memory bandwidth (GB/s)", ">Charge per node-hour", "Unit"));
    for (size_t i = 0; i < dataset->machines.count; i++) {
        const struct dataset_machine *machine = &dataset->machines.at[i];
        table_text(&table, machine->name);
        table_text(&table, COUNT(machine->row_count));
        table_text(&table, COUNT(machine->cores_per_node));
        table_text(&table, NUMBER(machine->clock_ghz));
        table_text(&table, NUMBER(machine->mem_bw_gbs));
        table_text(&table, NUMBER(machine->charge_per_node_hour));
        table_text(&table, machine->charge_unit);
    }
    table_end(&table, NULL);
}
