/* Locks that keep two processes from doing the same work at once. They end with their process,
 * however that ends. Where a file system has no locks every claim succeeds, and merge still counts
 * each run once. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "core/error.h"

/* The file of claims called NAME in a machine's folder: a descriptor to close(), or -1. */
int claims_open(const char *machine, const char *name, struct error *err);

/* False if another process holds KEY. */
bool claims_take(int claims, uint64_t key);

void claims_release(int claims);

/* Take every key. If that means waiting, it first says that it waits for WHOM. */
void claims_take_all(int claims, const char *whom);
