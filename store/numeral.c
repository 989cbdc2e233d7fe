#include "store/numeral.h"

#include <string.h>

#include "core/text.h"

static const char DIGITS[] = "0123456789";

/* The length of the mark or space before a group of three digits, or 0 if TEXT starts with none. */
static size_t grouping_length(const char *text, char mark) {
    size_t length = *text == mark || *text == ' ';
    if (text_starts(text, "\u00a0")) length = strlen("\u00a0");
    if (text_starts(text, "\u202f")) length = strlen("\u202f");
    return strspn(text + length, DIGITS) == 3 ? length : 0;
}

/* Read TEXT with MARK before its fraction. The other mark, or a space, may group thousands. */
static bool read_with(const char *text, enum decimal_mark mark, double *number) {
    char decimal = mark == DECIMAL_POINT ? '.' : ',', grouping = mark == DECIMAL_POINT ? ',' : '.';
    char plain[64];
    if (strlen(text) >= sizeof plain) return false;
    const char *digits = text + (*text == '-' || *text == '+');
    size_t leading = strspn(digits, DIGITS);
    const char *rest = digits + leading;
    char *end = mempcpy(plain, text, (size_t)(rest - text));
    if (leading >= 1 && leading <= 3 && *digits != '0') {
        for (size_t length; (length = grouping_length(rest, grouping)); rest += length + 3)
            end = mempcpy(end, rest + length, 3);
        if (rest > digits + leading && strpbrk(rest, "eE")) return false;
    }
    if (strchr(rest, grouping)) return false;
    memcpy(end, rest, strlen(rest) + 1);
    if (*end == decimal) *end = '.';
    return text_to_number(plain, number);
}

unsigned numeral_proven_mark(const char *text) {
    double number;
    if (!strpbrk(text, ".,")) return 0;
    bool point = read_with(text, DECIMAL_POINT, &number);
    bool comma = read_with(text, DECIMAL_COMMA, &number);
    return point == comma ? 0 : point ? DECIMAL_POINT : DECIMAL_COMMA;
}

enum numeral_result numeral_read(const char *text, unsigned marks, double *number) {
    if (marks != DECIMAL_COMMA && marks != DECIMAL_POINT) {
        marks = strpbrk(text, ".,") ? numeral_proven_mark(text) : DECIMAL_POINT;
        if (!marks)
            return read_with(text, DECIMAL_POINT, number) ? NUMERAL_AMBIGUOUS : NUMERAL_INVALID;
    }
    enum decimal_mark usual = marks, other = usual == DECIMAL_POINT ? DECIMAL_COMMA : DECIMAL_POINT;
    bool read = read_with(text, usual, number) || read_with(text, other, number);
    return read ? NUMERAL_READ : NUMERAL_INVALID;
}
