/* One pattern, and what it has found so far. */
#pragma once

#include <regex.h>

#include "store/recipe.h"

struct search {
    const struct sought *sought;
    const char *file; /* with its placeholders filled in */
    regex_t regex;
    const char *landmark; /* a line without it cannot match, and is far quicker to rule out */
    bool found;
    double figure; /* of the last match; NAN if that was no number */
};

/* Look in LINES, which hold LENGTH bytes and then a NUL. */
void search_lines(struct search *search, const char *lines, size_t length);
