/* clgauge report */
#include <stddef.h>

#include "harness/base/files.h"
#include "harness/base/memory.h"
#include "harness/base/output.h"
#include "harness/cli/diff.h"
#include "reports/formats/report.h"

struct report_options {
    const struct report_format *format;
    const char *output, *against;
    struct diff_options diff;
    bool verbose;
    struct strings paths;
};

static bool read_format(void *field, const char *value, struct error *error) {
    return (*(const struct report_format **)field = report_format_named(value, error)) != NULL;
}

static const struct option options[] = {
    {"--format", NULL, "FORMAT", "one of the formats below; default: by the name of -o, or table",
     read_format, offsetof(struct report_options, format)},
    {"--output", "-o", "FILE", "write here, not to standard output", read_string,
     offsetof(struct report_options, output)},
    {"--verbose", "-v", NULL, "table and markdown: every device, test and failure", read_switch,
     offsetof(struct report_options, verbose)},
    {"--against", NULL, "OLD.json",
     "show what changed since these results; junit fails only on what is worse", read_string,
     offsetof(struct report_options, against)},
    {"--strict", NULL, NULL, "with --against: a changed bit is worse too", read_switch,
     offsetof(struct report_options, diff.strict)},
    {"--times", NULL, NULL, "with --against: list kernels that became slower", read_switch,
     offsetof(struct report_options, diff.times)},
    {"--pair", NULL, "OLD=NEW", "with --against: pair two devices by hand; repeatable", read_repeated,
     offsetof(struct report_options, diff.pairs)},
    {0},
};

static bool check_choices(const struct report_options *choices, struct error *error) {
    const struct strings *paths = &choices->paths;
    if (paths->count == 0)
        return fail(error, "'report' needs a results file; 'clgauge run -o results.json' writes one");
    if (choices->against && paths->count > 1)
        return fail(error, "--against compares one results file with another, and %zu are given",
                    paths->count);
    if (!choices->against && (choices->diff.strict || choices->diff.times || choices->diff.pairs.count))
        return fail(error, "--strict, --times and --pair need --against OLD.json");
    for (size_t i = 0; i < paths->count; i++)
        for (size_t j = 0; j < i; j++)
            if (is_same_file(paths->items[i], paths->items[j])) /* it would vote twice in a fleet */
                return fail(error, "%s is given twice", paths->items[i]);
    return !choices->output || output_check(choices->output, OUTPUT_REPORT, error);
}

static bool deliver(const struct report_options *choices, const struct report *report, struct error *error) {
    struct replacement file = {.stream = stdout};
    if (choices->output && !replacement_open(&file, choices->output, error))
        return false;
    choices->format->write(report, file.stream);
    return !choices->output || replacement_commit(&file, error);
}

static enum status run_report(const struct command *command, char **arguments) {
    struct report_options choices = {0};
    const struct option_group group = {options, &choices};
    enum status status;
    if (parse_arguments(command, arguments, &group, 1, &choices.paths, &status)) {
        choices.format = choices.format ? choices.format : report_format_for(choices.output);
        struct report report = {.verbose = choices.verbose};
        struct error error;
        if (!check_choices(&choices, &error) ||
            !report_read(&report, &choices.paths, choices.against, &choices.diff, &error) ||
            !deliver(&choices, &report, &error))
            status = unable(&error);
        else if (choices.against && report.diff.undecided.count)
            status = diff_undecided(&report.diff);
        report_free(&report);
    }
    strings_free(&choices.paths);
    strings_free(&choices.diff.pairs);
    return status;
}

static void print_formats(void) {
    puts("\nformats:");
    report_formats_print(stdout);
}

static const struct command report_command = {
    .name = "report",
    .rank = 80,
    .operands = "RESULTS.json...",
    .summary = "turn results files into a table, a web page, JUnit XML or another format",
    .examples = "  clgauge report results.json -o report.html\n"
                "  clgauge report node*.json\n"
                "  clgauge report new.json --against old.json --format junit -o junit.xml\n",
    .print_more_help = print_formats,
    .run = run_report,
};
REGISTER_COMMAND(report_command)
