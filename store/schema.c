#include "store/schema.h"

#include <math.h>
#include <string.h>

#include "core/text.h"
#include "store/json.h"

const struct schema PAIR_SCHEMA = {
    .size = sizeof(struct pair),
    .shorthand = "value",
    .fields = (const struct field[]){{FIELD(pair, name, TEXT), .required = true},
                                     {FIELD(pair, value, TEXT), .required = true},
                                     {0}}};

const struct schema READING_SCHEMA = {
    .size = sizeof(struct reading),
    .shorthand = "value",
    .defaults = &(const struct reading){.value = NAN},
    .fields = (const struct field[]){
        {FIELD(reading, name, TEXT), .required = true}, {FIELD(reading, value, NUMBER)}, {0}}};

const char *pairs_find(const struct pairs *pairs, const char *name) {
    for (size_t i = 0; i < pairs->count; i++)
        if (text_equal(pairs->at[i].name, name)) return pairs->at[i].value;
    return NULL;
}

size_t field_item_size(const struct field *field) {
    switch (field->type) {
    case FIELD_GROUP: return field->inner->size;
    case FIELD_COMMAND: return sizeof(struct words);
    case FIELD_NUMBER: return sizeof(double);
    case FIELD_SWITCH: return sizeof(bool);
    case FIELD_INTEGER:
    case FIELD_CHOICE: return sizeof(int);
    default: return sizeof(const char *);
    }
}

const struct field *schema_field(const struct schema *schema, const char *key) {
    for (const struct field *field = schema->fields; field->key; field++)
        if (field->key[0] == key[0] && strcmp(field->key, key) == 0) return field;
    return NULL;
}

static json_t *value_to_json(const struct field *field, const void *value) {
    switch (field->type) {
    case FIELD_TEXT:
    case FIELD_PATH: return json_from_text(*(const char *const *)value);
    case FIELD_INTEGER: return json_integer(*(const int *)value);
    case FIELD_NUMBER: return json_from_number(*(const double *)value);
    case FIELD_SWITCH: return json_boolean(*(const bool *)value);
    case FIELD_CHOICE: return json_string(field->choices[*(const int *)value]);
    case FIELD_COMMAND: return json_from_words(value);
    case FIELD_GROUP: return schema_to_json(field->inner, value);
    default: return json_null();
    }
}

static void add_named(json_t *object, json_t *item, const char *shorthand) {
    json_t *name = json_incref(json_object_get(item, "name"));
    json_object_del(item, "name");
    json_t *bare =
        shorthand && json_object_size(item) == 1 ? json_object_get(item, shorthand) : NULL;
    json_object_set(object, json_string_value(name), bare ? bare : item);
    json_decref(name);
    json_decref(item);
}

static json_t *list_to_json(const struct field *field, const void *member) {
    struct any_list list;
    memcpy(&list, member, sizeof list);
    json_t *json = memory_checked(field->shape == SHAPE_NAMED ? json_object() : json_array());
    for (size_t i = 0; i < list.count; i++) {
        json_t *item = memory_checked(value_to_json(field, list.at + i * field_item_size(field)));
        if (field->shape == SHAPE_NAMED)
            add_named(json, item, field->inner->shorthand);
        else
            json_array_append_new(json, item);
    }
    return json;
}

static bool says_nothing(const json_t *json) {
    return json_is_null(json) || json_is_false(json) ||
           (json_is_array(json) && !json_array_size(json)) ||
           (json_is_object(json) && !json_object_size(json));
}

json_t *schema_to_json(const struct schema *schema, const void *source) {
    json_t *object = memory_checked(json_object());
    for (const struct field *field = schema->fields; field->key; field++) {
        const void *member = (const char *)source + field->offset;
        json_t *json = memory_checked(field->shape == SHAPE_ONE ? value_to_json(field, member)
                                                                : list_to_json(field, member));
        if (!says_nothing(json)) json_object_set_nocheck(object, field->key, json);
        json_decref(json);
    }
    return object;
}
