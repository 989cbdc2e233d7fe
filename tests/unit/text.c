#include "tests/unit/unit.h"

#include <stdlib.h>
#include <string.h>

#include "core/pattern.h"
#include "core/process.h"
#include "core/text.h"
#include "store/json.h"

static const char *random_text(struct arena *arena, unsigned *seed) {
    static const char AWKWARD[] = " \t\n'\"\\$`(){}~*=a\xef\x9e\x9f\x80\xc3\xa9\xff";
    size_t length = (size_t)rand_r(seed) % 12;
    char *text = arena_new(arena, length + 1, 1);
    for (size_t i = 0; i < length; i++) text[i] = AWKWARD[(size_t)rand_r(seed) % strlen(AWKWARD)];
    return text;
}

TEST(a_line_splits_as_a_shell_splits_it) {
    static const char *const CASES[][2] = {
        {"a  b\tc", "a|b|c"},
        {"'a b' \"c d\"", "a b|c d"},
        {"a\\ b", "a b"},
        {"'' x", "|x"},
        {"a'b'\"c\"", "abc"},
        {"\"a\\\"b\\n\"", "a\"b\\n"},
        {"$(x) * ~", "$(x)|*|~"},
        {"'\\'", "\\"},
        {"  ", ""},
    };
    struct arena arena = {0};
    struct error err;
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        struct words words = {0};
        assert_int_equal(words_split(&arena, &words, CASES[i][0], &err), 0);
        assert_string_equal(words_join(&arena, &words, "|"), CASES[i][1]);
    }
    assert_int_equal(words_split(&arena, &(struct words){0}, "it's", &err), -1);
    arena_clear(&arena);
}

TEST(bash_reads_quoted_words_back_unchanged) {
    struct arena arena = {0};
    struct words words = {0};
    unsigned seed = 1;
    for (int i = 0; i < 500; i++) words_add(&arena, &words, random_text(&arena, &seed));
    const char *script = arena_format(&arena, "printf '%%s\\0' %s", words_quoted(&arena, &words));
    struct process bash = {.command = WORDS("bash", "-c", script)};
    struct process_output output;
    struct error err;
    assert_int_equal(process_capture(&arena, &bash, 60, &output, &err), 0);
    const char *printed = output.out;
    for (size_t i = 0; i < words.count; i++, printed += strlen(printed) + 1)
        assert_string_equal(printed, words.at[i]);
    arena_clear(&arena);
}

TEST(any_bytes_survive_json) {
    struct arena arena = {0};
    unsigned seed = 2;
    for (int i = 0; i < 20000; i++) {
        const char *text = random_text(&arena, &seed);
        json_t *checked = json_string(json_escaped(&arena, text));
        assert_non_null(checked);
        assert_string_equal(json_unescaped(&arena, json_string_value(checked)), text);
        json_decref(checked);
    }
    assert_string_equal(json_escaped(&arena, "caf\xc3\xa9"), "caf\xc3\xa9");
    arena_clear(&arena);
}

TEST(the_nearest_word_is_suggested) {
    static const char *const CASES[][2] = {
        {"thraeds", "threads"}, {"Cores", "cores"}, {"repeat", "repeats"}, {"banana", NULL}};
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        struct suggestion suggestion = {.typed = CASES[i][0]};
        suggestion_offer(&suggestion, "cores");
        suggestion_offer(&suggestion, "threads");
        suggestion_offer(&suggestion, "repeats");
        assert_true(text_equal(suggestion.best, CASES[i][1]));
    }
}

TEST(every_match_holds_its_patterns_landmark) {
    static const char *const PIECES[] = {"a", "b", "ab",   "\\.",  ".",     "*",   "?",   "+", "|",
                                         "(", ")", "[ab]", "[]a]", "{0,2}", "\\d", "\\w", "^"};
    struct arena arena = {0};
    assert_string_equal(pattern_landmark(&arena, "^([0-9.]+) seconds? \\(wall"), " second");
    unsigned seed = 5;
    for (int i = 0; i < 3000; i++) {
        const char *pattern = "";
        for (int piece = 0; piece < 5; piece++)
            pattern = arena_format(&arena, "%s%s", pattern,
                                   PIECES[(size_t)rand_r(&seed) % COUNT_OF(PIECES)]);
        regex_t regex;
        if (pattern_compile(&regex, pattern, &(struct error){0}) < 0) continue;
        for (int try = 0; try < 20; try++) {
            char text[5] = "";
            for (int c = rand_r(&seed) % 4; c < 4; c++)
                text[strlen(text)] = "ab.1)"[rand_r(&seed) % 5];
            if (regexec(&regex, text, 0, NULL, 0) == 0)
                assert_non_null(strstr(text, pattern_landmark(&arena, pattern)));
        }
        regfree(&regex);
    }
    arena_clear(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_line_splits_as_a_shell_splits_it),
        cmocka_unit_test(bash_reads_quoted_words_back_unchanged),
        cmocka_unit_test(every_match_holds_its_patterns_landmark),
        cmocka_unit_test(any_bytes_survive_json),
        cmocka_unit_test(the_nearest_word_is_suggested),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
