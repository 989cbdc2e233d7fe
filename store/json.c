#include "store/json.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/text.h"

/* U+F780 to U+F7FF, in UTF-8. */
static bool is_escape(const char *text) {
    return text[0] == '\xef' && (text[1] == '\x9e' || text[1] == '\x9f');
}

static size_t plain_length(const char *text) {
    return is_escape(text) ? 0 : text_character_length(text);
}

const char *json_escaped(struct arena *arena, const char *text) {
    const char *in = text;
    for (size_t length; *in && (length = plain_length(in));) in += length;
    if (!*in) return text;

    char *escaped = arena_new(arena, 3 * strlen(text) + 1, 1), *out = escaped;
    for (in = text; *in;) {
        size_t length = plain_length(in);
        if (length) {
            out = mempcpy(out, in, length);
            in += length;
            continue;
        }
        unsigned char byte = (unsigned char)*in++;
        *out++ = '\xef';
        *out++ = (char)(0x9c | byte >> 6);
        *out++ = (char)(0x80 | (byte & 0x3f));
    }
    return escaped;
}

const char *json_unescaped(struct arena *arena, const char *string) {
    char *text = arena_text(arena, string), *out = strchr(text, '\xef');
    if (!out) return text;
    for (const char *in = out; *in; in++)
        if (is_escape(in) && in[2]) {
            *out++ = (char)((in[1] & 3) << 6 | (in[2] & 0x3f));
            in += 2;
        } else {
            *out++ = *in;
        }
    *out = '\0';
    return text;
}

json_t *json_from_text(const char *text) {
    if (!text) return json_null();
    struct arena arena = {0};
    json_t *string = memory_checked(json_string_nocheck(json_escaped(&arena, text)));
    arena_clear(&arena);
    return string;
}

json_t *json_from_number(double number) {
    if (!isfinite(number)) return json_null();
    bool whole = number == rint(number) && fabs(number) < 9e18;
    return memory_checked(whole ? json_integer((json_int_t)number) : json_real(number));
}

json_t *json_from_words(const struct words *words) {
    json_t *array = memory_checked(json_array());
    for (size_t i = 0; i < words->count; i++)
        json_array_append_new(array, json_from_text(words->at[i]));
    return array;
}

void json_write_line(FILE *out, json_t *value) {
    char *line = memory_checked(json_dumps(value, JSON_COMPACT | JSON_REAL_PRECISION(16)));
    fputs(line, out);
    fputc('\n', out);
    free(line);
    json_decref(value);
}
