/* Writes CSV a cell at a time. Text that a spreadsheet would take for a formula, or that starts
 * with an apostrophe, gets an apostrophe before it, which perfcamp's own reader removes. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

struct csv_writer {
    FILE *out;
    bool within_row;
};

/* NULL and NAN give an empty cell. A whole number is written in full, others to nine figures. */
void csv_put_text(struct csv_writer *csv, const char *text);
void csv_put_number(struct csv_writer *csv, double number);

/* Cells for column names that need no quoting, given as "a,b,c". */
void csv_put_names(struct csv_writer *csv, const char *names);

void csv_end_row(struct csv_writer *csv);
