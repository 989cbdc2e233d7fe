#include "report/predictors.h"

#include <math.h>

#include "report/bars.h"
#include "report/format.h"
#include "report/table.h"

static const struct comparison *comparison_of(const struct trial *trial, enum predictor first) {
    for (size_t i = 0; i < trial->comparisons.count; i++)
        if (trial->comparisons.at[i].first == first) return &trial->comparisons.at[i];
    return NULL;
}

/* The medians, the test over rows and the interval over applications must all agree. */
enum verdict verdict_on(const struct trial *trial, enum predictor predictor) {
    const struct comparison *comparison = comparison_of(trial, predictor);
    if (!comparison) return VERDICT_UNTRIED;
    const struct paired_test *test = &comparison->test;
    if (isnan(test->median_interval.low)) return VERDICT_TOO_FEW;
    double change = comparison->first_median - comparison->second_median;
    if (test->p < 0.05 && change < 0 && test->median_interval.high < 0) return VERDICT_WINS;
    if (test->p < 0.05 && change > 0 && test->median_interval.low > 0) return VERDICT_LOSES;
    return VERDICT_UNCLEAR;
}

const char *verdict_sentence(struct page *page, const struct trial *trial, enum predictor predictor,
                             const char *subject, const char *baseline) {
    enum verdict verdict = verdict_on(trial, predictor);
    if (verdict == VERDICT_UNTRIED) return "";
    const struct comparison *comparison = comparison_of(trial, predictor);
    double own = comparison->first_median, other = comparison->second_median;
    const char *verb = verdict == VERDICT_WINS ? "beats" : "does not beat", *doubt = "";
    if (verdict == VERDICT_LOSES) doubt = ", which is clearly worse";
    if (verdict == VERDICT_UNCLEAR && own < other) {
        verb = "does not clearly beat";
        doubt = ", a gain that other applications might not show";
    } else if (verdict == VERDICT_TOO_FEW && own < other) {
        verb = "is not shown to beat";
        doubt = ", from too few applications to tell";
    }
    return arena_format(page_arena(page), "%s %s %s: median error factor %s against %s%s. ",
                        subject, verb, baseline, FIXED(own, 4), FIXED(other, 4), doubt);
}

const char *interval_text(struct page *page, struct interval interval, int decimals) {
    if (isnan(interval.low)) return arena_text(page_arena(page), NUMBER(NAN));
    return arena_format(page_arena(page), "%s to %s", FIXED(interval.low, decimals),
                        FIXED(interval.high, decimals));
}

/* On one machine, the rungs go by their numbers. */
static const char *label_in(struct page *page, const struct trial *trial,
                            enum predictor predictor) {
    const char *label = PREDICTORS[predictor].label;
    if ((int)predictor >= RUNG_COUNT) return label;
    if (trial->predicted[BY_CHOSEN_ETA])
        return arena_format(page_arena(page), "%d %s", predictor, label);
    return PREDICTORS[predictor].circular ? arena_format(page_arena(page), "target's %s", label)
                                          : label;
}

void table_of_accuracy(struct page *page, const char *caption, const struct trial *trial,
                       struct lineup lineup, const struct extra_column *extra) {
    struct words columns = {0};
    words_add_all(page_arena(page), &columns,
                  &WORDS("Predictor", "Kind", ">n", ">Median", ">95% interval", ">p90",
                         ">95% interval", ">Macro", ">95% interval"));
    if (extra) words_add(page_arena(page), &columns, extra->title);
    struct table table = table_begin(page, caption, &columns);
    for (size_t i = 0; i < lineup.count; i++) {
        const struct accuracy *accuracy = &trial->accuracy[lineup.at[i]];
        if (!accuracy->n) continue;
        table_text(&table, label_in(page, trial, lineup.at[i]));
        table_text(&table, predictor_kind(lineup.at[i]));
        table_text(&table, COUNT(accuracy->n));
        table_text(&table, FIXED(accuracy->median, 4));
        table_text(&table, interval_text(page, accuracy->median_interval, 3));
        table_text(&table, FIXED(accuracy->p90, 4));
        table_text(&table, interval_text(page, accuracy->p90_interval, 3));
        table_text(&table, FIXED(accuracy->macro, 4));
        table_text(&table, interval_text(page, accuracy->macro_interval, 3));
        if (extra) table_text(&table, extra->cells.at[i]);
    }
    table_end(&table, NULL);
}

