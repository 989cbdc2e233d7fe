/* Hardware refuses a set for two reasons: some events take two counters, and some work only on
 * certain counters. Placing the bulkiest events first answers the one, and letting an event push
 * another into a different set answers the other. */
#include "gen/rotation_pack.h"

#include <stdlib.h>
#include <string.h>

enum { UNPLACED = -1, ROOM_SAMPLES = 8 };

struct packing {
    const struct words *events;
    const struct event_trial *trial;
    int *set_of; /* by event */
    int set_count;
    bool *pushed; /* by event: already tried, in the search for the present event's place */
    struct words members;
};

struct candidate {
    size_t event, room;
};

static const struct words *members_of(struct packing *packing, int set) {
    packing->members.count = 0;
    for (size_t i = 0; i < packing->events->count; i++)
        if (packing->set_of[i] == set)
            packing->members.at[packing->members.count++] = packing->events->at[i];
    return &packing->members;
}

static bool accepts(const struct packing *packing, const struct words *events) {
    return packing->trial->accepts(events, packing->trial->context);
}

static bool join(struct packing *packing, size_t event, int set) {
    packing->set_of[event] = set;
    if (accepts(packing, members_of(packing, set))) return true;
    packing->set_of[event] = UNPLACED;
    return false;
}

/* Find EVENT a place in the present sets, or leave them as they were. */
static bool place(struct packing *packing, size_t event) {
    for (int set = 0; set < packing->set_count; set++)
        if (join(packing, event, set)) return true;
    for (size_t other = 0; other < packing->events->count; other++) {
        int set = packing->set_of[other];
        if (set == UNPLACED || packing->pushed[other]) continue;
        packing->set_of[other] = UNPLACED;
        if (join(packing, event, set)) {
            packing->pushed[other] = true;
            if (place(packing, other)) return true;
        }
        packing->set_of[event] = UNPLACED;
        packing->set_of[other] = set;
    }
    return false;
}

/* How many others fit beside EVENT, over several runs of them. A bulky event leaves less room. */
static size_t room_beside(struct packing *packing, size_t event) {
    size_t count = packing->events->count, room = 0;
    struct words *members = &packing->members;
    for (size_t sample = 0; sample < ROOM_SAMPLES; sample++) {
        members->at[0] = packing->events->at[event];
        members->count = 1;
        for (size_t i = 0; i < count; i++) {
            size_t other = (sample * count / ROOM_SAMPLES + i) % count;
            if (other == event) continue;
            members->at[members->count++] = packing->events->at[other];
            if (!accepts(packing, members)) break;
            room++;
        }
    }
    return room;
}

static int least_room_first(const void *left, const void *right) {
    const struct candidate *a = left, *b = right;
    if (a->room != b->room) return a->room < b->room ? -1 : 1;
    return a->event < b->event ? -1 : 1;
}

/* The sets in the order of their first events. */
static struct event_sets collect(struct arena *arena, struct packing *packing) {
    struct event_sets sets = {0};
    bool *collected = arena_new(arena, (size_t)packing->set_count, sizeof *collected);
    for (size_t event = 0; event < packing->events->count; event++) {
        int set = packing->set_of[event];
        if (collected[set]) continue;
        collected[set] = true;
        if (event > 0) join(packing, 0, set);
        words_add_all(arena, ARENA_APPEND(arena, &sets), members_of(packing, set));
    }
    return sets;
}

struct event_sets rotation_pack(struct arena *arena, const struct words *events,
                                const struct event_trial *trial) {
    size_t count = events->count;
    struct packing packing = {
        .events = events,
        .trial = trial,
        .set_of = arena_new(arena, count, sizeof(int)),
        .pushed = arena_new(arena, count, sizeof(bool)),
        .members.at = arena_new(arena, count, sizeof(char *)),
    };
    struct candidate *order = arena_new(arena, count, sizeof *order);
    for (size_t i = 0; i < count; i++) {
        packing.set_of[i] = UNPLACED;
        order[i] = (struct candidate){i, room_beside(&packing, i)};
    }
    qsort(order, count, sizeof *order, least_room_first);
    for (size_t i = 0; i < count; i++) {
        memset(packing.pushed, 0, count * sizeof(bool));
        if (!place(&packing, order[i].event)) packing.set_of[order[i].event] = packing.set_count++;
    }
    return collect(arena, &packing);
}
