#include "store/program.h"

#include <stdlib.h>
#include <string.h>

#include "core/file.h"
#include "core/hash.h"
#include "core/process.h"
#include "store/plan.h"

static bool is_interpreter(struct arena *arena, const char *program) {
    const char *name = path_name(program);
    return words_have(&WORDS("sh", "bash", "dash", "zsh", "python", "perl", "Rscript", "julia"),
                      arena_text_n(arena, name, strcspn(name, "0123456789")));
}

static bool hash_of(struct arena *arena, struct program_hashes *known, const char *path,
                    uint64_t *hash) {
    const char *stamp = source_stamp(arena, path);
    if (!stamp) return false;
    const char *key = arena_format(arena, "%s %s", stamp, path);
    size_t number = index_find(&known->stamps, key);
    if (number != INDEX_NONE) {
        *hash = known->hashes.at[number];
        return true;
    }
    if (hash_file(path, hash, &(struct error){0}) < 0) return false;
    index_add(&known->stamps, key);
    *APPEND(&known->hashes) = *hash;
    return true;
}

const char *program_hash(struct arena *arena, struct program_hashes *known, const char *program,
                         const struct words *command) {
    uint64_t hash, more;
    if (!hash_of(arena, known, program, &hash)) return NULL;
    bool script_is_next = is_interpreter(arena, command->at[0]);
    for (size_t i = 1; i < command->count; i++) {
        const char *word = command->at[i];
        bool is_code = word[0] == '/' && (script_is_next || process_find(arena, word, NULL));
        if (is_code && hash_of(arena, known, word, &more)) hash = hash_integer(hash, more);
        script_is_next = is_interpreter(arena, word) || (script_is_next && word[0] == '-');
    }
    return hash_name(arena, hash);
}

void program_hashes_clear(struct program_hashes *known) {
    index_clear(&known->stamps);
    free(known->hashes.at);
    *known = (struct program_hashes){0};
}
