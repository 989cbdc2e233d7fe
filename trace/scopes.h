/* Pairs the events that open and close calls and functions into properly nested visits.
 * Where two cross, the inner one is left with the outer and entered again at once. */
#pragma once

#include "trace/glossary.h"
#include "trace/numbering.h"
#include "trace/trace.h"

struct visit {
    struct trace_pair opening;
    uint32_t scope; /* openings that are alike have one number, counted from 0 */
    bool resumed;   /* this is the rest of a visit that crossed another */
    bool recursive; /* it lies within a visit to the same scope */
    int64_t begin;
    int64_t tally; /* for the listener's use; starts at 0 */
};

struct visits LIST_OF(struct visit);

/* The visit is the last of the thread's STACK during the call. */
typedef void visit_listener(void *context, uint32_t thread, struct visits *stack, int64_t time);

struct scopes {
    visit_listener *entered, *left; /* `entered` may be NULL */
    void *context;
    struct LIST_OF(struct trace_pair) openings; /* by scope */
    struct visits *stacks;                      /* by thread */
    struct trace *trace;
    struct numbering numbering;
    bool too_deep;
};

struct scopes *scopes_new(struct trace *trace, visit_listener *entered, visit_listener *left,
                          void *context);

static inline bool role_is_scope(enum event_role role) {
    return role == ROLE_CALL || role == ROLE_FUNCTION;
}

/* PAIR's role must be a scope's, and each thread's events must come in the order of time. */
void scopes_take(struct scopes *scopes, uint32_t thread, int64_t time, struct trace_pair pair);

/* Leave at TIME whatever the thread is still in, and give how many visits that was. */
size_t scopes_leave_all(struct scopes *scopes, uint32_t thread, int64_t time);

/* What to call the visits that OPENING begins. */
const char *scope_name(struct trace *trace, struct trace_pair opening);

void scopes_free(struct scopes *scopes); /* accepts NULL */
