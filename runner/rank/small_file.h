#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "core/error.h"

/* The start of a file in /proc or /sys, by one read and with no allocation. */
bool small_file_read(char *text, size_t size, const char *path_format, ...) PRINTF_LIKE(3);
