#include "core/words.h"

#include <ctype.h>
#include <string.h>

#include "core/text.h"

void words_add(struct arena *arena, struct words *words, const char *word) {
    *ARENA_APPEND(arena, words) = word;
}

void words_add_all(struct arena *arena, struct words *words, const struct words *more) {
    for (size_t i = 0; i < more->count; i++) words_add(arena, words, more->at[i]);
}

bool words_have(const struct words *words, const char *word) {
    for (size_t i = 0; i < words->count; i++)
        if (text_equal(words->at[i], word)) return true;
    return false;
}

const char *words_join(struct arena *arena, const struct words *words, const char *separator) {
    size_t length = 0;
    for (size_t i = 0; i < words->count; i++) length += strlen(words->at[i]) + strlen(separator);
    char *joined = arena_new(arena, length + 1, 1), *end = joined;
    for (size_t i = 0; i < words->count; i++)
        end = stpcpy(stpcpy(end, i ? separator : ""), words->at[i]);
    return joined;
}

void words_add_parts(struct arena *arena, struct words *words, const char *text,
                     const char *separators) {
    char *rest = arena_text(arena, text);
    for (char *part; (part = strsep(&rest, separators));)
        if (*part) words_add(arena, words, part);
}

int words_split(struct arena *arena, struct words *words, const char *line, struct error *err) {
    char *out = arena_new(arena, strlen(line) + 1, 1);
    for (const char *in = line; *in;) {
        if (isspace((unsigned char)*in)) {
            in++;
            continue;
        }
        words_add(arena, words, out);
        char quote = 0;
        for (; *in && (quote || !isspace((unsigned char)*in)); in++) {
            bool escapes =
                *in == '\\' && in[1] && (!quote || (quote == '"' && strchr("\"\\$`", in[1])));
            if (escapes)
                *out++ = *++in;
            else if (*in == quote)
                quote = 0;
            else if (!quote && (*in == '"' || *in == '\''))
                quote = *in;
            else
                *out++ = *in;
        }
        if (quote) return error_input(err, "a %c quote is never closed; add the other", quote);
        out++;
    }
    return 0;
}

const char *word_quoted(struct arena *arena, const char *word) {
    bool plain = *word, simple = true;
    for (const char *c = word; *c; c++) {
        plain &= isalnum((unsigned char)*c) || strchr("_-+=:,./@%", *c);
        simple &= isprint((unsigned char)*c) && !strchr("'$`\\~", *c);
    }
    if (plain) return word;
    if (simple) return arena_format(arena, "'%s'", word);

    /* This form keeps any text on one line, and leaves shellcheck nothing to suspect. */
    struct text_builder builder;
    FILE *out = text_begin(&builder);
    fputs("$'", out);
    for (const unsigned char *c = (const unsigned char *)word; *c; c++)
        if (*c == '\'' || *c == '\\')
            fprintf(out, "\\%c", *c);
        else
            fprintf(out, isprint(*c) ? "%c" : "\\%03o", *c);
    fputc('\'', out);
    return arena_adopt(arena, text_end(&builder));
}

const char *words_quoted(struct arena *arena, const struct words *words) {
    struct words quoted = {0};
    for (size_t i = 0; i < words->count; i++)
        words_add(arena, &quoted, word_quoted(arena, words->at[i]));
    return words_join(arena, &quoted, " ");
}

const char *text_replace(struct arena *arena, const char *text, const char *old, const char *new) {
    if (!strstr(text, old)) return text;
    struct words parts = {0};
    for (const char *found; (found = strstr(text, old)); text = found + strlen(old))
        words_add(arena, &parts, arena_text_n(arena, text, (size_t)(found - text)));
    words_add(arena, &parts, text);
    return words_join(arena, &parts, new);
}

char **words_vector(struct arena *arena, const struct words *words) {
    char **vector = arena_new(arena, words->count + 1, sizeof *vector);
    for (size_t i = 0; i < words->count; i++) vector[i] = (char *)words->at[i];
    return vector;
}
