#include "models/derived.h"

#include <stdlib.h>

#include "core/text.h"
#include "models/formula.h"

enum { MOST_WAYS = 6 };

/* For each row, the first way that gives a number is used. */
struct definition {
    const char *name, *title;
    enum metric_use use;
    struct {
        const char *formula, *remark;
    } ways[MOST_WAYS];
};

#define PER_THOUSAND(counter) "1000 * " counter " / PAPI_TOT_INS"
#define ZEN_STALLS(cause) "DISPATCH_RESOURCE_STALL_CYCLES_1:" cause " / PAPI_TOT_CYC"
#define ZEN_PREFETCHES "REQUESTS_TO_L2_GROUP1:L2_HW_PF"

/* clang-format off */
static const struct definition DEFINITIONS[] = {
    {"flops", "Floating-point operations", METRIC_TERM,
     {{"PAPI_FP_OPS", ""},
      {"PAPI_DP_OPS + PAPI_SP_OPS", ""},
      {"PAPI_DP_OPS", "Double precision only."},
      {"FP_SCALAR_DP + 2 * FP_128B_DP + 4 * FP_256B_DP + 8 * FP_512B_DP", "Double precision only."},
      {"PAPI_SP_OPS", "Single precision only."}}},
    {"prefetched_lines", "Cache lines prefetched from memory", METRIC_TERM,
     {{ZEN_PREFETCHES " - L2_PREFETCH_HIT_L2 - L2_PREFETCH_HIT_L3", ""}}},
    {"l2_misses", "L2 misses", METRIC_TERM,
     {{"PAPI_L2_DCM", "Data misses only."},
      {"CORE_TO_L2_CACHEABLE_REQUEST_ACCESS_STATUS:LS_RD_BLK_C", "Data misses only."},
      {"PAPI_L2_TCM", ""}}},
    {"memory_bytes", "Memory traffic (bytes)", METRIC_TERM,
     {{"64 * (DRAM_CAS_RD + DRAM_CAS_WR)", "Counted at the memory controllers."},
      {"LOCAL_MEM_BYTES + REMOTE_MEM_BYTES", ""},
      {"64 * prefetched_lines * (1 + l2_misses / (" ZEN_PREFETCHES " - L2_PREFETCH_HIT_L2)"
       " + REQUESTS_TO_L2_GROUP1:RD_BLK_X / " ZEN_PREFETCHES ")",
       "An estimate, the same as CrayPat's: loads and stores are taken to miss the caches as often "
       "as prefetches do."},
      {"64 * PAPI_L3_TCM", "An underestimate: it has no write-backs, and may lack prefetches."}}},

    {"ipc", "Instructions per cycle", METRIC_NUMBER, {{"PAPI_TOT_INS / PAPI_TOT_CYC", ""}}},
    {"gflop_s", "Flop rate (GFLOP/s)", METRIC_NUMBER, {{"flops / runtime_s / 1e9", ""}}},
    {"memory_gb_s", "Memory traffic (GB/s)", METRIC_NUMBER,
     {{"memory_bytes / runtime_s / 1e9", ""}}},
    {"bandwidth_share", "Share of peak bandwidth", METRIC_SHARE,
     {{"memory_gb_s / (nodes * mem_bw_gbs)", ""}}},
    {"flops_per_byte", "Flops per byte", METRIC_NUMBER, {{"flops / memory_bytes", ""}}},
    {"flops_per_instruction", "Flops per FP instruction", METRIC_NUMBER,
     {{"PAPI_FP_OPS / PAPI_FP_INS", "Above 2, vector instructions are at work."}}},
    {"vector_share", "Flops in vectors", METRIC_SHARE, {{"1 - FP_SCALAR_DP / flops", ""}}},
    {"cpu_share", "CPU time over core time", METRIC_SHARE, {{"cpu_s / (cores * runtime_s)", ""}}},

    {"branch_miss_share", "Branches mispredicted", METRIC_SHARE,
     {{"PAPI_BR_MSP / PAPI_BR_INS", ""},
      {"PAPI_BR_MSP / PAPI_BR_CN", "Of conditional branches."}}},
    {"l1_miss_share", "L1 miss rate", METRIC_SHARE,
     {{"PAPI_L1_DCM / PAPI_L1_DCA", ""},
      {"PAPI_L1_DCM / PAPI_LST_INS", ""},
      {"PAPI_L1_DCM / (PAPI_LD_INS + PAPI_SR_INS)", ""},
      {"PAPI_L2_DCR / LS_DISPATCH:LD_ST_DISPATCH:STORE_DISPATCH:LD_DISPATCH",
       "Reads that reach L2, over all loads and stores."}}},
    {"l2_miss_share", "L2 miss rate", METRIC_SHARE,
     {{"PAPI_L2_DCM / PAPI_L2_DCA", ""},
      {"PAPI_L2_TCM / PAPI_L2_TCA", ""},
      {"PAPI_L2_DCM / (PAPI_L2_DCR + REQUESTS_TO_L2_GROUP1:RD_BLK_X)", "Without prefetches."}}},
    {"l3_miss_share", "L3 miss rate", METRIC_SHARE,
     {{"PAPI_L3_TCM / PAPI_L3_TCA", ""}, {"PAPI_L3_TCM / PAPI_L2_TCM", ""}}},
    {"l1_mpki", "L1 misses per 1000 instructions", METRIC_NUMBER,
     {{PER_THOUSAND("PAPI_L1_DCM"), ""}}},
    {"l2_mpki", "L2 misses per 1000 instructions", METRIC_NUMBER,
     {{PER_THOUSAND("l2_misses"), ""}}},
    {"l3_mpki", "L3 misses per 1000 instructions", METRIC_NUMBER,
     {{PER_THOUSAND("PAPI_L3_TCM"), ""},
      {PER_THOUSAND("DATA_CACHE_REFILLS_FROM_SYSTEM:LS_MABRESP_LCL_DRAM:LS_MABRESP_RMT_DRAM"),
       "Without prefetches."}}},
    {"tlb_mpki", "TLB misses per 1000 instructions", METRIC_NUMBER,
     {{PER_THOUSAND("PAPI_TLB_DM"), ""}}},
    {"stall_share", "Cycles stalled", METRIC_SHARE,
     {{"STALL_CYCLES / PAPI_TOT_CYC", ""}, {"PAPI_RES_STL / PAPI_TOT_CYC", ""}}},
    {"load_stall_share", "Cycles stalled on loads", METRIC_SHARE,
     {{ZEN_STALLS("LOAD_QUEUE_RSRC_STALL"), ""}}},
    {"store_stall_share", "Cycles stalled on stores", METRIC_SHARE,
     {{ZEN_STALLS("STORE_QUEUE_RSRC_STALL"), ""}}},
    {"fp_stall_share", "Cycles stalled on FP units", METRIC_SHARE,
     {{ZEN_STALLS("FP_SCHEDULER_FILE_RSRC_STALL"), ""}}},
};
/* clang-format on */

