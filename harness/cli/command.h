/* Commands and their options. Each command is one file that registers itself. */
#pragma once

#include <stdint.h>

#include "harness/base/text.h"

enum status {
    STATUS_CLEAN,  /* nothing failed */
    STATUS_FAILED, /* something did */
    STATUS_UNABLE, /* the command could not do its job */
};

struct command {
    const char *name;
    int rank;             /* its place in the help */
    const char *operands; /* for the usage line */
    const char *summary;
    const char *examples;          /* lines for the help */
    void (*print_more_help)(void); /* after the options; may be NULL */
    enum status (*run)(const struct command *command, char **arguments);
};

void command_register(const struct command *command);

#define REGISTER_COMMAND(command)                                                                            \
    __attribute__((constructor)) static void register_##command(void) {                                      \
        command_register(&(command));                                                                        \
    }

/* `arguments` follow the program's name and end with NULL. */
enum status command_dispatch(char **arguments);
/* Prints the error and returns STATUS_UNABLE. */
enum status unable(const struct error *error);

/* Stores `value` (NULL for a switch) in `field`. An error need not name the option. */
typedef bool (*option_reader)(void *field, const char *value, struct error *error);

struct option {
    const char *name, *alias; /* --output, -o; the alias may be NULL */
    const char *value;        /* FILE in the help; NULL for a switch */
    const char *help;
    option_reader read;
    size_t offset; /* of its field in the group's target */
};

struct option_group {
    const struct option *options; /* up to one without a name */
    void *target;
};

/* Reads the options and collects the other arguments in `operands`, which may be NULL if the command takes
 * none. False if the command should return `*status` at once: after --help, or a message. */
bool parse_arguments(const struct command *command, char **arguments, const struct option_group *groups,
                     size_t group_count, struct strings *operands, enum status *status);

bool read_switch(void *bool_field, const char *value, struct error *error);
bool read_string(void *string_field, const char *value, struct error *error); /* const char * */
bool read_repeated(void *strings_field, const char *value, struct error *error);
bool read_count(void *int_field, const char *value, struct error *error); /* 1 to 4096 */
bool read_seconds(void *double_field, const char *value, struct error *error);
bool parse_whole_number(const char *value, uint64_t least, uint64_t most, uint64_t *number,
                        struct error *error);
/* The place of `value` among `choices`. */
bool parse_choice(const char *value, const char *const *choices, size_t count, size_t *index,
                  struct error *error);
