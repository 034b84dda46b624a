/* Finds the command that was asked for. */
#include "harness/cli/command.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "harness/base/memory.h"
#include "harness/base/version.h"

static const struct command **commands;
static size_t command_count;

void command_register(const struct command *command) {
    APPEND(commands, command_count, command);
    for (size_t i = command_count - 1; i > 0 && commands[i - 1]->rank > command->rank; i--) {
        commands[i] = commands[i - 1];
        commands[i - 1] = command;
    }
}

enum status unable(const struct error *error) {
    complain(error);
    return STATUS_UNABLE;
}

static void print_overview(FILE *stream) {
    fputs("clgauge measures how far OpenCL devices' results are from the exact ones.\n\n"
          "usage: clgauge COMMAND [OPTION...]\n\n",
          stream);
    for (size_t i = 0; i < command_count; i++)
        fprintf(stream, "  %-9s %s\n", commands[i]->name, commands[i]->summary);
    fputs("\n'clgauge COMMAND --help' gives a command's options and examples; --version, the version.\n"
          "Exit status: 0 nothing failed, 1 something did, 2 the command could not do its job.\n",
          stream);
}

static enum status run_named(const char *name, char **arguments) {
    struct strings names = {0};
    for (size_t i = 0; i < command_count; i++)
        if (strcmp(commands[i]->name, name) == 0)
            return commands[i]->run(commands[i], arguments);
    for (size_t i = 0; i < command_count; i++)
        strings_add(&names, commands[i]->name);
    struct error error;
    char *all = strings_join(&names, ", ");
    fail(&error, "there is no command '%s'; did you mean %s? The commands: %s", name,
         strings_nearest(&names, name), all);
    free(all);
    strings_free(&names);
    return unable(&error);
}

enum status command_dispatch(char **arguments) {
    static char help[] = "--help";
    const char *first = arguments[0];
    if (!first) {
        print_overview(stderr);
        return STATUS_UNABLE;
    }
    enum status status = STATUS_CLEAN;
    if (strcmp(first, "--version") == 0)
        puts("clgauge " CLGAUGE_VERSION);
    else if (strcmp(first, "help") == 0 && arguments[1])
        status = run_named(arguments[1], (char *[]){help, NULL});
    else if (strcmp(first, "help") == 0 || strcmp(first, help) == 0 || strcmp(first, "-h") == 0)
        print_overview(stdout);
    else
        status = run_named(first, arguments + 1);
    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;
    if (errno != EPIPE)
        fputs("clgauge: standard output could not be written\n", stderr);
    return STATUS_UNABLE;
}