/* Formulas can name these, the metrics before them, and the counters. */
static const char *const FACTS[] = {"runtime_s", "cpu_s", "cores", "nodes", "mem_bw_gbs"};
enum {
    METRIC_COUNT = COUNT_OF(DEFINITIONS),
    FIRST_METRIC = COUNT_OF(FACTS),
    FIRST_COUNTER = FIRST_METRIC + METRIC_COUNT,
};

struct calculator {
    struct formula formulas[METRIC_COUNT][MOST_WAYS]; /* empty if a counter is absent */
    bool used[METRIC_COUNT][MOST_WAYS];
    double *columns[METRIC_COUNT]; /* NULL until a row has the metric */
    double *values;
};

static size_t place_of(const void *dataset, const char *name) {
    for (size_t i = 0; i < FIRST_METRIC; i++)
        if (text_equal(name, FACTS[i])) return i;
    for (size_t m = 0; m < METRIC_COUNT; m++)
        if (text_equal(name, DEFINITIONS[m].name)) return FIRST_METRIC + m;
    size_t counter = dataset_find_counter(dataset, name);
    return counter == DATASET_NONE ? SIZE_MAX : FIRST_COUNTER + counter;
}

static void prepare(struct arena *arena, struct calculator *calculator,
                    const struct dataset *dataset) {
    calculator->values = arena_new(arena, FIRST_COUNTER + dataset->counters.count, sizeof(double));
    for (size_t m = 0; m < METRIC_COUNT; m++)
        for (size_t w = 0; w < MOST_WAYS && DEFINITIONS[m].ways[w].formula; w++) {
            struct formula *formula = &calculator->formulas[m][w];
            if (!formula_compile(arena, formula, DEFINITIONS[m].ways[w].formula, place_of, dataset))
                formula->count = 0;
        }
}

static double calculate(struct calculator *calculator, size_t metric) {
    for (size_t w = 0; w < MOST_WAYS; w++) {
        const struct formula *formula = &calculator->formulas[metric][w];
        double value = formula->count ? formula_evaluate(formula, calculator->values) : NAN;
        if (!isfinite(value) || value < 0) continue;
        calculator->used[metric][w] = true;
        return value;
    }
    return NAN;
}

static void add_row(struct arena *arena, struct calculator *calculator,
                    const struct dataset *dataset, size_t place) {
    const struct dataset_row *row = &dataset->rows.at[place];
    const double facts[FIRST_METRIC] = {row->runtime_s, row->cpu_s, row->cores, row->nodes,
                                        dataset->machines.at[row->machine_id].mem_bw_gbs};
    for (size_t i = 0; i < FIRST_METRIC; i++) calculator->values[i] = facts[i];
    bool impossible = dataset_row_has_flag(row, "impossible-counts");
    for (size_t i = 0; i < dataset->counters.count; i++)
        calculator->values[FIRST_COUNTER + i] = impossible ? NAN : row->counters[i];

    for (size_t m = 0; m < METRIC_COUNT; m++) {
        double value = calculator->values[FIRST_METRIC + m] = calculate(calculator, m);
        if (isnan(value)) continue;
        if (!calculator->columns[m]) {
            calculator->columns[m] = arena_new(arena, dataset->rows.count, sizeof(double));
            for (size_t i = 0; i < dataset->rows.count; i++) calculator->columns[m][i] = NAN;
        }
        calculator->columns[m][place] = value;
    }
}

struct derived derive_metrics(struct arena *arena, const struct dataset *dataset) {
    struct calculator calculator = {0};
    prepare(arena, &calculator, dataset);
    for (size_t i = 0; i < dataset->rows.count; i++) add_row(arena, &calculator, dataset, i);

    struct derived derived = {0};
    for (size_t m = 0; m < METRIC_COUNT; m++) {
        if (!calculator.columns[m]) continue;
        const struct definition *definition = &DEFINITIONS[m];
        struct derived_metric *metric = ARENA_APPEND(arena, &derived);
        *metric = (struct derived_metric){definition->name, definition->title, definition->use,
                                          .values = calculator.columns[m]};
        for (size_t w = 0; w < MOST_WAYS; w++) {
            if (!calculator.used[m][w]) continue;
            words_add(arena, &metric->formulas, definition->ways[w].formula);
            words_add(arena, &metric->remarks, definition->ways[w].remark);
        }
    }
    return derived;
}
