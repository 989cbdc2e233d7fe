#include "core/children.h"

#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/clock.h"

enum { PATIENCE_S = 20 };

void children_list(pid_t process, pid_t thread, struct ints *children) {
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/task/%d/children", process, thread);
    FILE *in = fopen(path, "re");
    if (!in) return;
    for (int child; fscanf(in, "%d", &child) == 1;) *APPEND(children) = child;
    fclose(in);
}

void children_adopt_orphans(void) {
    prctl(PR_SET_CHILD_SUBREAPER, 1);
}

static bool is_among(pid_t child, const struct ints *list) {
    for (size_t i = 0; list && i < list->count; i++)
        if (list->at[i] == child) return true;
    return false;
}

void children_end(const struct ints *spared) {
    struct ints children = {0};
    double deadline = clock_seconds() + PATIENCE_S;
    for (bool found = true; found && clock_seconds() < deadline;) {
        found = false;
        children.count = 0;
        children_list(getpid(), getpid(), &children);
        bool dying = false;
        for (size_t i = 0; i < children.count; i++) {
            if (is_among(children.at[i], spared)) continue;
            found = true;
            kill(children.at[i], SIGKILL);
            dying |= waitpid(children.at[i], NULL, WNOHANG) == 0;
        }
        if (dying) clock_sleep(0.001);
    }
    free(children.at);
}
