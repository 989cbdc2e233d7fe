#include "store/csv_write.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#include "core/text.h"

static void begin_cell(struct csv_writer *csv) {
    if (csv->within_row) fputc(',', csv->out);
    csv->within_row = true;
}

static bool needs_guard(const char *text) {
    double number;
    if (strchr("'\t\r", *text)) return true;
    const char *first = text + strspn(text, " \n");
    return *first && strchr("=+-@", *first) && !(*text == '-' && text_to_number(text, &number));
}

void csv_put_text(struct csv_writer *csv, const char *text) {
    begin_cell(csv);
    if (!text || !*text) return;
    bool quoted = strpbrk(text, "\",;\t\r\n") || isspace((unsigned char)text[0]) ||
                  isspace((unsigned char)text[strlen(text) - 1]);
    if (quoted) fputc('"', csv->out);
    if (needs_guard(text)) fputc('\'', csv->out);
    for (const char *quote; (quote = strchr(text, '"')); text = quote + 1)
        fprintf(csv->out, "%.*s\"\"", (int)(quote - text), text);
    fputs(text, csv->out);
    if (quoted) fputc('"', csv->out);
}

void csv_put_number(struct csv_writer *csv, double number) {
    begin_cell(csv);
    if (!isfinite(number)) return;
    if (number == rint(number) && fabs(number) < 9e18)
        fprintf(csv->out, "%lld", (long long)number);
    else
        fprintf(csv->out, "%.9g", number);
}

void csv_put_names(struct csv_writer *csv, const char *names) {
    begin_cell(csv);
    fputs(names, csv->out);
}

void csv_end_row(struct csv_writer *csv) {
    fputc('\n', csv->out);
    csv->within_row = false;
}
