#include "tests/unit/unit.h"

#include "core/median.h"
#include "core/memory.h"

TEST(the_medians_interval_has_the_sign_tests_ranks) {
    /* A sample's size, and the lower rank in tables of the binomial distribution; 0 for none. */
    static const size_t RANKS[][2] = {{0, 0}, {5, 0},  {6, 1},  {8, 1},
                                      {9, 2}, {12, 3}, {20, 6}, {100, 40}};
    for (size_t i = 0; i < COUNT_OF(RANKS); i++) {
        size_t count = RANKS[i][0], rank = RANKS[i][1];
        double values[100], low = 0, high = 0;
        for (size_t v = 0; v < count; v++) values[v] = (double)(count - v);
        assert_int_equal(median_interval(values, count, &low, &high), rank > 0);
        assert_int_equal(low, rank);
        assert_int_equal(high, rank ? count + 1 - rank : 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_medians_interval_has_the_sign_tests_ranks)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
