#include "cli/command.h"

#include <stdio.h>

#include "core/text.h"

static void list_commands(FILE *out, const char *prefix, const struct command *commands) {
    fprintf(out, "usage: %s COMMAND [options]\n\n", prefix);
    for (const struct command *command = commands; command->name; command++)
        fprintf(out, "  %-11s %s\n", command->name, command->summary);
    fputs("\nAfter a command, --help explains it. perfcamp -C DIR works in the folder DIR.\n", out);
}

int command_dispatch(const char *prefix, const struct command *commands, int argc, char **argv,
                     struct error *err) {
    if (argc < 2) {
        list_commands(stderr, prefix, commands);
        return EXIT_BAD_INPUT;
    }
    const char *name = argv[1];
    if (text_equal(name, "--help") || text_equal(name, "-h") || text_equal(name, "help")) {
        list_commands(stdout, prefix, commands);
        return EXIT_DONE;
    }
    struct suggestion suggestion = {.typed = name};
    for (const struct command *command = commands; command->name; command++) {
        if (text_equal(command->name, name)) return command->run(argc - 1, argv + 1, err);
        suggestion_offer(&suggestion, command->name);
    }
    if (suggestion.best)
        return error_input(err, "unknown command \"%s\"; did you mean %s?", name, suggestion.best);
    return error_input(err, "unknown command \"%s\"; %s --help lists them", name, prefix);
}
