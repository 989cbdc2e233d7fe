/* Integers as text, for output in which printf would take most of the time. */
#pragma once

#include <stdint.h>
#include <string.h>

enum { DECIMAL_ROOM = 20 };

/* Write NUMBER at OUT, in at most DECIMAL_ROOM bytes with no NUL, and give the end. */
static inline char *decimal_put(char *out, int64_t number) {
    char digits[DECIMAL_ROOM], *end = digits + sizeof digits, *first = end;
    uint64_t left = number < 0 ? -(uint64_t)number : (uint64_t)number;
    do *--first = (char)('0' + left % 10);
    while (left /= 10);
    if (number < 0) *--first = '-';
    return mempcpy(out, first, (size_t)(end - first));
}
