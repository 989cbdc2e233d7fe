#include "runner/rank/send.h"

#include <errno.h>
#include <netdb.h>
#include <sys/socket.h>
#include <unistd.h>

#include "core/clock.h"

enum { TRIES = 4, PATIENCE_S = 15 };

static bool try_to_send(const struct rank_report *report, const struct addrinfo *driver) {
    int connection = socket(driver->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (connection < 0) return false;
    struct timeval patience = {.tv_sec = PATIENCE_S};
    setsockopt(connection, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
    setsockopt(connection, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    char answer;
    bool sent = connect(connection, driver->ai_addr, driver->ai_addrlen) == 0 &&
                send(connection, report, sizeof *report, MSG_NOSIGNAL) == sizeof *report &&
                recv(connection, &answer, 1, 0) == 1;
    int cause = errno;
    close(connection);
    errno = cause;
    return sent;
}

bool report_send(const struct rank_report *report, const char *host, const char *port) {
    struct addrinfo wanted = {.ai_family = AF_INET, .ai_socktype = SOCK_STREAM}, *driver;
    if (getaddrinfo(host, port, &wanted, &driver) != 0) return false;
    bool sent = false;
    for (int try = 0; !sent && try < TRIES; try++) {
        if (try) clock_sleep(0.1 * try);
        sent = try_to_send(report, driver);
        if (!sent && errno == ECONNREFUSED) break; /* the driver has gone */
    }
    freeaddrinfo(driver);
    return sent;
}
