/* Environment modules, which only a shell can load. */
#pragma once

#include "core/words.h"

/* Lines of bash that load MODULES, or exit. They need nothing from the submitter's environment. */
const char *modules_script(struct arena *arena, const struct words *modules);
