/* Records put in the order of keys that the caller chooses, in bounded memory. Equal keys keep
 * their order. What does not fit goes to $TMPDIR. */
#pragma once

#include "trace/trace.h"

struct timeline *timeline_new(void);

/* The key of the order in a .prv. */
uint64_t record_key(const struct trace_record *record);

/* Copies RECORD. A failure is kept for timeline_next() to report. */
void timeline_add(struct timeline *timeline, uint64_t key, const struct trace_record *record);

/* 1 with the next record, 0 after the last, or -1. KEY may be NULL. Nothing can be added after
 * the first call. */
int timeline_next(struct timeline *timeline, uint64_t *key, struct trace_record *record,
                  struct error *err);

void timeline_free(struct timeline *timeline); /* accepts NULL */
