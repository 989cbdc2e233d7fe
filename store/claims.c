#include "store/claims.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>

#include "core/notice.h"
#include "core/text.h"
#include "store/folders.h"

int claims_open(const char *machine, const char *name, struct error *err) {
    char *path = text_format(RESULTS "/%s/.%s.lock", machine, name);
    int claims = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (claims < 0) error_set_errno(err, EXIT_WORK_FAILED, "cannot open %s", path);
    free(path);
    return claims;
}

/* A key is a byte of the empty file, so that no run needs a file of its own. */
static bool lock(int claims, int command, off_t start, off_t length) {
    struct flock bytes = {
        .l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = start, .l_len = length};
    return fcntl(claims, command, &bytes) == 0 || (errno != EAGAIN && errno != EACCES);
}

bool claims_take(int claims, uint64_t key) {
    return lock(claims, F_SETLK, (off_t)(key >> 2), 1);
}

void claims_release(int claims) {
    fcntl(claims, F_SETLK, &(struct flock){.l_type = F_UNLCK, .l_whence = SEEK_SET});
}

void claims_take_all(int claims, const char *whom) {
    if (lock(claims, F_SETLK, 0, 0)) return;
    notice("Waiting for %s to end.", whom);
    lock(claims, F_SETLKW, 0, 0);
}
