#include "store/format.h"

#include "core/bundle.h"
#include "core/text.h"

json_t *format_to_json(const struct format *format, const void *source) {
    json_t *json =
        memory_checked(json_pack("{s:s,s:i}", "format", format->name, "version", format->version));
    json_t *members = schema_to_json(format->schema, source);
    json_object_update(json, members);
    json_decref(members);
    return json;
}

int format_check_version(const struct format *format, const json_t *json, struct error *err) {
    json_int_t version = json_integer_value(json_object_get(json, "version"));
    if (version <= format->version) return 0;
    return error_input(err,
                       "this is %s version %lld, and perfcamp " PERFCAMP_VERSION
                       " reads up to version %d; use a newer perfcamp",
                       format->name, version, format->version);
}

int format_read(struct arena *arena, const struct format *format, json_t *json, void *target,
                struct error *err) {
    if (format_check_version(format, json, err) < 0) return -1;
    if (!text_equal(json_string_value(json_object_get(json, "format")), format->name))
        return error_input(err, "this is no %s", format->name);
    return schema_read_json(arena, format->schema, target, json, err);
}
