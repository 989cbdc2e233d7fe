#include "core/hash.h"

#include <endian.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>
#include <xxhash.h>

#include "core/file.h"

uint64_t hash_text(uint64_t hash, const char *text) {
    return XXH3_64bits_withSeed(text, text ? strlen(text) + 1 : 0, hash);
}

uint64_t hash_integer(uint64_t hash, uint64_t value) {
    uint64_t bytes = htole64(value);
    return XXH3_64bits_withSeed(&bytes, sizeof bytes, hash);
}

uint64_t hash_words(uint64_t hash, const struct words *words) {
    hash = hash_integer(hash, words->count);
    for (size_t i = 0; i < words->count; i++) hash = hash_text(hash, words->at[i]);
    return hash;
}

static int hash_folder(const char *path, uint64_t *hash, struct error *err) {
    struct arena arena = {0};
    struct words names = {0};
    int result = folder_list(&arena, &names, path, err);
    *hash = hash_words(0, &names);
    for (size_t i = 0; result == 0 && i < names.count; i++) {
        uint64_t entry = 0;
        result = hash_file(arena_format(&arena, "%s/%s", path, names.at[i]), &entry, err);
        *hash = hash_integer(*hash, entry);
    }
    arena_clear(&arena);
    return result;
}

int hash_file(const char *path, uint64_t *hash, struct error *err) {
    if (folder_exists(path)) return hash_folder(path, hash, err);
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0) return error_unreadable(err, "cannot read %s", path);
    XXH3_state_t *state = memory_checked(XXH3_createState());
    XXH3_64bits_reset(state);
    char block[1 << 16];
    ssize_t length = 0;
    /* Only to its present size: a device or a pipe has no contents to speak of. */
    off_t left = lseek(file, 0, SEEK_END);
    for (off_t at = 0; at < left && (length = pread(file, block, sizeof block, at)) > 0;
         at += length)
        XXH3_64bits_update(state, block, (size_t)length);
    int result = length < 0 ? error_unreadable(err, "cannot read %s", path) : 0;
    *hash = XXH3_64bits_digest(state);
    XXH3_freeState(state);
    close(file);
    return result;
}

const char *hash_name(struct arena *arena, uint64_t hash) {
    return arena_format(arena, "%016" PRIx64, hash);
}
