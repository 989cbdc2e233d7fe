#include "queue/slurm_text.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/text.h"

enum { HIGHEST_INDEX = 4000000, MAX_DIGITS = 10 };

static bool take(const char **text, char wanted) {
    if (**text != wanted) return false;
    ++*text;
    return true;
}

static bool take_number(const char **text, long long *number) {
    size_t digits = strspn(*text, "0123456789");
    if (!digits || digits > MAX_DIGITS) return false;
    *number = strtoll(*text, NULL, 10);
    *text += digits;
    return true;
}

/* ranges: range ("," range)* ["%" limit]      range: first ["-" last [":" step]] */
static bool take_ranges(struct arena *arena, const char **text, struct ints *tasks) {
    long long first, last, step, limit;
    do {
        if (!take_number(text, &first)) return false;
        last = first;
        step = 1;
        if (take(text, '-') &&
            (!take_number(text, &last) || (take(text, ':') && !take_number(text, &step))))
            return false;
        if (last < first || last > HIGHEST_INDEX || step < 1 || tasks->count > HIGHEST_INDEX)
            return false;
        for (long long task = first; task <= last; task += step)
            *ARENA_APPEND(arena, tasks) = (int)task;
    } while (take(text, ','));
    return !take(text, '%') || take_number(text, &limit);
}

bool job_id_read(struct arena *arena, const char *text, struct job_id *id) {
    *id = (struct job_id){0};
    long long component;
    if (!take_number(&text, &id->job) || (take(&text, '+') && !take_number(&text, &component)))
        return false;
    if (take(&text, '_')) {
        bool bracketed = take(&text, '[');
        if (!take_ranges(arena, &text, &id->tasks) || (bracketed && !take(&text, ']')))
            return false;
    }
    id->is_step = take(&text, '.');
    return id->is_step == (*text != '\0');
}

const char *array_indexes_text(struct arena *arena, const struct ints *indexes) {
    struct text_builder builder;
    FILE *out = text_begin(&builder);
    for (size_t first = 0, last; first < indexes->count; first = last + 1) {
        last = first;
        while (last + 1 < indexes->count && indexes->at[last + 1] == indexes->at[last] + 1) last++;
        fprintf(out, "%s%d", first ? "," : "", indexes->at[first]);
        if (last > first) fprintf(out, "-%d", indexes->at[last]);
    }
    return arena_adopt(arena, text_end(&builder));
}

double slurm_duration(const char *text) {
    if (text_equal(text, "UNLIMITED")) return INFINITY;
    long long days = 0, part;
    if (strchr(text, '-') && (!take_number(&text, &days) || !take(&text, '-'))) return NAN;
    double seconds = 0;
    int parts = 0;
    do {
        if (!take_number(&text, &part)) return NAN;
        seconds = seconds * 60 + (double)part;
    } while (++parts < 3 && take(&text, ':'));
    return *text || parts < 2 ? NAN : (double)days * 86400 + seconds;
}
