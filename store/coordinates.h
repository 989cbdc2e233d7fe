/* What tells one configuration from another on a machine: a row of the dataset. */
#pragma once

#include <stdint.h>

#include "store/schema.h"

struct coordinates {
    const char *app, *size, *variant;
    int nodes, cores, ranks, threads;
};

/* The fields of a struct's member `at`, as keys of the struct itself. */
// clang-format off
#define COORDINATE_FIELDS(owner)                                                                   \
    {"app", offsetof(struct owner, at.app), FIELD_TEXT, .required = true},                         \
    {"size", offsetof(struct owner, at.size), FIELD_TEXT, .required = true},                       \
    {"variant", offsetof(struct owner, at.variant), FIELD_TEXT, .required = true},                 \
    {"nodes", offsetof(struct owner, at.nodes), FIELD_INTEGER, .required = true},                  \
    {"cores", offsetof(struct owner, at.cores), FIELD_INTEGER, .required = true},                  \
    {"ranks", offsetof(struct owner, at.ranks), FIELD_INTEGER, .required = true},                  \
    {"threads", offsetof(struct owner, at.threads), FIELD_INTEGER, .required = true}
// clang-format on

uint64_t coordinates_hash(const struct coordinates *at);

/* By application, variant, size (numbers in their order), cores and threads. */
int coordinates_compare(const struct coordinates *a, const struct coordinates *b);

/* Such as "triad small, 4 ranks x 2 threads". */
const char *coordinates_describe(struct arena *arena, const struct coordinates *at);
