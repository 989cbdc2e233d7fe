/* Branches: quicksort on many shuffled lists that fit in the first cache, where each comparison
 * is as likely to go one way as the other. A sorted list reads 0, 1, 2, ... */
#include <stdbool.h>

#include "workloads/harness.h"

enum { KEYS = 4096 };

static void shuffle(int *keys, int64_t list) {
    keys[0] = 0;
    for (int i = 1; i < KEYS; i++) {
        uint64_t draw = scramble((uint64_t)(list * KEYS + i)) >> 32;
        uint64_t place = draw * (uint64_t)(i + 1) >> 32;
        keys[i] = i;
        keys[i] = keys[place];
        keys[place] = i;
    }
}

static void quicksort(int *keys, int count) {
    while (count > 1) {
        int pivot = keys[count / 2], low = 0, high = count - 1;
        while (low <= high) {
            while (keys[low] < pivot) low++;
            while (keys[high] > pivot) high--;
            if (low > high) break;
            int moved = keys[low];
            keys[low++] = keys[high];
            keys[high--] = moved;
        }
        quicksort(keys, high + 1);
        keys += low;
        count -= low;
    }
}

static bool sort_one(int64_t list) {
    int keys[KEYS];
    shuffle(keys, list);
    quicksort(keys, KEYS);
    for (int i = 0; i < KEYS; i++)
        if (keys[i] != i) return false;
    return true;
}

static struct outcome run(const struct job *job) {
    struct range mine = share_of(job->size, job->rank, job->ranks);
    int64_t right = 0;
    double start = time_together();
#pragma omp parallel for schedule(static) reduction(+ : right)
    for (int64_t i = 0; i < mine.count; i++) right += sort_one(mine.first + i);
    double seconds = time_together() - start;
    return (struct outcome){seconds, KEYS * (double)job->size / 1e6, job->size, right};
}

const struct workload WORKLOAD = {
    .name = "quicksort",
    .size_means = "the number of lists of 4096 keys",
    .min_size = 1,
    .max_size = INT64_C(1) << 48,
    .rate_unit = "Mkey/s",
    .run = run,
};
