/* A command's flags and help, from one table. */
#pragma once

#include <stdbool.h>

#include "core/error.h"

/* One of the four targets is set. It keeps its value when the flag is absent. */
struct flag {
    const char *name;  /* without the dashes */
    const char *value; /* what help calls its value, such as "FILE"; NULL for a switch */
    const char *help;
    char letter; /* optional short form */
    bool *on;
    const char **text;
    int *integer;   /* at least 0 */
    double *number; /* at least 0 */
};

enum operands {
    OPERANDS_NONE,
    OPERANDS_ANY,     /* flags may come between them */
    OPERANDS_COMMAND, /* the first operand ends the flags */
};

struct usage {
    const char *synopsis; /* "plan --machine M [options]" */
    const char *summary;
    const char *example;
    enum operands operands;
    const struct flag *flags; /* ends with a zeroed one */
};

/* Fill the flags' targets from ARGV, whose first word is the command's name. Gives the index of
 * the first operand, or -1. On --help it prints the help and exits. */
int options_parse(const struct usage *usage, int argc, char **argv, struct error *err);
