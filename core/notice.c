#include "core/notice.h"

#include <stdarg.h>

#include "core/clock.h"

static const double PROGRESS_INTERVAL_S = 2;

static FILE *destination;
static double last_shown;

void notice_send_to(FILE *stream) {
    destination = stream;
    last_shown = clock_seconds();
}

void notice(const char *format, ...) {
    if (!destination) return;
    va_list arguments;
    va_start(arguments, format);
    vfprintf(destination, format, arguments);
    va_end(arguments);
    fputc('\n', destination);
    last_shown = clock_seconds();
}

void notice_progress(const char *what, size_t done, size_t total) {
    if (clock_seconds() - last_shown >= PROGRESS_INTERVAL_S)
        notice("%s: %zu of %zu", what, done, total);
}

void notice_count(const char *what, size_t done) {
    if (clock_seconds() - last_shown >= PROGRESS_INTERVAL_S) notice("%s: %zu", what, done);
}
