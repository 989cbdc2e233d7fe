/* OTF2 archives, through the OTF2 library. In a build without it, both calls fail and say so. */
#pragma once

#include "trace/reader.h"
#include "trace/timeline.h"

/* Fill an empty TRACE, and add all its records to RECORDS by record_key(). */
int otf2_read(struct trace *trace, struct timeline *records, const char *path, struct error *err);

/* Write what READER gives, in any order, as NAME.otf2 (the PATH), NAME.def and the folder NAME. */
int otf2_write(struct trace *trace, struct trace_reader *reader, const char *path,
               struct error *err);
