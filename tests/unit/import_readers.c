/* Seeded properties of the readers of other tools' reports. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/text.h"
#include "merge/measurement.h"
#include "tests/unit/unit.h"

static unsigned short seed[3] = {3, 1, 4};

static size_t random_below(size_t limit) {
    return (size_t)nrand48(seed) % limit;
}

/* Of any length up to 15 digits. */
static long long random_count(void) {
    return (long long)pow(10, 15 * erand48(seed)) - 1;
}

static const char *grouped(struct arena *arena, long long count, const char *separator) {
    if (count < 1000) return arena_format(arena, "%lld", count);
    return arena_format(arena, "%s%s%03lld", grouped(arena, count / 1000, separator), separator,
                        count % 1000);
}

static const struct measurement *read_one(struct arena *arena, measurement_reader *read,
                                          char *text) {
    struct measurements runs = {0};
    struct error err = {0};
    if (read(arena, &runs, text, "file", &err) < 0) fail_msg("%s", err.message);
    assert_int_equal(runs.count, 1);
    return runs.at;
}

TEST(perf_counts_read_the_same_in_every_locale) {
    static const char *const LOCALES[][2] = {{",", "."},      {".", ","},     {" ", ","},
                                             {"", "."},       {"", ","},      {"\u202f", ","},
                                             {"\u00a0", ","}, {"\u2019", "."}};
    for (size_t trial = 0; trial < 2000; trial++) {
        struct arena arena = {0};
        const char *group = LOCALES[trial % COUNT_OF(LOCALES)][0];
        const char *mark = LOCALES[trial % COUNT_OF(LOCALES)][1];
        long long cycles = random_count(), ms = random_count() % 10000000;
        char *text = arena_format(&arena,
                                  " Performance counter stats for 'a':\n\n"
                                  "  %s%s25 msec task-clock  #  1%s000 CPUs utilized\n"
                                  "  %s      cycles  #  2%s155 GHz   (51%s32%%)\n\n"
                                  "  2%s909 +- 0%s012 seconds time elapsed  ( +-  0%s41%% )\n",
                                  grouped(&arena, ms, group), mark, mark,
                                  grouped(&arena, cycles, group), mark, mark, mark, mark, mark);
        const struct measurement *run = read_one(&arena, perf_stat_read, text);
        assert_int_equal(run->counts.count, 2);
        assert_int_equal((long long)run->counts.at[0].value, ms * 1000000 + 250000);
        assert_int_equal((long long)run->counts.at[1].value, cycles);
        assert_true(run->counts.at[1].percent_running == 51.32);
        assert_true(run->runtime_s == 2.909);
        arena_clear(&arena);
    }
}

TEST(a_pat_report_count_is_found_in_every_layout_of_its_row) {
    static const char *const NAMES[] = {"AN_EVENT:MASK", "AN_EVENT:\n    MASK"};
    static const char *const RATES[] = {"", "0.016G/sec", "1,612.735 /sec", "16,687.496M/sec"};
    static const char *const ENDS[] = {"", " ", " req", ".000 ops  71.2%peak(DP)"};
    for (int trial = 0; trial < 1000; trial++) {
        struct arena arena = {0};
        long long count = random_count();
        char *text = arena_format(&arena,
                                  "CrayPat/X:  Version 1\nNumber of PEs (MPI ranks):  1,024\n"
                                  "======\n  Total\n------\n  %s  %s  %s%s\n======\n",
                                  NAMES[random_below(2)], RATES[random_below(4)],
                                  grouped(&arena, count, ","), ENDS[random_below(4)]);
        const struct measurement *run = read_one(&arena, pat_report_read, text);
        assert_int_equal(run->ranks, 1024);
        assert_int_equal(run->counts.count, 1);
        assert_string_equal(run->counts.at[0].event, "AN_EVENT:MASK");
        assert_int_equal((long long)run->counts.at[0].value, count);
        arena_clear(&arena);
    }
}

static void read_damaged(measurement_reader *read, const char *whole) {
    static const char BYTES[] = "0123456789,.;:/%()<>{}\"#|=- \t\r\n\xa0\xe2";
    for (int trial = 0; trial < 3000; trial++) {
        struct arena arena = {0};
        struct measurements runs = {0};
        struct error err = {0};
        char *text = text_copy(whole);
        for (size_t edits = random_below(6); edits > 0; edits--)
            text[random_below(strlen(whole))] = BYTES[random_below(sizeof BYTES)];
        if (read(&arena, &runs, text, "file", &err) < 0) {
            assert_int_equal(err.status, EXIT_BAD_INPUT);
            assert_true(text_starts(err.message, "file:"));
        } else {
            assert_true(runs.count > 0);
        }
        for (size_t i = 0; i < runs.count; i++)
            for (size_t j = 0; j < runs.at[i].counts.count; j++)
                assert_true(runs.at[i].counts.at[j].value >= 0);
        arena_clear(&arena);
        free(text);
    }
}

TEST(damaged_text_is_read_or_refused_by_name) {
    read_damaged(perf_stat_read, " Performance counter stats for 'a':\n 1,234 cpu_core/cycles/u # "
                                 "(50.00%)\n <not counted> cs\n 1.5 seconds time elapsed\n");
    read_damaged(perf_stat_read, "1.5,msec,task-clock,4.76%,15,100.00\n7,,cpu/a=1,b=2/,15,50.00\n");
    read_damaged(perf_stat_read, "{\"counter-value\" : \"7.0\", \"event\" : \"cycles\"}\n");
    read_damaged(pat_report_read,
                 "CrayPat/X:\nNumber of PEs (MPI ranks): 2\nNumbers of PEs per Node: 1\n=====\n  "
                 "Total\n  A_B:\n    C  1G/sec  1,234 req\n=====\nTable 2: Wall Clock Time\n 1.5 | "
                 "Total\n  PAT_RT_PERFCTR=A_B,c\nProgram invocation:\n a\nExit Status: 0 for\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(perf_counts_read_the_same_in_every_locale),
        cmocka_unit_test(a_pat_report_count_is_found_in_every_layout_of_its_row),
        cmocka_unit_test(damaged_text_is_read_or_refused_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
