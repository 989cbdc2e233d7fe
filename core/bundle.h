/* What comes with perfcamp. It is found from the running program, so the tree can be moved. */
#pragma once

#include "core/arena.h"

#define PERFCAMP_VERSION "0.1.0"

/* The absolute path of RELATIVE, such as "libexec/perfcamp/perfcamp-rank", below the folder that
 * holds the perfcamp program's bin/. */
const char *bundle_path(struct arena *arena, const char *relative);
