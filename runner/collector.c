#include "runner/collector.h"

#include <arpa/inet.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/random.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "core/clock.h"
#include "core/hash.h"

enum { MAX_CALLERS = COLLECTOR_SOCKETS - 1, PATIENCE_S = 20 };

struct caller {
    int socket;
    size_t received;
    double since;
    struct rank_report report;
};

struct collector {
    int listener, port, ranks;
    bool other_nodes;
    uint64_t token; /* tells this launch's ranks from anything else that connects */
    bool *reported;
    size_t caller_count;
    struct caller callers[MAX_CALLERS];
};

struct collector *collector_open(int ranks, bool other_nodes, struct error *err) {
    struct collector *collector = memory_new(1, sizeof *collector);
    collector->ranks = ranks;
    collector->other_nodes = other_nodes;
    collector->reported = memory_new((size_t)ranks, sizeof *collector->reported);
    collector->listener = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    struct sockaddr_in address = {.sin_family = AF_INET,
                                  .sin_addr.s_addr =
                                      htonl(other_nodes ? INADDR_ANY : INADDR_LOOPBACK)};
    if (collector->listener < 0 || getrandom(&collector->token, sizeof collector->token, 0) < 0 ||
        bind(collector->listener, (struct sockaddr *)&address, sizeof address) < 0 ||
        listen(collector->listener, ranks + MAX_CALLERS) < 0 ||
        getsockname(collector->listener, (struct sockaddr *)&address,
                    &(socklen_t){sizeof address}) < 0) {
        error_set_errno(err, EXIT_WORK_FAILED, "cannot open a port for the ranks to report to");
        collector_close(collector);
        return NULL;
    }
    collector->port = ntohs(address.sin_port);
    return collector;
}

void collector_add_flags(const struct collector *collector, struct arena *arena,
                         struct words *line) {
    words_add_all(arena, line,
                  &WORDS("-P", arena_format(arena, "%d", collector->port), "-K",
                         hash_name(arena, collector->token)));
    struct utsname here;
    if (collector->other_nodes && uname(&here) == 0)
        words_add_all(arena, line,
                      &WORDS("-H", arena_text(arena, here.nodename), "-c",
                             arena_format(arena, "%ld", sysconf(_SC_NPROCESSORS_CONF))));
}

void collector_watch(const struct collector *collector, struct pollfd sockets[COLLECTOR_SOCKETS]) {
    for (size_t i = 0; i < MAX_CALLERS; i++)
        sockets[i] = (struct pollfd){
            i < collector->caller_count ? collector->callers[i].socket : -1, .events = POLLIN};
    sockets[MAX_CALLERS] = (struct pollfd){
        collector->caller_count < MAX_CALLERS ? collector->listener : -1, .events = POLLIN};
}

static void take_report(struct collector *collector, struct caller *caller,
                        struct reports *reports) {
    struct rank_report *report = &caller->report;
    if (report->token != collector->token) return;
    send(caller->socket, "", 1, MSG_NOSIGNAL);
    if (report->rank < 0 || report->rank >= collector->ranks || collector->reported[report->rank])
        return;
    collector->reported[report->rank] = true;
    *APPEND(reports) = *report;
}

/* False when there is no more to come from CALLER. */
static bool hear(struct collector *collector, struct caller *caller, struct reports *reports) {
    ssize_t length = recv(caller->socket, (char *)&caller->report + caller->received,
                          sizeof caller->report - caller->received, 0);
    if (length <= 0) return length < 0 && errno == EAGAIN;
    caller->received += (size_t)length;
    if (caller->received < sizeof caller->report) return true;
    take_report(collector, caller, reports);
    return false;
}

void collector_serve(struct collector *collector, const struct pollfd sockets[COLLECTOR_SOCKETS],
                     struct reports *reports) {
    double now = clock_seconds();
    for (size_t i = collector->caller_count; i-- > 0;) {
        struct caller *caller = &collector->callers[i];
        if (sockets[i].revents ? hear(collector, caller, reports)
                               : now < caller->since + PATIENCE_S)
            continue;
        close(caller->socket);
        if (i < --collector->caller_count) *caller = collector->callers[collector->caller_count];
    }
    while (sockets[MAX_CALLERS].revents && collector->caller_count < MAX_CALLERS) {
        int socket = accept4(collector->listener, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
        if (socket < 0) return;
        collector->callers[collector->caller_count++] = (struct caller){socket, .since = now};
    }
}

void collector_close(struct collector *collector) {
    if (!collector) return;
    for (size_t i = 0; i < collector->caller_count; i++) close(collector->callers[i].socket);
    if (collector->listener >= 0) close(collector->listener);
    free(collector->reported);
    free(collector);
}
