/* The files of a report. They are gathered in memory, so that a failed analysis leaves the
 * earlier report whole. A zeroed set is empty and ready. */
#pragma once

#include "core/index.h"
#include "core/text.h"

struct report_files {
    struct index names;
    struct LIST_OF(struct text_builder *) contents;
};

/* The stream of a new file. NAME holds no slash. */
FILE *report_files_add(struct report_files *files, const char *name);

/* Write the files in order, then remove those that an earlier report wrote and this one did not.
 * Whatever else lies in FOLDER is the user's, and stays. */
int report_files_save(struct report_files *files, const char *folder, struct error *err);

void report_files_clear(struct report_files *files);
