/* JSON for text that need not be UTF-8. A byte B that is not part of a character is stored as
 * the private-use character U+F700 + B, and comes back as it was. */
#pragma once

#include <jansson.h>

#include "core/words.h"

/* New references. NULL text and numbers that are not finite become null. */
json_t *json_from_text(const char *text);
json_t *json_from_number(double number);
json_t *json_from_words(const struct words *words);

/* TEXT as valid UTF-8, for use as a key; and the bytes that such a string stands for. */
const char *json_escaped(struct arena *arena, const char *text);
const char *json_unescaped(struct arena *arena, const char *string);

/* Write VALUE as one line, and release it. */
void json_write_line(FILE *out, json_t *value);
