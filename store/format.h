/* Each stored object starts with the name and version of its format. */
#pragma once

#include "store/schema.h"

struct format {
    const char *name;
    int version;
    const struct schema *schema;
};

/* A new JSON object for SOURCE. */
json_t *format_to_json(const struct format *format, const void *source);

/* Fails, naming both versions, if JSON is of a later version than this release reads. */
int format_check_version(const struct format *format, const json_t *json, struct error *err);

/* Fails too if JSON is of another format, or is damaged. */
int format_read(struct arena *arena, const struct format *format, json_t *json, void *target,
                struct error *err);
