/* Turns lines of numbers between colons into integers. Reading a trace spends most of its time
 * here, so a whole block is done at once, with hardly a branch that depends on the text. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "core/memory.h"

struct fields {
    int64_t *values;
    uint32_t *stops;     /* for each value, where the byte after it is */
    uint32_t *line_ends; /* for each line, the index after its last value */
    bool *irregular;     /* for each line: its values mean nothing, so use fields_parse() */
    size_t lines, room;
};

/* TEXT holds whole lines, and has LINES_MARGIN around it. A regular line has only numbers of 1 to
 * 16 digits, and single colons between them. */
void fields_scan(struct fields *fields, const char *text, size_t length);
void fields_clear(struct fields *fields);

struct integers LIST_OF(int64_t);

/* The careful way, for one line: any 64-bit integers. Gives NULL, or the field that is not one. */
const char *fields_parse(struct integers *values, const char *line);
