#include "runner/breaker.h"

#include <math.h>
#include <stdlib.h>

#include "core/text.h"

/* The failures of one configuration or one recipe, for as long as they are alike. */
struct streak {
    bool has_succeeded;
    int failures;
    struct attempt last;
};

struct breaker {
    const struct plan *plan;
    struct streak *of_configuration, *of_recipe;
    struct streak *of_tracing; /* by recipe; a traced run's failure holds back no timed one */
};

struct breaker *breaker_new(const struct plan *plan, const struct ledger *ledger,
                            double retry_before) {
    struct breaker *breaker = memory_new(1, sizeof *breaker);
    *breaker = (struct breaker){plan, memory_new(plan->configurations.count, sizeof(struct streak)),
                                memory_new(plan->recipes.count, sizeof(struct streak)),
                                memory_new(plan->recipes.count, sizeof(struct streak))};
    for (size_t run = 0; run < plan->runs.count; run++) {
        const struct attempt *attempt = ledger_attempt(ledger, run);
        if (attempt && (attempt->status == RUN_OK ||
                        attempt->started > fmax(retry_before, plan->retry_before)))
            breaker_note(breaker, run, attempt);
    }
    return breaker;
}

void breaker_free(struct breaker *breaker) {
    if (!breaker) return;
    free(breaker->of_configuration);
    free(breaker->of_recipe);
    free(breaker->of_tracing);
    free(breaker);
}

static void extend(struct streak *streak, const struct attempt *attempt) {
    streak->has_succeeded |= attempt->status == RUN_OK;
    streak->failures = attempts_fail_alike(attempt, &streak->last) ? streak->failures + 1 : 1;
    streak->last = *attempt;
}

void breaker_note(struct breaker *breaker, size_t run, const struct attempt *attempt) {
    if (attempt->status == RUN_SKIPPED || text_equal(attempt->cause, CAUSE_HELD_BACK)) return;
    if (breaker->plan->runs.at[run].traced) {
        extend(&breaker->of_tracing[plan_configuration(breaker->plan, run)->recipe], attempt);
        return;
    }
    extend(&breaker->of_configuration[breaker->plan->runs.at[run].configuration], attempt);
    extend(&breaker->of_recipe[plan_configuration(breaker->plan, run)->recipe], attempt);
}

const char *breaker_objection(struct arena *arena, const struct breaker *breaker, size_t run) {
    const struct plan *plan = breaker->plan;
    const struct streak *own = &breaker->of_configuration[plan->runs.at[run].configuration];
    const struct streak *all = &breaker->of_recipe[plan_configuration(plan, run)->recipe];
    int limit = plan->policy.max_failures;
    const struct streak *tracing = &breaker->of_tracing[plan_configuration(plan, run)->recipe];
    if (limit && plan->runs.at[run].traced && !tracing->has_succeeded && tracing->failures >= limit)
        return arena_format(arena,
                            "not run, as the application's traced runs had failed %d times alike "
                            "and never succeeded (%s)",
                            tracing->failures, tracing->last.detail);
    /* Some configurations of a sound application may fail, so it gets more chances than one does.
     */
    const struct streak *broken = !own->has_succeeded && own->failures >= limit       ? own
                                  : !all->has_succeeded && all->failures >= 2 * limit ? all
                                                                                      : NULL;
    if (!limit || !broken) return NULL;
    return arena_format(arena, "not run, as %s had failed %d times alike and never succeeded (%s)",
                        broken == own ? "this configuration" : "the application", broken->failures,
                        broken->last.detail);
}
