/* The study's predictors in words, and the tables and charts that score them. */
#pragma once

#include "report/page.h"
#include "store/study.h"

struct predictor_words {
    const char *name;     /* in files */
    const char *label;    /* on the page */
    const char *consumes; /* what it does, and with which measurements */
    bool circular;        /* it uses a measurement of the very run that it gives the time of */
};
extern const struct predictor_words PREDICTORS[PREDICTOR_COUNT];

/* "decomposition" for a circular one, else "prediction". */
const char *predictor_kind(enum predictor predictor);

/* Predictors in the order to show them. It lasts until the end of the enclosing block. */
struct lineup {
    const enum predictor *at;
    size_t count;
};
#define LINEUP(...)                                                                                \
    { (const enum predictor[]){__VA_ARGS__}, COUNT_OF(((const enum predictor[]){__VA_ARGS__})) }

enum verdict { VERDICT_UNTRIED, VERDICT_WINS, VERDICT_LOSES, VERDICT_UNCLEAR, VERDICT_TOO_FEW };

/* How PREDICTOR fares against the baseline that TRIAL compares it with. */
enum verdict verdict_on(const struct trial *trial, enum predictor predictor);

/* That as a sentence about SUBJECT and BASELINE, with their medians; "" if it was not tried. */
const char *verdict_sentence(struct page *page, const struct trial *trial, enum predictor predictor,
                             const char *subject, const char *baseline);

/* "1.0034 to 1.0121", or a dash. */
const char *interval_text(struct page *page, struct interval interval, int decimals);

/* These pass over predictors that scored no row. EXTRA, if not NULL, is a further column, with a
 * cell for each of LINEUP. */
struct extra_column {
    const char *title;
    struct words cells;
};
void table_of_accuracy(struct page *page, const char *caption, const struct trial *trial,
                       struct lineup lineup, const struct extra_column *extra);
void table_of_tests(struct page *page, const struct trial *trial, struct lineup lineup);
void chart_of_accuracy(struct page *page, const char *title, const struct trial *trial,
                       struct lineup lineup);

void table_of_methods(struct page *page, struct lineup lineup);

/* If EFFORT was reduced, a note that says so of WHAT. */
void note_on_effort(struct page *page, const char *what, const struct effort *effort);
