/* Arithmetic over named values, so that the formula shown to a reader is the one computed.
 *
 *     sum = product { ("+" | "-") product }
 *     product = operand { ("*" | "/") operand }
 *     operand = number | name | "(" sum ")"
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "core/words.h"

struct formula LIST_OF(struct formula_step);

/* Gives the place of NAME's value, or SIZE_MAX if it has none. */
typedef size_t formula_lookup(const void *context, const char *name);

/* TEXT must be well formed, with spaces around its operators. False if it uses a name that FIND
 * does not know. */
bool formula_compile(struct arena *arena, struct formula *formula, const char *text,
                     formula_lookup *find, const void *context);

/* VALUES holds a number for each name. A NAN among those used gives NAN. */
double formula_evaluate(const struct formula *formula, const double *values);
