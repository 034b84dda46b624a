/* clgauge report */
#include <stddef.h>
#include <string.h>
#include <sys/stat.h>

#include "harness/base/files.h"
#include "harness/base/memory.h"
#include "harness/cli/command.h"
#include "reports/formats/report.h"

static const struct writer {
    const char *name, *extension;
    void (*write)(const struct report *report, FILE *stream);
    unsigned loading;
} writers[] = {
    {"table", ".txt", write_table, LOAD_LEAN},      {"html", ".html", write_html, LOAD_WHOLE},
    {"markdown", ".md", write_markdown, LOAD_LEAN}, {"csv", ".csv", write_csv, LOAD_LEAN},
    {"junit", ".xml", write_junit, LOAD_LEAN},
};

struct choices {
    const struct writer *writer;
    const char *output, *against;
    struct diff_options diff;
    bool verbose;
    struct strings paths;
};

static bool read_format(void *writer_field, const char *value, struct error *error) {
    const char *names[COUNT_OF(writers)];
    for (size_t i = 0; i < COUNT_OF(writers); i++)
        names[i] = writers[i].name;
    size_t place;
    if (!parse_choice(value, names, COUNT_OF(names), &place, error))
        return false;
    *(const struct writer **)writer_field = &writers[place];
    return true;
}

static const struct option options[] = {
    {"--format", NULL, "FORMAT", "table, html, markdown, csv or junit; default: by the name of -o, or table",
     read_format, offsetof(struct choices, writer)},
    {"--output", "-o", "FILE", "write here, not to standard output", read_string,
     offsetof(struct choices, output)},
    {"--verbose", "-v", NULL, "table and markdown: every device, test and failure", read_switch,
     offsetof(struct choices, verbose)},
    {"--against", NULL, "OLD.json",
     "show what changed since these results; junit fails only on what is worse", read_string,
     offsetof(struct choices, against)},
    {"--strict", NULL, NULL, "with --against: a changed bit is worse too", read_switch,
     offsetof(struct choices, diff.strict)},
    {"--times", NULL, NULL, "with --against: list kernels that became slower", read_switch,
     offsetof(struct choices, diff.times)},
    {"--pair", NULL, "OLD=NEW", "with --against: pair two devices by hand; repeatable", read_repeated,
     offsetof(struct choices, diff.pairs)},
    {0},
};

static const struct writer *writer_for(const char *output) {
    for (size_t i = 0; output && i < COUNT_OF(writers); i++)
        if (ends_with(output, writers[i].extension))
            return &writers[i];
    return &writers[0];
}

static bool is_same_file(const char *a, const char *b) {
    struct stat first, second;
    return a && b && stat(a, &first) == 0 && stat(b, &second) == 0 && S_ISREG(first.st_mode) &&
           first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

static bool check_choices(const struct choices *choices, struct error *error) {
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
    bool overwrites = is_same_file(choices->output, choices->against);
    for (size_t i = 0; i < paths->count; i++)
        overwrites |= is_same_file(choices->output, paths->items[i]);
    if (overwrites)
        return fail(error, "-o %s would replace the results that the report is made from", choices->output);
    return !choices->output || can_replace(choices->output, error);
}

static bool deliver(const struct choices *choices, const struct report *report, struct error *error) {
    struct replacement file = {.stream = stdout};
    if (choices->output && !replacement_open(&file, choices->output, error))
        return false;
    choices->writer->write(report, file.stream);
    return !choices->output || replacement_commit(&file, error);
}

static enum status run_report(const struct command *command, char **arguments) {
    struct choices choices = {0};
    const struct option_group group = {options, &choices};
    enum status status;
    if (parse_arguments(command, arguments, &group, 1, &choices.paths, &status)) {
        choices.writer = choices.writer ? choices.writer : writer_for(choices.output);
        struct report report = {.verbose = choices.verbose};
        struct error error;
        if (!check_choices(&choices, &error) ||
            !report_load(&report, &choices.paths, choices.against, &choices.diff, choices.writer->loading,
                         &error) ||
            !deliver(&choices, &report, &error))
            status = unable(&error);
        report_free(&report);
    }
    strings_free(&choices.paths);
    strings_free(&choices.diff.pairs);
    return status;
}

static const struct command report_command = {
    .name = "report",
    .rank = 80,
    .operands = "RESULTS.json...",
    .summary = "turn results files into a table, HTML, Markdown, CSV or JUnit XML",
    .examples = "  clgauge report results.json -o report.html\n"
                "  clgauge report node*.json\n"
                "  clgauge report new.json --against old.json --format junit -o junit.xml\n",
    .run = run_report,
};
REGISTER_COMMAND(report_command)
