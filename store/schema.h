/* One table of fields describes a struct for all three of its forms: the libconfig that users
 * write, the JSON that is stored, and memory. */
#pragma once

#include <jansson.h>
#include <libconfig.h>
#include <stddef.h>

#include "core/words.h"

enum field_type {
    FIELD_TEXT,    /* const char * */
    FIELD_PATH,    /* const char *, made absolute from the folder of its file */
    FIELD_INTEGER, /* int */
    FIELD_NUMBER,  /* double; NAN is not stored */
    FIELD_SWITCH,  /* bool */
    FIELD_CHOICE,  /* an enum, stored as one of `choices` */
    FIELD_COMMAND, /* struct words, from one line or a list of words */
    FIELD_GROUP,   /* a struct of schema `inner` */
    FIELD_LAYER,   /* nothing: the caller reads the setting itself */
};

enum field_shape {
    SHAPE_ONE,
    SHAPE_LIST,  /* a LIST_OF() the type */
    SHAPE_NAMED, /* a list of groups that start with a name, written { name = ...; } */
};

struct field {
    const char *key;
    size_t offset;
    enum field_type type;
    enum field_shape shape;
    const struct schema *inner;
    const char *const *choices; /* ends with NULL */

    /* The rest holds only for what users write. */
    double least, most; /* for numbers, unless both are 0 */
    bool required;
    bool stored_only;
    /* Judges one value of the type, in memory. The caller adds the place and the key. */
    int (*check)(struct arena *arena, const void *value, struct error *err);
};

struct schema {
    size_t size;
    const struct field *fields; /* ends with a zeroed one */
    const char *shorthand;      /* the key that a bare value stands for, if any */
    const void *defaults;       /* a new list item's contents; NULL for zeroes */
};

/* The start of a field whose key is the name of its member. */
#define FIELD(owner, member, field_type)                                                           \
    .key = #member, .offset = offsetof(struct owner, member), .type = FIELD_##field_type

#define LIST_WITH(schema) .shape = SHAPE_LIST, .inner = &(schema)

/* Set the members of TARGET that SETTING gives, and leave the others. Named lists merge by name,
 * other lists are replaced, and no memory that TARGET shared with a copy changes. */
int schema_read_setting(struct arena *arena, const struct schema *schema, void *target,
                        const config_setting_t *setting, struct error *err);

/* The same for one key of SCHEMA. */
int schema_read_member(struct arena *arena, const struct schema *schema, void *target,
                       const config_setting_t *member, struct error *err);

/* The same from stored JSON, where unknown keys are passed over. */
int schema_read_json(struct arena *arena, const struct schema *schema, void *target, json_t *json,
                     struct error *err);

/* A new JSON object, without the members that are NULL, NAN, false or empty. */
json_t *schema_to_json(const struct schema *schema, const void *source);

/* The layout of every LIST_OF(), which the schema code copies in and out. */
struct any_list LIST_OF(char);
size_t field_item_size(const struct field *field);
const struct field *schema_field(const struct schema *schema, const char *key);

/* Named values, the commonest named lists. */
struct pair {
    const char *name, *value;
};
struct pairs LIST_OF(struct pair);
extern const struct schema PAIR_SCHEMA;
const char *pairs_find(const struct pairs *pairs, const char *name);

struct reading {
    const char *name;
    double value;
};
struct readings LIST_OF(struct reading);
extern const struct schema READING_SCHEMA;
