/* The times of runs that never happened, from those that did. */
#pragma once

#include "store/dataset.h"

struct prediction {
    const char *variant;  /* whose runs it used */
    double seconds;       /* NAN where there is no basis */
    double low_s, high_s; /* a 90% interval; NAN where there is too little data for one */
    const char *method;   /* NULL where there is no basis */
    bool extrapolated;
    const char *basis; /* the measurements that it used, in words */
    const char *note;  /* why there is no answer or no interval; otherwise what is behind that */
};

/* A prediction for each of COUNT QUERIES, in ARENA. None depends on the other queries. */
struct prediction *predict(struct arena *arena, const struct dataset *dataset,
                           const struct dataset_row *queries, size_t count);
