/* Arithmetic over named values, so that the formula shown to a reader is the one computed.
 *
 *     sum = product { ("+" | "-") product }
 *     product = operand { ("*" | "/") operand }
 *     operand = number | name | "(" sum ")"
 */
#pragma once

#include <stdbool.h>

#include "core/index.h"

struct formula LIST_OF(struct formula_step);

/* TEXT must be well formed, with spaces around its operators. False if it uses a name that NAMES
 * lacks. */
bool formula_compile(struct arena *arena, struct formula *formula, const char *text,
                     const struct index *names);

/* VALUES holds a number for each name. A NAN among those used gives NAN. */
double formula_evaluate(const struct formula *formula, const double *values);
