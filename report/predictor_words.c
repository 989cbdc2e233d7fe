#include "report/predictors.h"

const struct predictor_words PREDICTORS[PREDICTOR_COUNT] = {
    [BY_CONSTANT] = {"constant", "constant",
                     "The median time of the other applications on this machine.", false},
    [BY_CONFIGURATION] = {"configuration", "configuration only",
                          "A forest on nodes, cores, ranks and threads.", false},
    [BY_CYCLES] = {"cycles", "cycles only", "The analytic time, from the run's own cycles.", true},
    [BY_CONSTANT_ETA] = {"constant-eta", "constant eta",
                         "The analytic time over the other applications' median eta.", true},
    [BY_LEARNED_ETA] = {"learned-eta", "learned eta",
                        "The analytic time over eta from a forest on the configuration and the "
                        "run's own counters per instruction.",
                        true},
    [BY_NEAREST_ETA] = {"nearest-eta", "eta at similar cores",
                        "The analytic time over the other applications' median eta at the "
                        "nearest core counts.",
                        true},
    [BY_CHOSEN_ETA] = {"chosen-eta", "chosen by cross-validation",
                       "Constant eta, unless cross-validation among the other applications "
                       "finds that one of its three rivals has a third of its error.",
                       true},

    [BY_SOURCE_CONSTANT_ETA] =
        {"source-constant-eta", "source's constant eta",
         "The target run's analytic time over the source machine's median eta.", true},
    [BY_SOURCE_LEARNED_ETA] =
        {"source-learned-eta", "source's learned eta",
         "The target run's counters, through a forest trained on the source machine.", true},

    [BY_UNCHANGED] = {"unchanged", "unchanged", "The time on the source.", false},
    [BY_CLOCK] = {"clock", "clock ratio",
                  "The time on the source, times source clock / target clock.", false},
    [BY_SOURCE_CYCLES] = {"source-cycles", "source cycles, learned eta",
                          "The source run's cycles at the target's clock, over eta learned from "
                          "counters on the source. Nothing is run on the target.",
                          false},
    [BY_STATIC_RATIOS] =
        {"static-ratios", "static machine ratios",
         "Clock scaling, corrected by a forest on the source run's profile and the "
         "machines' ratios of clock, memory bandwidth and cores per node. It learns from "
         "other applications: on other targets if there are three, else on this one.",
         false},
    [BY_MEDIAN_RATIO] = {"median-ratio", "median ratio",
                         "The time on the source, times the other applications' median ratio "
                         "between the two machines.",
                         false},
    [BY_LEARNED_RATIO] = {"learned-ratio", "learned ratio",
                          "The same with the ratio from a forest on the source run's configuration "
                          "and counters.",
                          false},
    [BY_ORACLE] = {"oracle", "oracle",
                   "The application's own median ratio. It cheats, to show what one factor for "
                   "each application can reach.",
                   true},

    [BY_LOW_PROBE] =
        {"low-probe", "1 probe, low",
         "The time on the source, times the ratio from one target run on the fewest cores.", false},
    [BY_HIGH_PROBE] = {"high-probe", "1 probe, high", "The same from one run on the most cores.",
                       false},
    [BY_TWO_PROBES] = {"two-probes", "2 probes",
                       "Both runs, with the ratio interpolated between them on logarithmic scales.",
                       false},
    [BY_LEARNED_LOW_PROBE] = {"learned-low-probe", "learned + 1 probe, low",
                              "The learned ratio, corrected by the low probe.", false},
    [BY_LEARNED_HIGH_PROBE] = {"learned-high-probe", "learned + 1 probe, high",
                               "The learned ratio, corrected by the high probe.", false},
    [BY_LEARNED_TWO_PROBES] = {"learned-two-probes", "learned + 2 probes",
                               "The learned ratio, corrected by both.", false},
};

const char *predictor_kind(enum predictor predictor) {
    return PREDICTORS[predictor].circular ? "decomposition" : "prediction";
}
