#include "models/profiles.h"

#include <float.h>
#include <math.h>

static double count_of(const struct dataset_row *row, size_t counter) {
    if (counter == DATASET_NONE || dataset_row_has_flag(row, "impossible-counts")) return NAN;
    return row->counters[counter];
}

static double analytic_time(const struct profiles *profiles, const struct dataset_row *row,
                            enum basis basis) {
    double cycles_per_second = row->cores * profile_clock_ghz(profiles, row) * 1e9;
    double seconds = basis == BASIS_CYCLES ? count_of(row, profiles->cycles) / cycles_per_second
                                           : row->cpu_s / row->cores;
    return seconds >= FLT_MIN && seconds <= FLT_MAX ? seconds : NAN;
}

static void fill_features(const struct profiles *profiles, const struct dataset_row *row,
                          float *features) {
    int configuration[CONFIGURATION_COLUMNS] = {row->nodes, row->cores, row->ranks, row->threads};
    for (size_t i = 0; i < CONFIGURATION_COLUMNS; i++) features[i] = (float)configuration[i];
    double divisor = count_of(row, profiles->divisor);
    for (size_t i = 0; i < profiles->dataset->counters.count; i++) {
        double ratio = row->counters[i] / divisor;
        features[CONFIGURATION_COLUMNS + i] =
            i != profiles->divisor && ratio <= FLT_MAX ? (float)ratio : NAN;
    }
}

static struct machine_profile profile_machine(struct arena *arena, struct profiles *profiles,
                                              const struct dataset_machine *machine) {
    const struct dataset_row *rows = profiles->dataset->rows.at;
    size_t first = machine->first_row, end = first + machine->row_count;
    struct machine_profile profile = {0};
    size_t with_cycles = 0, with_cpu_time = 0;
    for (size_t i = first; i < end; i++) {
        profile.has_cycles |=
            profiles->cycles != DATASET_NONE && rows[i].counters[profiles->cycles] > 0;
        profile.has_clock |= profile_clock_ghz(profiles, &rows[i]) > 0;
        with_cycles += analytic_time(profiles, &rows[i], BASIS_CYCLES) > 0;
        with_cpu_time += analytic_time(profiles, &rows[i], BASIS_CPU_TIME) > 0;
        fill_features(profiles, &rows[i], &profiles->features[i * profiles->width]);
    }
    /* Cycles are preferred, unless they would leave out most rows. */
    if (with_cycles) profile.basis = BASIS_CYCLES;
    if (with_cpu_time > 2 * with_cycles) profile.basis = BASIS_CPU_TIME;
    for (size_t i = first; i < end; i++)
        profiles->analytic_s[i] = analytic_time(profiles, &rows[i], profile.basis);

    for (size_t column = 0; column < profiles->width; column++) {
        size_t i = first;
        while (i < end && isnan(profiles->features[i * profiles->width + column])) i++;
        if (i < end) *ARENA_APPEND(arena, &profile.columns) = column;
    }
    return profile;
}

struct profiles profiles_of(struct arena *arena, const struct dataset *dataset) {
    struct profiles profiles = {
        .dataset = dataset,
        .cycles = dataset_find_counter(dataset, "PAPI_TOT_CYC"),
        .divisor = dataset_find_counter(dataset, "PAPI_TOT_INS"),
        .width = CONFIGURATION_COLUMNS + dataset->counters.count,
        .analytic_s = arena_new(arena, dataset->rows.count, sizeof(double)),
        .machines = arena_new(arena, dataset->machines.count, sizeof(struct machine_profile)),
    };
    if (profiles.divisor == DATASET_NONE) profiles.divisor = profiles.cycles;
    profiles.features = arena_new(arena, dataset->rows.count, profiles.width * sizeof(float));
    for (size_t i = 0; i < dataset->machines.count; i++)
        profiles.machines[i] = profile_machine(arena, &profiles, &dataset->machines.at[i]);
    return profiles;
}

size_t profile_place(const struct profiles *profiles, const struct dataset_row *row) {
    return (size_t)(row - profiles->dataset->rows.at);
}

double profile_clock_ghz(const struct profiles *profiles, const struct dataset_row *row) {
    return row->frequency_ghz > 0 ? row->frequency_ghz
                                  : profiles->dataset->machines.at[row->machine_id].clock_ghz;
}

struct example profile_example(const struct profiles *profiles, const struct dataset_row *row,
                               double target, size_t place) {
    const float *features = &profiles->features[profile_place(profiles, row) * profiles->width];
    return (struct example){row, features, target, place};
}

struct examples profile_etas(struct arena *arena, const struct profiles *profiles, size_t machine) {
    const struct dataset_machine *own = &profiles->dataset->machines.at[machine];
    struct examples examples = {0};
    for (size_t i = 0; i < own->row_count; i++) {
        const struct dataset_row *row = &profiles->dataset->rows.at[own->first_row + i];
        double eta = profiles->analytic_s[own->first_row + i] / row->runtime_s;
        if (!isnan(eta)) *ARENA_APPEND(arena, &examples) = profile_example(profiles, row, eta, i);
    }
    return examples;
}
