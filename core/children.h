/* The processes below this one. */
#pragma once

#include <sys/types.h>

#include "core/memory.h"

/* Add the children that THREAD of PROCESS has. */
void children_list(pid_t process, pid_t thread, struct ints *children);

/* Make orphans below this process its children, so that none can escape children_end(). */
void children_adopt_orphans(void);

/* Kill and reap every child but the SPARED (which may be NULL), and all below them. It gives up
 * after some seconds on one that is stuck in the kernel. */
void children_end(const struct ints *spared);
