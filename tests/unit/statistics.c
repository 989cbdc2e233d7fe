#include "tests/unit/unit.h"

#include <math.h>
#include <stdlib.h>

#include "core/median.h"
#include "core/memory.h"
#include "models/accuracy.h"
#include "models/statistics.h"

#define assert_near(a, b, tolerance) assert_true(fabs((a) - (b)) <= (tolerance))

/* From SciPy 1.10.1's wilcoxon(method="approx", correction=False), and NumPy's median of all pairs.
 */
static const struct {
    size_t count;
    double differences[25], w, p, hodges_lehmann;
} SCIPY[] = {
    {1, {0.5}, 0, 0.317310507862914, 0.5},
    {2, {1, -1}, 1.5, 1, 0},
    {5, {0, 0, 2, -1, 3}, 1, 0.285049407402613, 1},
    {6, {1, 1, 1, 1, 1, 1}, 0, 0.0143058784354296, 1},
    {10, {-2, -2, 2, 1, -1, 0, 3, 3, -3, 0.5}, 20.5, 0.811235410927947, 0},
    {12,
     {-0.5, -1.02, 0.05, 0.72, 1.44, 0.41, -0.25, -0.48, 1.05, 1.93, 0.57, -0.93},
     28,
     0.388186405208278,
     0.2325},
    {25,
     {-0.25, 0,    -0.5, 1.5, -0.75, 1.25, 1,    1.25,  -0.75, 0,    0.5, 0.25, 0.75,
      0.75,  0.75, -1,   1.5, 0.5,   1.25, -0.5, -0.25, 1.25,  -0.5, -1,  0},
     74,
     0.0870607767039689,
     0.25},
    {20,
     {4.258,  -0.963, -0.402, -0.859, -0.293, -0.924, 0.042, -0.073, -0.456, -0.877,
      -0.547, -0.887, -0.933, 0.568,  -0.891, 9.387,  3.192, -0.982, 0.723,  -0.89},
     73,
     0.232225592050129,
     -0.40525},
    {15,
     {-1.03, -1.04, -0.14, -0.79, -0.77, -2.62, -0.31, -2.09, -0.33, -0.72, -0.43, -4.26, -1.77,
      -11.38, -1.9},
     0,
     0.000654958343385695,
     -1.295},
};

TEST(paired_tests_match_scipy) {
    for (size_t i = 0; i < COUNT_OF(SCIPY); i++) {
        struct signed_rank test = wilcoxon(SCIPY[i].differences, SCIPY[i].count);
        assert_true(test.w == SCIPY[i].w);
        assert_near(test.p, SCIPY[i].p, 1e-12);
        assert_near(hodges_lehmann(SCIPY[i].differences, SCIPY[i].count), SCIPY[i].hodges_lehmann,
                    1e-12);
    }
}

TEST(no_difference_gives_no_p) {
    assert_true(isnan(wilcoxon((const double[]){0, 0, 0}, 3).p));
}

TEST(hodges_lehmann_is_the_median_of_all_pairs) {
    unsigned seed = 1;
    for (int round = 0; round < 2000; round++) {
        double values[20], means[20 * 21 / 2];
        size_t count = 1 + (size_t)rand_r(&seed) % COUNT_OF(values), pairs = 0;
        for (size_t i = 0; i < count; i++)
            values[i] = ldexp(rand_r(&seed) % 9 - 4, round % 2 ? rand_r(&seed) % 60 - 50 : 0);
        for (size_t i = 0; i < count; i++)
            for (size_t j = i; j < count; j++) means[pairs++] = (values[i] + values[j]) / 2;
        double expected = median(means, pairs);
        assert_near(hodges_lehmann(values, count), expected, 1e-12 * fabs(expected));
    }
}

/* SciPy's percentile bootstrap of 1^1.5 ... 40^1.5, with 200,000 draws. Ours makes 1,000. */
TEST(bootstrap_intervals_match_scipy_however_many_rows_a_group_has) {
    enum { GROUPS = 40, COPIES = 25 };
    double values[GROUPS];
    for (size_t i = 0; i < GROUPS; i++) values[i] = pow((double)i + 1, 1.5);
    struct interval mean = bootstrap_mean(values, GROUPS);
    assert_near(mean.low, 80.97, 2.5);
    assert_near(mean.high, 128.59, 2.5);
    for (size_t copies = 1; copies <= COPIES; copies += COPIES - 1) {
        struct grouped rows[GROUPS * COPIES];
        for (size_t i = 0; i < GROUPS * copies; i++)
            rows[i] = (struct grouped){values[i / copies], i / copies};
        struct interval middle = bootstrap_quantile(rows, GROUPS * copies, GROUPS, 0.5);
        assert_near(middle.low, 55.24, 4);
        assert_near(middle.high, 136.44, 4);
    }
}

TEST(a_summary_passes_over_rows_without_a_prediction) {
    const double factors[] = {1, 2, NAN, 3, 10, NAN};
    const size_t apps[] = {7, 7, 7, 7, 900, 4};
    struct accuracy accuracy = accuracy_of(factors, apps, COUNT_OF(apps), true);
    assert_int_equal(accuracy.n, 4);
    assert_near(accuracy.median, 2.5, 1e-12);
    assert_near(accuracy.p90, 7.9, 1e-12);
    assert_near(accuracy.macro, 6, 1e-12);
    assert_true(isnan(accuracy.median_interval.low));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(paired_tests_match_scipy),
        cmocka_unit_test(no_difference_gives_no_p),
        cmocka_unit_test(hodges_lehmann_is_the_median_of_all_pairs),
        cmocka_unit_test(bootstrap_intervals_match_scipy_however_many_rows_a_group_has),
        cmocka_unit_test(a_summary_passes_over_rows_without_a_prediction),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
