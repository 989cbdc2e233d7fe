#include "cli/report.h"
#include "models/study.h"
#include "report/study.h"

int part_study(struct page *page, const struct dataset *dataset, struct error *err) {
    (void)err;
    struct study *study = study_of(dataset);
    report_ladders(page, study);
    report_ablations(page, study);
    report_crossings(page, study);
    report_study_files(page, study);
    study_free(study);
    return 0;
}
