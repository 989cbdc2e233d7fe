/* Turns a campaign's applications into recipes. Each layer replaces the keys of those before it:
 * the machine, the descriptor, the campaign, the application's entry, and then a variant. A
 * layer's `machines` entry for this machine comes straight after it. */
#pragma once

#include "store/machine.h"
#include "store/recipe.h"

/* Add a recipe for each variant of each of the `applications` of CAMPAIGN, its file's root. */
int applications_read(struct arena *arena, const config_setting_t *campaign,
                      const struct machine *machine, struct recipes *recipes, struct error *err);
