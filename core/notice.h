/* Warnings and progress from a module that carries on. They are dropped unless the program
 * names a stream for them. */
#pragma once

#include <stddef.h>
#include <stdio.h>

#include "core/error.h"

void notice_send_to(FILE *stream);

/* One line. */
void notice(const char *format, ...) PRINTF_LIKE(1);

/* Call often in long work: it shows "WHAT: DONE of TOTAL" every few seconds, so quick work
 * shows nothing. Only the main thread may call it. */
void notice_progress(const char *what, size_t done, size_t total);

/* The same where the total is not known. */
void notice_count(const char *what, size_t done);
