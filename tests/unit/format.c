#include "report/format.h"

#include <math.h>

#include "core/memory.h"
#include "tests/unit/unit.h"

TEST(numbers_have_three_figures) {
    static const struct {
        double value;
        const char *text;
    } CASES[] = {
        {0, "0"},
        {0.012345, "0.0123"},
        {1.5, "1.50"},
        {9.996, "10.0"},
        {999.6, "1,000"},
        {1234567, "1,234,567"},
        {-2.345e3, "−2,345"},
        {3e9, "3.00e+09"},
        {2e-6, "2.00e-06"},
        {NAN, "–"},
        {INFINITY, "–"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        assert_string_equal(NUMBER(CASES[i].value), CASES[i].text);
}

TEST(shares_and_times_have_units) {
    assert_string_equal(PERCENT(0.874), "87%");
    assert_string_equal(PERCENT(0.0234), "2.3%");
    assert_string_equal(PERCENT(-0.0001), "0.0%");
    assert_string_equal(DURATION(0.012), "12.0 ms");
    assert_string_equal(DURATION(45.06), "45.1 s");
    assert_string_equal(DURATION(9645), "2.68 h");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_have_three_figures),
        cmocka_unit_test(shares_and_times_have_units),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
