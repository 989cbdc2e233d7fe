#include "merge/measurement.h"

#include <math.h>
#include <string.h>

struct measurement *measurement_add(struct arena *arena, struct measurements *runs, size_t line) {
    struct measurement *run = ARENA_APPEND(arena, runs);
    *run = (struct measurement){.line = line, .runtime_s = NAN, .cpu_s = NAN, .thread_time_s = NAN};
    return run;
}

char *measurement_next_line(char **text) {
    char *line = *text, *end = line + strcspn(line, "\r\n");
    if (!*line) return NULL;
    *text = end + (*end == '\r');
    *text += **text == '\n';
    *end = '\0';
    return line;
}
