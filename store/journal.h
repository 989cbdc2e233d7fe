/* A file of records that one process alone appends to. */
#pragma once

#include <sys/types.h>

#include "store/record.h"

/* Set `key` and leave the rest zeroed. The file is made when it is first needed. */
struct journal {
    struct campaign_key key;
    char *path;
    int file;
    off_t size;
};

/* Claim disk space for the next record, so that a full disk shows before a run and not after. */
int journal_reserve(struct journal *journal, struct error *err);

/* The record is on the disk when this succeeds. After a failure the file is as it was. */
int journal_append(struct journal *journal, const struct record *record, struct error *err);

/* A file that got no record is removed. */
void journal_close(struct journal *journal);
