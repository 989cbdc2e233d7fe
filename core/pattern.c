#include "core/pattern.h"

#include <stdlib.h>
#include <string.h>

#include "core/text.h"

/* regcomp() unrolls counted repeats, so that nested ones could take all of memory. */
enum { MAX_UNROLLED = 20000 };

static const char *class_named(char letter) {
    return letter == 'd'   ? "0-9"
           : letter == 's' ? "[:space:]"
           : letter == 'w' ? "[:alnum:]_"
                           : NULL;
}

/* Copy the bracket expression at IN, and give its last character. */
static const char *copy_brackets(FILE *out, const char *in) {
    const char *first = in + 1 + (in[1] == '^');
    for (; *in && (*in != ']' || in == first); in++) {
        const char *class_end = in >= first && text_starts(in, "[:") ? strstr(in, ":]") : NULL;
        if (class_end) {
            fwrite(in, 1, (size_t)(class_end + 2 - in), out);
            in = class_end + 1;
        } else if (*in == '\\' && class_named(in[1])) {
            fputs(class_named(*++in), out);
        } else {
            fputc(*in, out);
        }
    }
    if (*in) fputc(']', out);
    return *in ? in : in - 1;
}

/* How many times over a repeat such as {3} or {2,5} copies what it follows. */
static double repeat_count(const char *brace) {
    char *end;
    double count = (double)strtoul(brace + 1, &end, 10);
    if (*end == ',') count += (double)strtoul(end + 1, NULL, 10);
    return count > 1 ? count : 1;
}

int pattern_compile(regex_t *regex, const char *pattern, struct error *err) {
    struct text_builder builder;
    FILE *out = text_begin(&builder);
    double unrolled = (double)strlen(pattern), most_repeats = 1;
    for (const char *in = pattern; *in; in++) {
        if (*in == '{' && in > pattern && strchr(")}", in[-1]))
            unrolled *= repeat_count(in);
        else if (*in == '{' && repeat_count(in) > most_repeats)
            most_repeats = repeat_count(in);
        if (*in == '[')
            in = copy_brackets(out, in);
        else if (*in == '\\' && in[1] == 'd')
            fprintf(out, "[%s]", class_named(*++in));
        else if (*in == '\\' && in[1])
            fprintf(out, "\\%c", *++in);
        else
            fputc(*in, out);
    }
    char *posix = text_end(&builder);
    int code = unrolled * most_repeats > MAX_UNROLLED
                   ? REG_ESIZE
                   : regcomp(regex, posix, REG_EXTENDED | REG_NEWLINE);
    free(posix);
    if (code == 0) return 0;
    char cause[128];
    regerror(code, NULL, cause, sizeof cause);
    return error_input(err,
                       "\"%.200s\" is no POSIX extended pattern (%s); "
                       "write [(] or [+] for such a character itself",
                       pattern, cause);
}

const char *pattern_literal(struct arena *arena, const char *text) {
    char *literal = arena_new(arena, 2 * strlen(text) + 1, 1), *out = literal;
    for (; *text; *out++ = *text++)
        if (strchr("\\^$.|?*+()[{", *text)) *out++ = '\\';
    return literal;
}
