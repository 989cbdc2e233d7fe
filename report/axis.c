#include "report/axis.h"

#include <math.h>

/* Beyond this, ranges and steps would overflow. */
static const double EXTREME = 1e100;

static bool is_logarithmic(const struct ruler *ruler) {
    return ruler->scale == SCALE_LOG || ruler->scale == SCALE_LOG2;
}

struct ruler ruler_begin(enum scale scale) {
    struct ruler ruler = {.scale = scale, .low = NAN, .high = NAN};
    if (scale == SCALE_FROM_ZERO || scale == SCALE_PERCENT) ruler_include(&ruler, 0);
    if (scale == SCALE_PERCENT) ruler_include(&ruler, 1);
    return ruler;
}

bool ruler_can_show(const struct ruler *ruler, double value) {
    return value < EXTREME && value > (is_logarithmic(ruler) ? 1 / EXTREME : -EXTREME);
}

void ruler_include(struct ruler *ruler, double value) {
    if (!ruler_can_show(ruler, value)) return;
    ruler->low = fmin(ruler->low, value);
    ruler->high = fmax(ruler->high, value);
}

static void add_tick(struct ruler *ruler, double value) {
    bool inside = value >= ruler->low && value <= ruler->high;
    if (inside && ruler->tick_count < MOST_TICKS) ruler->ticks[ruler->tick_count++] = value;
}

/* Multiples of 1, 2 or 5 times a power of ten. */
static void add_even_ticks(struct ruler *ruler, int wanted) {
    double rough = (ruler->high - ruler->low) / wanted, power = pow(10, floor(log10(rough)));
    double lead = rough / power;
    double step = power * (lead > 7 ? 10 : lead > 3 ? 5 : lead > 1.4 ? 2 : 1);
    double first = ceil(ruler->low / step);
    for (int i = 0; i < MOST_TICKS; i++) add_tick(ruler, (first + i) * step);
}

static void add_powers(struct ruler *ruler, double base, int wanted) {
    int first = (int)ceil(log(ruler->low) / log(base)),
        last = (int)floor(log(ruler->high) / log(base));
    int step = (last - first) / (wanted + 2) + 1;
    for (int exponent = first; exponent <= last; exponent += step)
        add_tick(ruler, pow(base, exponent));
}

static void add_decades(struct ruler *ruler, int wanted) {
    if (ruler->high > 500 * ruler->low) {
        add_powers(ruler, 10, wanted);
        return;
    }
    double first = floor(log10(ruler->low));
    for (int decade = 0; decade < 4; decade++)
        for (int lead = 1; lead <= 5; lead = lead * lead + 1)
            add_tick(ruler, lead * pow(10, first + decade));
}

/* Leave a margin, so that no mark lies on the frame. */
static void widen(struct ruler *ruler) {
    if (isnan(ruler->low)) ruler->low = ruler->high = 1;
    if (is_logarithmic(ruler)) {
        double factor = fmax(pow(ruler->high / ruler->low, 0.05), 1.05);
        if (ruler->low != ruler->anchor) ruler->low /= factor;
        ruler->high *= factor;
        return;
    }
    double margin = fmax(0.05 * (ruler->high - ruler->low), 0.005 * fabs(ruler->high));
    if (ruler->low != ruler->anchor) ruler->low -= margin;
    ruler->high += margin > 1 / EXTREME ? margin : 1;
}

void ruler_choose_ticks(struct ruler *ruler, int wanted) {
    widen(ruler);
    if (ruler->scale == SCALE_LOG2) add_powers(ruler, 2, wanted);
    if (ruler->scale == SCALE_LOG) add_decades(ruler, wanted);
    if (ruler->tick_count >= (ruler->scale == SCALE_LOG2 ? 2 : 3)) return;
    ruler->tick_count = 0;
    add_even_ticks(ruler, wanted);
}

double ruler_position(const struct ruler *ruler, double value) {
    double share = is_logarithmic(ruler) ? log(value / ruler->low) / log(ruler->high / ruler->low)
                                         : (value - ruler->low) / (ruler->high - ruler->low);
    return ruler->from + share * (ruler->to - ruler->from);
}

struct formatted ruler_label(const struct ruler *ruler, size_t tick) {
    double value = ruler->ticks[tick] * (ruler->scale == SCALE_PERCENT ? 100 : 1);
    if (fabs(value) >= 1000 && fabs(value) < 1e7 && value == rint(value))
        return format_fixed(value, 0);
    struct formatted label;
    snprintf(label.text, sizeof label.text, "%g", value == 0 ? 0 : value);
    return label;
}
