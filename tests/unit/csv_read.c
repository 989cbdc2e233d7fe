#include "tests/unit/unit.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/text.h"
#include "store/csv_read.h"
#include "store/csv_write.h"

static const char PATH[] = "table.csv";

static int load(struct csv_table *table, const char *text, struct error *err) {
    FILE *file = fopen(PATH, "w");
    assert_non_null(file);
    fputs(text, file);
    assert_int_equal(fclose(file), 0);
    return csv_load(table, PATH, &WORDS("a", "b"), err);
}

static const char *random_cell(struct arena *arena, unsigned *seed, size_t longest) {
    static const char BYTES[] = " \t\r\n'\",;|=+-@#.01x\xc3\xa9\xff";
    size_t length = (size_t)rand_r(seed) % longest;
    char *text = arena_new(arena, length + 1, 1);
    for (size_t i = 0; i < length; i++) text[i] = BYTES[(size_t)rand_r(seed) % strlen(BYTES)];
    return text;
}

TEST(what_is_written_is_read_back) {
    enum { ROWS = 5000 };
    struct arena arena = {0};
    struct words cells = {0};
    struct text_builder builder;
    struct csv_writer csv = {.out = text_begin(&builder)};
    fputs("a,b,row\n", csv.out);
    unsigned seed = 1;
    for (int row = 0; row < ROWS; row++) {
        for (int column = 0; column < 2; column++) {
            words_add(&arena, &cells, random_cell(&arena, &seed, 8));
            csv_put_text(&csv, cells.at[cells.count - 1]);
        }
        csv_put_number(&csv, row);
        csv_end_row(&csv);
    }
    struct csv_table table;
    struct error err;
    assert_int_equal(load(&table, arena_adopt(&arena, text_end(&builder)), &err), 0);
    assert_int_equal(table.row_count, ROWS);
    for (size_t i = 0; i < cells.count; i++)
        assert_string_equal(csv_text(&table, i / 2, i % 2), cells.at[i]);
    csv_clear(&table);
    arena_clear(&arena);
}

TEST(any_text_is_read_or_refused_by_line) {
    unsigned seed = 2;
    for (int round = 0; round < 2000; round++) {
        struct arena arena = {0};
        struct csv_table table;
        struct error err;
        const char *text =
            arena_format(&arena, "a%cb\n%s", ",;\t"[round % 3], random_cell(&arena, &seed, 24));
        bool read = load(&table, text, &err) == 0;
        for (size_t row = 0; read && row < table.row_count; row++) {
            double number;
            assert_true(csv_number(&table, row, 1, &number, &err) < 0 || !isinf(number));
        }
        assert_true(read || text_starts(err.message, "table.csv:"));
        csv_clear(&table);
        arena_clear(&arena);
    }
}

TEST(numbers_are_read_as_their_file_means_them) {
    static const struct {
        const char *text;
        double first; /* INFINITY: refused */
    } CASES[] = {
        {"a,b\n1.234,x", 1.234},
        {"a,b\n1e+05,x", 1e5},
        {"a,b\nNA,x", NAN},
        {"a;b\n1,5;x", 1.5},
        {"a;b\n1,234;x", 1.234},
        {"a;b\n1.234;x", 1.234},
        {"a;b\n1.234;0,5", 1234},
        {"a;b\n1,234;0.5", 1234},
        {"a;b\n1.234,5;x", 1234.5},
        {"a;b\n1\u00a0234,5;x", 1234.5},
        {"a;b\n2,5E+13;x", 2.5e13},
        {"a,b\n\"1,234.5\",x", 1234.5},
        {"a,b\n\"1,234,567\",x", 1234567},
        {"a,b\n\"1,234\",0.5", 1234},
        {"a,b\n\"1,234\",x", INFINITY},
        {"a;b\n1,234;0,5\n7;0.5", INFINITY},
        {"a,b\n\"1,23,4\",x", INFINITY},
        {"a,b\n1 2,x", INFINITY},
        {"a,b\n0x10,x", INFINITY},
        {"a,b\n1e999,x", INFINITY},
        {"a,b\n3 s,x", INFINITY},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        struct csv_table table;
        struct error err;
        double number;
        assert_int_equal(load(&table, CASES[i].text, &err), 0);
        if (csv_number(&table, 0, 0, &number, &err) < 0) number = INFINITY;
        if (isnan(CASES[i].first) ? !isnan(number) : number != CASES[i].first)
            fail_msg("%s gave %g", CASES[i].text, number);
        csv_clear(&table);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_is_written_is_read_back),
        cmocka_unit_test(any_text_is_read_or_refused_by_line),
        cmocka_unit_test(numbers_are_read_as_their_file_means_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
