/* Packing events on made-up processors, against a search of every possible packing. */
#include "gen/rotation_pack.h"

#include <stdlib.h>

#include "tests/unit/unit.h"

enum { EVENTS = 11, ALL = (1 << EVENTS) - 1, PROCESSORS = 400 };
static const char NAMES[EVENTS][2] = {"a", "b", "c", "d", "e", "f", "g", "h", "i", "j", "k"};

struct processor {
    int counters;
    int width[EVENTS];   /* how many counters each event takes */
    int allowed[EVENTS]; /* which ones it may use, as bits */
};

/* Whether SET fits beside the counters in TAKEN, once its first event has GIVEN of its own. */
static bool fits(const struct processor *cpu, int set, int taken, int given) {
    if (!set) return true;
    int event = __builtin_ctz((unsigned)set);
    if (given == cpu->width[event]) return fits(cpu, set & (set - 1), taken, 0);
    for (int counter = 1; counter < 1 << cpu->counters; counter <<= 1)
        if ((cpu->allowed[event] & ~taken & counter) && fits(cpu, set, taken | counter, given + 1))
            return true;
    return false;
}

static int as_bits(const struct words *events) {
    int set = 0;
    for (size_t i = 0; i < events->count; i++) set |= 1 << (events->at[i][0] - 'a');
    return set;
}

static bool look_up(const struct words *events, void *accepted) {
    return ((bool *)accepted)[as_bits(events)];
}

static int fewest_sets(const bool *accepted) {
    int fewest[ALL + 1] = {0};
    for (int set = 1; set <= ALL; set++) {
        fewest[set] = EVENTS;
        for (int part = set; part; part = (part - 1) & set)
            if (accepted[part] && fewest[set ^ part] < fewest[set])
                fewest[set] = fewest[set ^ part] + 1;
    }
    return fewest[ALL];
}

static void check(const struct processor *cpu) {
    bool accepted[ALL + 1] = {true};
    for (int set = 1; set <= ALL; set++)
        accepted[set] = accepted[set & (set - 1)] && fits(cpu, set, 0, 0);
    struct arena arena = {0};
    struct words events = {0};
    for (int i = 0; i < EVENTS; i++) words_add(&arena, &events, NAMES[i]);

    struct event_sets sets =
        rotation_pack(&arena, &events, &(struct event_trial){look_up, accepted});
    int covered = 0;
    for (size_t i = 0; i < sets.count; i++) {
        int set = as_bits(&sets.at[i]);
        assert_true(accepted[set]);
        assert_int_equal(covered & set & ~1, 0);
        assert_true((set & 1) || !accepted[set | 1]);
        covered |= set;
    }
    assert_int_equal(covered, ALL);
    assert_int_equal(sets.count, fewest_sets(accepted));
    arena_clear(&arena);
}

static void check_many(long percent_wide, long percent_restricted) {
    unsigned short seed[3] = {2, 7, 1};
    for (int trial = 0; trial < PROCESSORS; trial++) {
        struct processor cpu = {.counters = 2 + trial % 4};
        int every = (1 << cpu.counters) - 1;
        for (int i = 0; i < EVENTS; i++) {
            cpu.width[i] = 1 + (nrand48(seed) % 100 < percent_wide);
            bool restricted = nrand48(seed) % 100 < percent_restricted;
            cpu.allowed[i] = restricted ? 1 + (int)(nrand48(seed) % every) : every;
        }
        check(&cpu);
    }
}

TEST(fewest_where_some_events_take_two_counters) {
    check_many(35, 0);
}

TEST(fewest_where_some_events_need_certain_counters) {
    check_many(0, 60);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fewest_where_some_events_take_two_counters),
        cmocka_unit_test(fewest_where_some_events_need_certain_counters),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
