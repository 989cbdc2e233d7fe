/* Names for the addresses in programs and libraries. Files and lines need elfutils. */
#pragma once

#include <stdint.h>

struct symbols *symbols_new(void);
void symbols_free(struct symbols *symbols); /* accepts NULL */

struct source_place {
    const char *function; /* the object and the address, if it has no name */
    const char *file;     /* NULL if unknown */
    int line;
};

/* What lies at ADDRESS of the ELF file at PATH. It lasts until symbols_free(). */
struct source_place symbols_find(struct symbols *symbols, const char *path, uint64_t address);
