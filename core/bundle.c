#include "core/bundle.h"

#include <libgen.h>
#include <limits.h>
#include <unistd.h>

const char *bundle_path(struct arena *arena, const char *relative) {
    static char program[PATH_MAX];
    static const char *prefix;
    if (!prefix) {
        ssize_t length = readlink("/proc/self/exe", program, sizeof program - 1);
        prefix = length > 0 ? dirname(dirname(program)) : ".";
    }
    return arena_format(arena, "%s/%s", prefix, relative);
}
