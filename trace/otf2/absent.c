#include "trace/otf2/otf2.h"

static int refuse(const char *path, struct error *err) {
    return error_input(err,
                       "%s: this perfcamp was built without OTF2; install version 3 or later where "
                       "pkg-config finds it, and run make again",
                       path);
}

int otf2_read(struct trace *trace, struct timeline *records, const char *path, struct error *err) {
    (void)trace, (void)records;
    return refuse(path, err);
}

int otf2_write(struct trace *trace, struct trace_reader *reader, const char *path,
               struct error *err) {
    (void)trace, (void)reader;
    return refuse(path, err);
}
