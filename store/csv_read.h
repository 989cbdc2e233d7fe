/* Reads CSV as perfcamp, spreadsheets, pandas and R save it: commas, semicolons or tabs, a byte
 * order mark, any line ending, quoted line breaks, titles above the header, and blank rows. The
 * apostrophe that csv_write.h puts before some text is removed. */
#pragma once

#include <stdint.h>

#include "core/words.h"

#define CSV_NO_COLUMN SIZE_MAX

struct csv_table {
    const char *path;
    struct words columns; /* the header's cells */
    size_t row_count;

    /* The rest is the reader's own. */
    char *text, separator;
    struct LIST_OF(uint32_t) cells, lines;
    unsigned *decimal_marks, all_decimal_marks;
    struct arena arena;
};

/* Read PATH, of at most 1 GiB and 4096 columns. Its header is the first row that has all the
 * NEEDED columns. Call csv_clear() whether or not this fails. */
int csv_load(struct csv_table *table, const char *path, const struct words *needed,
             struct error *err);
void csv_clear(struct csv_table *table);

/* Letter case is ignored, unless two columns differ in nothing else. */
size_t csv_column(const struct csv_table *table, const char *name);

/* A cell, without the spaces around it unless they were quoted; "" for CSV_NO_COLUMN. */
const char *csv_text(const struct csv_table *table, size_t row, size_t column);

/* Whether TEXT is empty, or another program's word for that, such as NA or NaN. */
bool csv_is_missing(const char *text);

/* A finite number, or NAN for a missing one. Decimal commas and grouped thousands are understood
 * where the file leaves no doubt about them. */
int csv_number(const struct csv_table *table, size_t row, size_t column, double *number,
               struct error *err);

/* The line on which ROW starts, from 1. */
size_t csv_line(const struct csv_table *table, size_t row);

/* Fill ERR with `path:line: column is "text"; ADVICE`, and give -1. */
int csv_refuse(const struct csv_table *table, size_t row, size_t column, const char *advice,
               struct error *err);
