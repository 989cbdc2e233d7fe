/* The part of the report that fits scaling laws. */
#include "cli/report.h"
#include "models/curve_laws.h"
#include "models/scaling.h"
#include "report/laws.h"

int part_laws(struct page *page, const struct dataset *dataset, struct error *err) {
    (void)err;
    struct arena arena = {0};
    struct scaling scaling = scaling_analyse(&arena, dataset);
    struct curve_laws laws = curve_laws_fit(&arena, &scaling);
    report_laws(page, &laws);
    arena_clear(&arena);
    return 0;
}