void table_of_tests(struct page *page, const struct trial *trial, struct lineup lineup) {
    static const char *const VERDICTS[] = {[VERDICT_WINS] = "better",
                                           [VERDICT_LOSES] = "worse",
                                           [VERDICT_UNCLEAR] = "no clear difference",
                                           [VERDICT_TOO_FEW] = "too few applications"};
    struct table table = table_begin(
        page, "Paired tests of the difference in error factor; negative favours the predictor",
        &WORDS("Predictor", "Baseline", ">Better on rows", ">On applications", ">Wilcoxon W", ">p",
               ">Hodges-Lehmann", ">95% interval of the median", "Verdict"));
    for (size_t i = 0; i < lineup.count; i++) {
        const struct comparison *comparison = comparison_of(trial, lineup.at[i]);
        if (!comparison) continue;
        const struct paired_test *test = &comparison->test;
        table_text(&table, label_in(page, trial, comparison->first));
        table_text(&table, label_in(page, trial, comparison->second));
        table_format(&table, "%s of %s", COUNT(test->first_better), COUNT(test->n));
        table_format(&table, "%s of %s", COUNT(test->apps_first_better), COUNT(test->apps));
        table_text(&table, FIXED(test->w, 1));
        if (isnan(test->p))
            table_text(&table, NUMBER(NAN));
        else
            table_format(&table, test->p < 1e-300 ? "< %.4g" : "%.4g", fmax(test->p, 1e-300));
        table_text(&table, FIXED(test->hodges_lehmann, 6));
        table_text(&table, interval_text(page, test->median_interval, 4));
        table_text(&table, VERDICTS[verdict_on(trial, comparison->first)]);
    }
    table_end(&table, NULL);
}

void chart_of_accuracy(struct page *page, const char *title, const struct trial *trial,
                       struct lineup lineup) {
    struct bars bars = {
        .text = {.title = title, .subtitle = "1 is exact. Lines: 95% over applications"},
        .axis = {"Median error factor", SCALE_LOG},
        .legend = WORDS("prediction", "decomposition"),
    };
    for (size_t i = 0; i < lineup.count; i++) {
        const struct accuracy *accuracy = &trial->accuracy[lineup.at[i]];
        if (!accuracy->n) continue;
        struct bar *bar =
            bars_add(page, &bars, label_in(page, trial, lineup.at[i]), accuracy->median);
        bar->low = accuracy->median_interval.low;
        bar->high = accuracy->median_interval.high;
        bar->look = PREDICTORS[lineup.at[i]].circular;
        bar->text = arena_text(page_arena(page), FIXED(accuracy->median, 3));
    }
    bars_draw(page, &bars);
}

void table_of_methods(struct page *page, struct lineup lineup) {
    page_fold_begin(page, "What each predictor consumes");
    struct table table = table_begin(page, NULL, &WORDS("Predictor", "Kind", "Method"));
    for (size_t i = 0; i < lineup.count; i++) {
        table_text(&table, PREDICTORS[lineup.at[i]].label);
        table_text(&table, predictor_kind(lineup.at[i]));
        table_text(&table, PREDICTORS[lineup.at[i]].consumes);
    }
    table_end(&table, NULL);
    page_fold_end(page);
}

void note_on_effort(struct page *page, const char *what, const struct effort *effort) {
    if (!effort->reduced) return;
    page_note(page,
              "Subsampled, to keep the report quick: %s have %s trees, learn from at most %s rows, "
              "and hold whole applications out in at most %s folds.",
              what, COUNT(effort->trees), COUNT(effort->rows), COUNT(effort->folds));
}
