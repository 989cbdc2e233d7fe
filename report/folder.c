#include "report/folder.h"

#include <assert.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/file.h"

static const char MANIFEST[] = ".written";
enum { MANIFEST_LIMIT = 1 << 24 };

FILE *report_files_add(struct report_files *files, const char *name) {
    size_t number = index_add(&files->names, name);
    assert(number == files->contents.count);
    (void)number;
    struct text_builder *content = memory_new(1, sizeof *content);
    *APPEND(&files->contents) = content;
    return text_begin(content);
}

static const char *finished(struct text_builder *content) {
    if (content->stream) text_end(content);
    content->stream = NULL;
    return content->text;
}

static int find_stale(struct arena *arena, struct words *stale, const struct report_files *files,
                      const char *manifest, struct error *err) {
    if (!file_exists(manifest)) return 0;
    const char *text = arena_adopt(arena, file_read(manifest, MANIFEST_LIMIT, NULL, err));
    if (!text) return -1;
    struct words names = {0};
    words_add_parts(arena, &names, text, "\n");
    for (size_t i = 0; i < names.count; i++)
        if (!strchr(names.at[i], '/') && index_find(&files->names, names.at[i]) == INDEX_NONE)
            words_add(arena, stale, names.at[i]);
    return 0;
}

static int write_manifest(struct arena *arena, const struct report_files *files,
                          const struct words *others, const char *manifest, struct error *err) {
    struct words names = {0};
    words_add_all(arena, &names, others);
    for (size_t i = 0; i < files->contents.count; i++)
        words_add(arena, &names, index_key(&files->names, i));
    words_add(arena, &names, "");
    return file_replace(manifest, words_join(arena, &names, "\n"), err);
}

static int save(struct arena *arena, struct report_files *files, const char *folder,
                struct error *err) {
    const char *manifest = arena_format(arena, "%s/%s", folder, MANIFEST);
    struct words stale = {0};
    if (find_stale(arena, &stale, files, manifest, err) < 0) return -1;
    /* Naming old and new files first lets the next report tidy up after an interrupted one. */
    if (write_manifest(arena, files, &stale, manifest, err) < 0) return -1;

    for (size_t i = 0; i < files->contents.count; i++) {
        const char *path = arena_format(arena, "%s/%s", folder, index_key(&files->names, i));
        if (file_replace(path, finished(files->contents.at[i]), err) < 0) return -1;
    }
    for (size_t i = 0; i < stale.count; i++) {
        const char *path = arena_format(arena, "%s/%s", folder, stale.at[i]);
        if (unlink(path) < 0 && errno != ENOENT) return error_system(err, "cannot remove %s", path);
    }
    return stale.count ? write_manifest(arena, files, &(struct words){0}, manifest, err) : 0;
}

int report_files_save(struct report_files *files, const char *folder, struct error *err) {
    struct arena arena = {0};
    int status = save(&arena, files, folder, err);
    arena_clear(&arena);
    return status;
}

void report_files_clear(struct report_files *files) {
    for (size_t i = 0; i < files->contents.count; i++) {
        finished(files->contents.at[i]);
        free(files->contents.at[i]->text);
        free(files->contents.at[i]);
    }
    free(files->contents.at);
    index_clear(&files->names);
    *files = (struct report_files){0};
}
