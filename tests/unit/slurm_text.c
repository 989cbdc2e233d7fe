#include "tests/unit/unit.h"

#include <math.h>
#include <stdlib.h>

#include "queue/slurm_text.h"

TEST(job_ids_are_read_or_refused) {
    static const char *const READ[][2] = {
        {"7", ""},   {"7_3", "3"},    {"7_[4-9%2]", "4-9"}, {"7_[1,3,5-9:2]", "1,3,5,7,9"},
        {"7+0", ""}, {"7.batch", ""}, {"7_3.0", "3"},       {"7_[0-2,3%1]", "0-3"}};
    static const char *const REFUSED[] = {
        "",          "x",     "7_",       "7_[4-", "7_[9-4]",
        "7_[1-2:0]", "7_[1,", "7_[1-...", "7 8",   "7_[0-99999999]"};
    struct arena arena = {0};
    struct job_id id;
    for (size_t i = 0; i < COUNT_OF(READ); i++) {
        assert_true(job_id_read(&arena, READ[i][0], &id));
        assert_int_equal(id.job, 7);
        assert_string_equal(array_indexes_text(&arena, &id.tasks), READ[i][1]);
    }
    for (size_t i = 0; i < COUNT_OF(REFUSED); i++)
        assert_false(job_id_read(&arena, REFUSED[i], &id));
    arena_clear(&arena);
}

TEST(any_set_of_indexes_reads_back) {
    unsigned seed = 4;
    for (int round = 0; round < 2000; round++) {
        struct arena arena = {0};
        struct ints indexes = {0};
        for (int index = rand_r(&seed) % 5; index < 60; index += 1 + rand_r(&seed) % 3)
            *ARENA_APPEND(&arena, &indexes) = index;
        struct job_id id;
        assert_true(job_id_read(
            &arena, arena_format(&arena, "1_[%s]", array_indexes_text(&arena, &indexes)), &id));
        assert_int_equal(id.tasks.count, indexes.count);
        assert_memory_equal(id.tasks.at, indexes.at, indexes.count * sizeof(int));
        arena_clear(&arena);
    }
}

TEST(durations_are_read) {
    assert_true(slurm_duration("0:59") == 59);
    assert_true(slurm_duration("1:02:03") == 3723);
    assert_true(slurm_duration("2-00:00:01") == 172801);
    assert_true(isinf(slurm_duration("UNLIMITED")));
    assert_true(isnan(slurm_duration("INVALID")));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(job_ids_are_read_or_refused),
        cmocka_unit_test(any_set_of_indexes_reads_back),
        cmocka_unit_test(durations_are_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
