#include "cli/command.h"

static const struct command TRACE_COMMANDS[] = {
    {0},
};

int command_trace(int argc, char **argv, struct error *err) {
    return command_dispatch("perfcamp trace", TRACE_COMMANDS, argc, argv, err);
}
