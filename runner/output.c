#include "runner/output.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "core/file.h"
#include "core/pattern.h"
#include "core/text.h"
#include "runner/search.h"

enum {
    KEPT_BYTES = 32 * 1024, /* at each end */
    LINE_BYTES = 64 * 1024, /* a longer line is searched in overlapping pieces */
    OVERLAP_BYTES = 1024,
};

/* Gathers a source's bytes into whole lines. */
struct lines {
    const char *source; /* "stdout", "stderr", or a wildcard */
    size_t used;
    char text[LINE_BYTES + 1];
};

struct output {
    struct arena arena;
    struct LIST_OF(struct search) searches;
    struct lines streams[2];
    size_t total;
    char start[KEPT_BYTES], ring[KEPT_BYTES];
};

static int add_searches(struct output *output, const struct sought_list *list,
                        const struct placeholders *values, struct error *err) {
    struct arena *arena = &output->arena;
    for (size_t i = 0; i < list->count; i++) {
        struct search search = {&list->at[i], placeholders_fill(arena, values, list->at[i].file),
                                .figure = NAN};
        const char *pattern = placeholders_fill_pattern(arena, values, list->at[i].pattern);
        if (pattern_compile(&search.regex, pattern, err) < 0) return -1;
        search.landmark = pattern_landmark(arena, pattern);
        *ARENA_APPEND(arena, &output->searches) = search;
    }
    return 0;
}

struct output *output_new(const struct recipe *recipe, const struct placeholders *values,
                          struct error *err) {
    struct output *output = memory_new(1, sizeof *output);
    output->streams[STREAM_OUT].source = "stdout";
    output->streams[STREAM_ERRORS].source = "stderr";
    if (!recipe || (add_searches(output, &recipe->success, values, err) == 0 &&
                    add_searches(output, &recipe->figures, values, err) == 0))
        return output;
    output_free(output);
    return NULL;
}

void output_free(struct output *output) {
    if (!output) return;
    for (size_t i = 0; i < output->searches.count; i++) regfree(&output->searches.at[i].regex);
    arena_clear(&output->arena);
    free(output);
}

static bool is_stream(const char *source) {
    return text_equal(source, "stdout") || text_equal(source, "stderr");
}

/* Search the first LENGTH bytes of LINES, and then drop the first DROPPED. */
static void search_all(struct output *output, struct lines *lines, size_t length, size_t dropped) {
    char after = lines->text[length];
    lines->text[length] = '\0';
    for (size_t i = 0; i < output->searches.count; i++) {
        struct search *search = &output->searches.at[i];
        if (search->file ? text_equal(search->file, lines->source) : is_stream(lines->source))
            search_lines(search, lines->text, length);
    }
    lines->text[length] = after;
    lines->used -= dropped;
    memmove(lines->text, lines->text + dropped, lines->used);
}

static void feed(struct output *output, struct lines *lines, const char *bytes, size_t length) {
    for (size_t taken; length; bytes += taken, length -= taken) {
        taken = MIN(length, LINE_BYTES - lines->used);
        char *added = memcpy(lines->text + lines->used, bytes, taken);
        lines->used += taken;
        for (size_t i = 0; i < taken; i++)
            if (added[i] == '\r' || !added[i]) added[i] = '\n';
        const char *last_end = memrchr(added, '\n', taken);
        if (last_end)
            search_all(output, lines, (size_t)(last_end - lines->text),
                       (size_t)(last_end - lines->text) + 1);
        else if (lines->used == LINE_BYTES)
            search_all(output, lines, LINE_BYTES, LINE_BYTES - OVERLAP_BYTES);
    }
}

static void keep(struct output *output, const char *bytes, size_t length) {
    if (output->total < KEPT_BYTES)
        memcpy(output->start + output->total, bytes, MIN(length, KEPT_BYTES - output->total));
    for (size_t taken; length; bytes += taken, length -= taken, output->total += taken) {
        size_t position = output->total % KEPT_BYTES;
        taken = MIN(length, KEPT_BYTES - position);
        memcpy(output->ring + position, bytes, taken);
    }
}

void output_add(struct output *output, enum stream stream, const char *bytes, size_t length) {
    keep(output, bytes, length);
    if (output->searches.count) feed(output, &output->streams[stream], bytes, length);
}

static void search_files(struct output *output, const char *folder, const char *wildcard) {
    struct words paths = {0};
    folder_match(&output->arena, &paths, folder, wildcard);
    struct lines *lines = memory_new(1, sizeof *lines);
    lines->source = wildcard;
    for (size_t i = 0; i < paths.count; i++) {
        FILE *in = fopen(paths.at[i], "re");
        if (!in) continue;
        char block[16384];
        for (size_t length; (length = fread(block, 1, sizeof block, in));)
            feed(output, lines, block, length);
        fclose(in);
        if (lines->used) feed(output, lines, "\n", 1);
    }
    free(lines);
}

void output_finish(struct output *output, const char *folder) {
    for (size_t i = 0; i < COUNT_OF(output->streams); i++)
        if (output->streams[i].used) feed(output, &output->streams[i], "\n", 1);
    struct words searched = {0};
    for (size_t i = 0; i < output->searches.count; i++) {
        const char *file = output->searches.at[i].file;
        if (!file || is_stream(file) || words_have(&searched, file)) continue;
        words_add(&output->arena, &searched, file);
        search_files(output, folder, file);
    }
}

const struct sought *output_missing_sign(const struct output *output) {
    for (size_t i = 0; i < output->searches.count; i++) {
        const struct search *search = &output->searches.at[i];
        if (!search->sought->name && !search->found) return search->sought;
    }
    return NULL;
}

struct readings output_figures(struct arena *arena, const struct output *output) {
    struct readings figures = {0};
    for (size_t i = 0; i < output->searches.count; i++) {
        const struct search *search = &output->searches.at[i];
        if (!isnan(search->figure))
            *ARENA_APPEND(arena, &figures) = (struct reading){search->sought->name, search->figure};
    }
    return figures;
}

const char *output_end(struct arena *arena, const struct output *output, size_t bytes) {
    size_t length = MIN(MIN(bytes, output->total), KEPT_BYTES);
    char *end = arena_new(arena, length + 1, 1);
    for (size_t i = 0; i < length; i++) {
        char byte = output->ring[(output->total - length + i) % KEPT_BYTES];
        end[i] = (char)(byte ? byte : ' ');
    }
    return length ? end : NULL;
}

void output_write(const struct output *output, FILE *out) {
    size_t start = MIN(output->total, KEPT_BYTES), end = MIN(output->total - start, KEPT_BYTES);
    fwrite(output->start, 1, start, out);
    if (start + end < output->total)
        fprintf(out, "\n[%zu bytes left out]\n", output->total - start - end);
    for (size_t i = output->total - end; i < output->total; i++)
        fputc(output->ring[i % KEPT_BYTES], out);
}
