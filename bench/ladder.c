/* The baseline ladder without the rest of the report, for ladder.py to time. It prints each
 * machine's median error factors. */
#include <stdio.h>

#include "models/ladder.h"

int main(int argc, char **argv) {
    struct error err = {EXIT_BAD_INPUT, "usage: ladder DATASET.csv"};
    struct dataset *dataset = argc == 2 ? dataset_load(argv[1], &err) : NULL;
    if (!dataset) {
        fprintf(stderr, "%s\n", err.message);
        return (int)err.status;
    }
    struct arena arena = {0};
    struct profiles profiles = profiles_of(&arena, dataset);
    for (size_t machine = 0; machine < dataset->machines.count; machine++) {
        struct ladder ladder = ladder_of(&arena, &profiles, machine);
        printf("%s%s", ladder.trial.target, ladder.effort.reduced ? " reduced" : "");
        for (size_t rung = 0; rung < RUNG_COUNT; rung++)
            printf(" %.4f", ladder.trial.accuracy[rung].median);
        putchar('\n');
    }
    arena_clear(&arena);
    dataset_free(dataset);
    return 0;
}
