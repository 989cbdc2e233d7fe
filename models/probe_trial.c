#include "models/probe_trial.h"

#include <math.h>
#include <stdlib.h>

#include "core/median.h"

/* For each choice of probes, a share for each curve. */
struct costs {
    struct numbers wall[PROBE_CHOICES], core_seconds[PROBE_CHOICES];
};

static bool same_curve(const struct dataset_row *a, const struct dataset_row *b) {
    return a->app == b->app && a->size == b->size && a->variant == b->variant;
}

/* Scale BASE by how far off it was at the probes LOW and HIGH, for the three choices from FIRST. */
static void correct(struct trial *probed, const double *base, size_t low, size_t high,
                    enum predictor first) {
    const struct dataset_row **rows = probed->rows;
    double at_low = rows[low]->runtime_s / base[low], at_high = rows[high]->runtime_s / base[high];
    double span = log((double)rows[high]->cores / rows[low]->cores);
    for (size_t i = low + 1; i < high; i++) {
        double along = span > 0 ? log((double)rows[i]->cores / rows[low]->cores) / span : 0.5;
        probed->predicted[first][i] = base[i] * at_low;
        probed->predicted[first + 1][i] = base[i] * at_high;
        probed->predicted[first + 2][i] = base[i] * at_low * pow(at_high / at_low, along);
    }
}

static void add_costs(struct costs *costs, const struct dataset_row **rows, size_t low,
                      size_t high) {
    double wall = 0, core_seconds = 0;
    for (size_t i = low; i <= high; i++) {
        wall += rows[i]->runtime_s;
        core_seconds += rows[i]->runtime_s * rows[i]->cores;
    }
    for (size_t choice = 0; choice < PROBE_CHOICES; choice++) {
        double low_s = BY_LOW_PROBE + choice == BY_HIGH_PROBE ? 0 : rows[low]->runtime_s;
        double high_s = BY_LOW_PROBE + choice == BY_LOW_PROBE ? 0 : rows[high]->runtime_s;
        *APPEND(&costs->wall[choice]) = (low_s + high_s) / wall;
        *APPEND(&costs->core_seconds[choice]) =
            (low_s * rows[low]->cores + high_s * rows[high]->cores) / core_seconds;
    }
}

static void probe_curve(struct crossing *pair, size_t low, size_t high) {
    double *const *unprobed = pair->trial.predicted;
    for (size_t p = 0; p < BY_LOW_PROBE; p++)
        for (size_t i = low + 1; pair->probed.predicted[p] && i < high; i++)
            pair->probed.predicted[p][i] = unprobed[p][i];
    correct(&pair->probed, unprobed[BY_UNCHANGED], low, high, BY_LOW_PROBE);
    correct(&pair->probed, unprobed[BY_LEARNED_RATIO], low, high, BY_LEARNED_LOW_PROBE);
}

/* The medians of the costs from the curve FIRST on. */
static void sum_up(struct crossing *crossing, struct costs *costs, size_t first) {
    size_t count = costs->wall->count - first;
    for (size_t i = 0; i < PROBE_CHOICES; i++)
        crossing->probe_costs[i] =
            count ? (struct probe_cost){median(costs->wall[i].at + first, count),
                                        median(costs->core_seconds[i].at + first, count)}
                  : (struct probe_cost){NAN, NAN};
}

void probe_trials_run(struct study *study) {
    struct costs costs = {0};
    for (size_t i = 0; i < study->pairs.count; i++) {
        struct crossing *pair = &study->pairs.at[i];
        const struct dataset_row **rows = pair->trial.rows;
        size_t first_curve = costs.wall->count;
        for (size_t low = 0, high = 0; low < pair->trial.count; low = ++high) {
            while (high + 1 < pair->trial.count && same_curve(rows[low], rows[high + 1])) high++;
            if (high - low < 2) continue;
            probe_curve(pair, low, high);
            add_costs(&costs, rows, low, high);
        }
        sum_up(pair, &costs, first_curve);
    }
    sum_up(&study->pooled, &costs, 0);
    for (size_t i = 0; i < PROBE_CHOICES; i++) {
        free(costs.wall[i].at);
        free(costs.core_seconds[i].at);
    }
}
