/* One attempt at one run, from its fresh folder to its record. */
#pragma once

#include "runner/node.h"

struct attempt_orders {
    size_t run;
    int number;
    const char *held_back; /* why it is not to be run after all, or NULL */
    bool has_time;         /* an earlier attempt was good, but lacks counters */
    double latest_start;   /* by clock_seconds(); after it, the run could not finish */
    struct trials *trials;
};

/* What is known of each rotation on this node. Start with it zeroed. */
struct trials {
    struct arena arena;
    struct trial *of_rotation;
};

enum attempt_end {
    ATTEMPT_RECORDED,  /* RECORD is to be stored */
    ATTEMPT_POINTLESS, /* it could add nothing to the earlier one */
    ATTEMPT_PUT_OFF,   /* interrupted, or out of time: the run stays pending */
};

/* Gives an attempt_end, or -1 if the disk has failed and no run should follow. */
int attempt_make(struct arena *arena, struct node *node, const struct attempt_orders *orders,
                 struct record *record, struct error *err);
