#include "store/modules.h"

const char *modules_script(struct arena *arena, const struct words *modules) {
    struct words lines = {0};
    words_add_all(arena, &lines,
                  &WORDS("# shellcheck source=/dev/null",
                         "command -v module >/dev/null || source /etc/profile"));
    for (size_t i = 0; i < modules->count; i++)
        words_add(
            arena, &lines,
            arena_format(arena, "module load %s || exit", word_quoted(arena, modules->at[i])));
    words_add(arena, &lines, "");
    return words_join(arena, &lines, "\n");
}
