#include "report/table.h"

#include <stdarg.h>
#include <stdlib.h>

#include "report/format.h"

static bool is_numeric(const char *title) {
    return title[0] == '>';
}

static void write_cell(FILE *out, const char *tag, const char *title, const char *text) {
    fprintf(out, "<%s%s>", tag, is_numeric(title) ? " class=\"n\"" : "");
    write_markup_text(out, text);
    fprintf(out, "</%s>", tag);
}

struct table table_begin(struct page *page, const char *caption, const struct words *columns) {
    struct table table = {.page = page};
    FILE *out = page_html(page);
    fputs("<div class=\"table\"><table>\n", out);
    if (caption) write_cell(out, "caption", "", caption);
    fputs("<thead><tr>", out);
    for (size_t i = 0; i < columns->count; i++) {
        const char *title = arena_text(page_arena(page), columns->at[i]);
        words_add(page_arena(page), &table.columns, title);
        write_cell(out, "th", title, title + is_numeric(title));
    }
    fputs("</tr></thead>\n<tbody>\n", out);
    return table;
}

void table_text(struct table *table, const char *text) {
    size_t row = table->cells / table->columns.count, column = table->cells % table->columns.count;
    table->cells++;
    if (row >= TABLE_MOST_ROWS) return;
    FILE *out = page_html(table->page);
    if (column == 0) fputs(table->chosen ? "<tr class=\"chosen\">" : "<tr>", out);
    table->chosen = false;
    write_cell(out, "td", table->columns.at[column], text ? text : "");
    if (column + 1 == table->columns.count) fputs("</tr>\n", out);
}

void table_format(struct table *table, const char *format, ...) {
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    table_text(table, memory_checked(length < 0 ? NULL : text));
    free(text);
}

bool table_skips_row(struct table *table) {
    if (table->cells / table->columns.count < TABLE_MOST_ROWS) return false;
    table->cells += table->columns.count;
    return true;
}

void table_end(struct table *table, const char *full_file) {
    fputs("</tbody></table></div>\n", page_html(table->page));
    size_t rows = table->cells / table->columns.count;
    if (rows <= TABLE_MOST_ROWS) return;
    page_note(table->page, "These are the first %d of %s rows%s%s.", TABLE_MOST_ROWS, COUNT(rows),
              full_file ? "; all are in " : "", full_file ? full_file : "");
}
