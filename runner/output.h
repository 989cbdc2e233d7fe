/* What a run prints. However much that is, only its start and its end are kept, and patterns are
 * looked for as it passes. */
#pragma once

#include "store/placeholders.h"
#include "store/recipe.h"

enum stream { STREAM_OUT, STREAM_ERRORS };

struct output;

/* Looks for RECIPE's success patterns and figures; for nothing if it is NULL. NULL on failure. */
struct output *output_new(const struct recipe *recipe, const struct placeholders *values,
                          struct error *err);
void output_free(struct output *output); /* accepts NULL */

void output_add(struct output *output, enum stream stream, const char *bytes, size_t length);

/* The streams have ended. Also look in those files of FOLDER that patterns name. */
void output_finish(struct output *output, const char *folder);

/* The first success pattern that was not found, or NULL. */
const struct sought *output_missing_sign(const struct output *output);

/* The figures that were found. */
struct readings output_figures(struct arena *arena, const struct output *output);

/* At most the last BYTES of both streams. */
const char *output_end(struct arena *arena, const struct output *output, size_t bytes);

/* Write the start and the end of both streams. */
void output_write(const struct output *output, FILE *out);
