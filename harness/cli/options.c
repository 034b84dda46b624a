/* Reads a command's options from their table, and prints its help. Abbreviations are not taken: a later
 * option would make one ambiguous and break a script. */
#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "harness/base/memory.h"
#include "harness/cli/command.h"

struct option_parser {
    const struct command *command;
    const struct option_group *groups;
    size_t group_count;
};

static char *form_of(const struct option *option) {
    return format("%s%s%s%s%s", option->alias ? option->alias : "", option->alias ? ", " : "", option->name,
                  option->value ? " " : "", option->value ? option->value : "");
}

/* The completion and the man page read this: two blanks or more stand between an option and its meaning. */
static void print_help(const struct option_parser *parser) {
    const struct command *command = parser->command;
    printf("clgauge %s: %s\n\nusage: clgauge %s [OPTION...] %s\n\n", command->name, command->summary,
           command->name, command->operands);
    for (size_t g = 0; g < parser->group_count; g++) {
        for (const struct option *option = parser->groups[g].options; option->name; option++) {
            char *form = form_of(option);
            printf("  %-19s  %s\n", form, option->help);
            free(form);
        }
    }
    if (command->print_more_help)
        command->print_more_help();
    printf("\nexamples:\n%s", command->examples);
}

static bool unknown_option(const struct option_parser *parser, const char *name, struct error *error) {
    struct strings names = {0};
    for (size_t g = 0; g < parser->group_count; g++)
        for (const struct option *option = parser->groups[g].options; option->name; option++)
            strings_add(&names, option->name);
    strings_add(&names, "--help");
    char *all = strings_join(&names, " ");
    if (starts_with(name, "-cl-") && strings_contain(&names, "--flags"))
        fail(error, "%s is a compiler flag: give it as --flags='%s'", name, name);
    else
        fail(error, "'%s' has no option %s; did you mean %s?\nIts options: %s", parser->command->name, name,
             strings_nearest(&names, name), all);
    free(all);
    strings_free(&names);
    return false;
}

static bool apply(const struct option *option, void *target, const char *name, const char *value,
                  char ***next, struct error *error) {
    if (!option->value && value)
        return fail(error, "%s takes no value", name);
    if (option->value && !value && !**next)
        return fail(error, "%s needs a value: %s %s", name, name, option->value);
    if (option->value && !value)
        value = *(*next)++;
    return option->read((char *)target + option->offset, value, error) ||
           fail(error, "%s: %s", name, error->text);
}

/* `*next` is the argument after `word`, and moves on if it is the option's value. */
static bool read_option(const struct option_parser *parser, const char *word, char ***next,
                        struct error *error) {
    size_t length = strcspn(word, "=");
    char *name = format("%.*s", (int)length, word);
    for (size_t g = 0; g < parser->group_count; g++) {
        for (const struct option *option = parser->groups[g].options; option->name; option++) {
            if (strcmp(name, option->name) == 0 || (option->alias && strcmp(name, option->alias) == 0)) {
                bool ok = apply(option, parser->groups[g].target, name,
                                word[length] ? word + length + 1 : NULL, next, error);
                free(name);
                return ok;
            }
        }
    }
    unknown_option(parser, name, error);
    free(name);
    return false;
}

bool parse_arguments(const struct command *command, char **arguments, const struct option_group *groups,
                     size_t group_count, struct strings *operands, enum status *status) {
    const struct option_parser parser = {command, groups, group_count};
    struct error error;
    bool ok = true, options_ended = false;
    *status = STATUS_CLEAN;
    while (ok && *arguments) {
        const char *word = *arguments++;
        if (options_ended || word[0] != '-' || !word[1]) {
            if (operands)
                strings_add(operands, word);
            else
                ok = fail(&error, "'%s' takes only options, not '%s'", command->name, word);
        } else if (strcmp(word, "--") == 0) {
            options_ended = true;
        } else if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0) {
            print_help(&parser);
            return false;
        } else {
            ok = read_option(&parser, word, &arguments, &error);
        }
    }
    if (!ok)
        *status = unable(&error);
    return ok;
}

bool read_switch(void *bool_field, const char *value, struct error *error) {
    (void)value;
    (void)error;
    *(bool *)bool_field = true;
    return true;
}

bool read_string(void *string_field, const char *value, struct error *error) {
    *(const char **)string_field = value;
    return *value || fail(error, "the value is empty");
}

bool read_repeated(void *strings_field, const char *value, struct error *error) {
    strings_add(strings_field, value);
    return *value || fail(error, "the value is empty");
}

bool parse_whole_number(const char *value, uint64_t least, uint64_t most, uint64_t *number,
                        struct error *error) {
    char *end;
    errno = 0;
    *number = strtoull(value, &end, starts_with(value, "0x") ? 16 : 10);
    if (isdigit((unsigned char)*value) && !*end && !errno && *number >= least && *number <= most)
        return true;
    return fail(error, "'%s' is not a whole number from %" PRIu64 " to %" PRIu64, value, least, most);
}

bool read_count(void *int_field, const char *value, struct error *error) {
    uint64_t number;
    if (!parse_whole_number(value, 1, 4096, &number, error))
        return false;
    *(int *)int_field = (int)number;
    return true;
}

bool read_seconds(void *double_field, const char *value, struct error *error) {
    char *end;
    double seconds = strtod(value, &end);
    *(double *)double_field = seconds;
    return (!*end && seconds > 0 && seconds < 1e9) ||
           fail(error, "'%s' is not a number of seconds above 0", value);
}

bool parse_choice(const char *value, const char *const *choices, size_t count, size_t *index,
                  struct error *error) {
    for (*index = 0; *index < count; ++*index)
        if (strcmp(value, choices[*index]) == 0)
            return true;
    fail(error, "'%s' is not one of:", value);
    for (size_t i = 0; i < count; i++)
        fail(error, "%s%s %s", error->text, i ? "," : "", choices[i]);
    return false;
}
