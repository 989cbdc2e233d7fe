#include "trace/record/clocks.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>

#include "core/index.h"

enum { MOST_PIECES = 256, SHORTEST_PIECE_NS = 2000000, MOST_SWEEPS = 300, LEAST_LATENCY_NS = 100 };

struct node {
    struct raw_anchor first, last; /* with the processes' origins added */
    int64_t wall_clock_ns;
    double ns_per_tick;
    int64_t begin, end;             /* local times */
    double shifts[MOST_PIECES + 1]; /* at the ends of equal pieces of that span */
};

struct bound {
    struct moment cause, effect;
};

struct clocks {
    struct LIST_OF(struct node) nodes;
    struct index spells;                 /* two nodes and a spell of time */
    struct LIST_OF(struct bound) bounds; /* the tightest of each */
    int pieces;                          /* 0 while the shifts are constants */
    int64_t origin;
};

struct clocks *clocks_new(void) {
    return memory_new(1, sizeof(struct clocks));
}

void clocks_free(struct clocks *clocks) {
    if (!clocks) return;
    free(clocks->nodes.at);
    free(clocks->bounds.at);
    index_clear(&clocks->spells);
    free(clocks);
}

void clocks_add_process(struct clocks *clocks, uint32_t node, const struct raw_header *header) {
    struct raw_anchor first = header->first, last = header->recent[header->latest];
    first.tick += header->origin;
    last.tick += header->origin;
    if (node == clocks->nodes.count)
        *APPEND(&clocks->nodes) =
            (struct node){first, last, header->wall_clock_ns, .begin = INT64_MAX, .end = INT64_MIN};
    struct node *own = &clocks->nodes.at[node];
    if (first.ns < own->first.ns) own->first = first;
    if (last.ns > own->last.ns) own->last = last;
    double ticks = (double)(own->last.tick - own->first.tick);
    own->ns_per_tick = ticks > 0 ? (double)(own->last.ns - own->first.ns) / ticks : 1;
}

int64_t clocks_local(const struct clocks *clocks, uint32_t node, const struct raw_header *header,
                     uint64_t tick) {
    const struct node *own = &clocks->nodes.at[node];
    int64_t ticks = (int64_t)(header->origin + tick - own->first.tick);
    double ns = (double)ticks * own->ns_per_tick;
    /* Only a damaged record is years away. */
    return own->wall_clock_ns + own->first.ns + (fabs(ns) < RAW_LONGEST_NS ? (int64_t)ns : 0);
}

uint64_t clocks_tick(const struct clocks *clocks, uint32_t node, const struct raw_header *header,
                     int64_t local) {
    double since = (double)(local - clocks_local(clocks, node, header, 0));
    return since > 0 ? (uint64_t)(since / clocks->nodes.at[node].ns_per_tick) : 0;
}

void clocks_include(struct clocks *clocks, struct moment moment) {
    struct node *node = &clocks->nodes.at[moment.node];
    if (moment.local < node->begin) node->begin = moment.local;
    if (moment.local > node->end) node->end = moment.local;
}

/* A moment lies WEIGHT of the way through a piece. */
struct position {
    int piece;
    double weight;
};

static struct position position_of(const struct clocks *clocks, struct moment moment, int pieces) {
    const struct node *node = &clocks->nodes.at[moment.node];
    if (!pieces || moment.local <= node->begin) return (struct position){0, 0};
    if (moment.local >= node->end) return (struct position){pieces - 1, 1};
    double along =
        pieces * (double)(moment.local - node->begin) / (double)(node->end - node->begin);
    int piece = along < pieces ? (int)along : pieces - 1;
    return (struct position){piece, along - piece};
}

static double shift_at(const struct node *node, struct position at) {
    const double *ends = &node->shifts[at.piece];
    return ends[0] + at.weight * (ends[1] - ends[0]);
}

static int64_t delay_of(struct bound bound) {
    return bound.effect.local - bound.cause.local;
}

void clocks_order(struct clocks *clocks, struct moment cause, struct moment effect) {
    if (cause.node == effect.node) return;
    int spells = clocks->nodes.count <= 32 ? 1024 : 64;
    uint32_t key[] = {cause.node, effect.node, (uint32_t)position_of(clocks, cause, spells).piece};
    struct bound bound = {cause, effect};
    size_t number = index_add_bytes(&clocks->spells, key, sizeof key);
    if (number == clocks->bounds.count) *APPEND(&clocks->bounds) = bound;
    if (delay_of(bound) < delay_of(clocks->bounds.at[number])) clocks->bounds.at[number] = bound;
}

static double squared_length(struct position at) {
    return at.weight * at.weight + (1 - at.weight) * (1 - at.weight);
}

static void move(struct node *node, struct position at, double step) {
    node->shifts[at.piece] += step * (1 - at.weight);
    node->shifts[at.piece + 1] += step * at.weight;
}

/* Make the least change to the shifts that meets BOUND. False if it was met already. */
static bool meet(struct clocks *clocks, struct bound bound) {
    struct node *from = &clocks->nodes.at[bound.cause.node];
    struct node *to = &clocks->nodes.at[bound.effect.node];
    struct position cause = position_of(clocks, bound.cause, clocks->pieces);
    struct position effect = position_of(clocks, bound.effect, clocks->pieces);
    double delay = (double)delay_of(bound) + shift_at(to, effect) - shift_at(from, cause);
    if (delay >= LEAST_LATENCY_NS / 2.0) return false;
    double step = (LEAST_LATENCY_NS - delay) / (squared_length(cause) + squared_length(effect));
    move(from, cause, -step);
    move(to, effect, step);
    return true;
}

/* Meeting each bound in turn converges to shifts that meet them all, if there are any. */
static bool meet_all(struct clocks *clocks) {
    for (int sweep = 0; sweep < MOST_SWEEPS; sweep++) {
        bool moved = false;
        for (size_t i = 0; i < clocks->bounds.count; i++)
            moved |= meet(clocks, clocks->bounds.at[i]);
        if (!moved) return true;
    }
    return false;
}

/* The same shifts, in twice the pieces. False if those would be too many or too short. */
static bool refine(struct clocks *clocks) {
    int pieces = clocks->pieces ? 2 * clocks->pieces : 1;
    for (size_t i = 0; i < clocks->nodes.count; i++)
        if (clocks->nodes.at[i].end - clocks->nodes.at[i].begin <
            (int64_t)pieces * SHORTEST_PIECE_NS)
            return false;
    if (pieces > MOST_PIECES) return false;
    for (size_t i = 0; i < clocks->nodes.count; i++) {
        double *shifts = clocks->nodes.at[i].shifts;
        for (int end = pieces; end > 0; end--)
            shifts[end] = pieces == 1 ? shifts[0] : (shifts[end / 2] + shifts[(end + 1) / 2]) / 2;
    }
    clocks->pieces = pieces;
    return true;
}

static int64_t shifted(const struct clocks *clocks, struct moment moment) {
    if (!clocks->bounds.count) return moment.local;
    struct position at = position_of(clocks, moment, clocks->pieces);
    return moment.local + llround(shift_at(&clocks->nodes.at[moment.node], at));
}

void clocks_align(struct clocks *clocks) {
    while (!meet_all(clocks) && refine(clocks)) continue;
    clocks->origin = INT64_MAX;
    for (uint32_t i = 0; i < clocks->nodes.count; i++) {
        int64_t begin = shifted(clocks, (struct moment){i, clocks->nodes.at[i].begin});
        if (begin < clocks->origin) clocks->origin = begin;
    }
}

int64_t clocks_time(const struct clocks *clocks, struct moment moment) {
    int64_t time = shifted(clocks, moment) - clocks->origin;
    return time > 0 ? time : 0;
}

int64_t clocks_duration(const struct clocks *clocks) {
    int64_t duration = 0;
    for (uint32_t i = 0; i < clocks->nodes.count; i++) {
        int64_t end = clocks_time(clocks, (struct moment){i, clocks->nodes.at[i].end});
        if (end > duration) duration = end;
    }
    return duration;
}
