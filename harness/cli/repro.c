/* clgauge repro */
#include <inttypes.h>
#include <stddef.h>
#include <string.h>

#include "harness/base/directory.h"
#include "harness/base/flags.h"
#include "harness/base/memory.h"
#include "harness/cli/command.h"
#include "harness/process/system.h"
#include "harness/repro/reproducer.h"
#include "harness/repro/rerun.h"
#include "reports/faults/faults.h"
#include "reports/faults/rerun.h"
#include "reports/terminal/terminal.h"

struct choice {
    const char *output, *device, *flags, *variant;
    int width;
    double seconds;
    bool whole;
};

#define AT(field) offsetof(struct choice, field)

static const struct option options[] = {
    {"--output", "-o", "DIR", "where to write repro.cl and repro.c", read_string, AT(output)},
    {"--device", NULL, "SEL", "of the cell: an index in the results, cpu, gpu or part of a name", read_string,
     AT(device)},
    {"--flags", NULL, "'SET'", "of the cell, or none", read_string, AT(flags)},
    {"--widths", "--width", "N", "of the cell", read_count, AT(width)},
    {"--variant", NULL, "TEXT", "of the cell, or none for the plain form", read_string, AT(variant)},
    {"--seconds", NULL, "S", "the longest that a kernel of your own is shrunk for (120)", read_seconds,
     AT(seconds)},
    {"--no-shrink", NULL, NULL, "leave a kernel of your own as it is", read_switch, AT(whole)},
    {0},
};

static bool is_chosen(const struct results *results, const struct record *record,
                      const struct choice *choice) {
    char *tidy = flags_tidy(choice->flags ? choice->flags : record->flags), *key = flags_key(tidy);
    const bool chosen =
        strcmp(key, record->flags_key) == 0 && (!choice->width || choice->width == record->width) &&
        (!choice->variant || strcmp(choice->variant, *record->variant ? record->variant : "none") == 0) &&
        (!choice->device || device_matches(results_find_device(results, record->device), choice->device));
    free(key);
    free(tidy);
    return chosen;
}

static bool is_plainer(const struct record *a, const struct record *b) {
    if (strlen(a->flags) != strlen(b->flags))
        return strlen(a->flags) < strlen(b->flags);
    return a->width != b->width ? a->width < b->width : strlen(a->variant) < strlen(b->variant);
}

static void explain_absence(const struct results *results, const char *path, const char *test, size_t named,
                            size_t failing, struct error *error) {
    struct strings names = {0};
    for (size_t i = 0; i < results->count; i++)
        if (is_failure(results->records[i].verdict))
            strings_add(&names, results->records[i].test);
    for (size_t i = 0; i < results->head.fault_count; i++)
        strings_add(&names, results->head.faults[i].id);
    if (failing)
        fail(error, "%s fails in %zu cell%s of %s, but in none that the options choose", test, failing,
             failing == 1 ? "" : "s", path);
    else if (named || names.count == 0)
        fail(error, "%s has no failing cell of %s", path, test);
    else
        fail(error, "%s has no test or fault %s; the nearest that fails is %s", path, test,
             strings_nearest(&names, test));
    strings_free(&names);
}

/* `test` is a pattern or the id of a fault. The plainest failing cell, or NULL. `*count` is how many there
 * are. */
static const struct record *choose(const struct results *results, const char *path, const char *test,
                                   const struct choice *choice, size_t *count, struct error *error) {
    const struct record *best = NULL;
    size_t named = 0, failing = 0;
    for (size_t place = 0; place < results->count; place++) {
        const struct record *record = &results->records[place];
        const struct fault *fault = fault_find(results, record->device, test);
        if (fault ? !record_shows(record, fault)
                  : strcmp(test, record->test) != 0 && !pattern_matches(test, record->test))
            continue;
        named++;
        failing += is_failure(record->verdict);
        if (!is_failure(record->verdict) || !is_chosen(results, record, choice))
            continue;
        ++*count;
        best = !best || is_plainer(record, best) ? record : best;
    }
    const struct fault *fault = best ? fault_find(results, best->device, test) : NULL;
    if (fault && is_chosen(results, fault_example(results, fault), choice))
        return fault_example(results, fault);
    if (!best)
        explain_absence(results, path, test, named, failing, error);
    return best;
}

static void print_commands(const struct failing_cell *failure, const struct reproducer *reproducer,
                           const char *directory) {
    char *place = shell_path(directory), *flags = shell_word(*reproducer->flags ? reproducer->flags : "none");
    char *shown = printable(place);
    printf("\n  cd %s\n  clgauge check repro.cl --flags=%s", shown, flags);
    if (is_of_user(failure) && failure->settings.seed != 1)
        printf(" --seed %" PRIu64, failure->settings.seed);
    if (failure_deadline(failure) > 0)
        printf(" --timeout %g", failure_deadline(failure));
    printf("%s\n  cc repro.c -o repro -lOpenCL && ./repro\n",
           failure->settings.no_guards ? " --no-guards" : "");
    free(shown);
    free(flags);
    free(place);
}

static void print_summary(const struct failing_cell *failure, const struct reproducer *reproducer,
                          const char *directory, size_t count) {
    const struct table_style style = table_style_for(stdout, false);
    struct strings lines = strings_split(failure->summary, "\n");
    for (size_t i = 0; i + 1 < lines.count; i++)
        print_wrapped(style, i ? INK_PLAIN : INK_BOLD, i ? 2 : 0, 4, lines.items[i]);
    strings_free(&lines);
    if (count > 1)
        printf(
            "The plainest of %zu failing cells; --device, --flags, --widths and --variant choose another.\n",
            count);
    printf("\n");
    const size_t data = reproducer->files.count - 2;
    char *others = data ? format(", with %zu data file%s", data, data == 1 ? "" : "s") : duplicate("");
    print_owned(style, INK_PLAIN, 0, 0,
                format("Wrote repro.cl and repro.c to %s%s: %s.", directory, others, reproducer->form));
    free(others);
    if (reproducer->shrinking)
        print_wrapped(style, INK_PLAIN, 0, 2, reproducer->shrinking);
    if (reproducer->trial == TRIAL_IMPOSSIBLE)
        print_wrapped(style, INK_YELLOW, 0, 0, "Not tried: the device is not on this machine.");
    else if (reproducer->trial == TRIAL_FAILED)
        print_owned(style, INK_GREEN, 0, 2, format("The case shows the fault on %s.", reproducer->tried_on));
    else
        print_owned(style, INK_RED, 0, 2,
                    format("The case does NOT show the fault on %s%s%s.", reproducer->tried_on,
                           reproducer->remark ? "; " : "", reproducer->remark ? reproducer->remark : ""));
    print_commands(failure, reproducer, directory);
}

/* A reproducer has one cell's kernel, in which this cell is right. */
static enum status refuse_packed(const struct results *results, const struct record *cell) {
    struct error error;
    char *command = rerun_command(results, cell);
    fail(&error,
         "%s fails only in a kernel that it shares with other tests, so a reproducer of it alone would not "
         "show the fault. This shows it again:\n  %s",
         cell->test, command);
    free(command);
    return unable(&error);
}

/* `fault` is the one to show, of those that the cell has. */
static enum status reproduce(const struct results *results, const struct record *cell,
                             const struct fault *fault, const struct choice *choice, const char *directory,
                             size_t count) {
    struct error error;
    cell = *cell->signature ? fault_example(results, fault) : cell; /* the one that was shrunk */
    if (cell->only_packed)
        return refuse_packed(results, cell);
    if (!directory_prepare(directory, &error))
        return unable(&error);
    struct record record =
        cell == fault_example(results, fault) ? fault_evidence(results, fault) : record_copy(cell);
    struct failing_cell failure = failure_of(results, &record);
    char *summary = format("%s [%s]\n%s\n%s", fault->title, fault->id, fault->rule, failure.summary);
    free(failure.summary);
    failure.summary = summary;
    struct reproducer reproducer;
    enum status status = STATUS_UNABLE;
    if (reproducer_write(&failure, directory, choice->whole ? 0 : choice->seconds, &reproducer, &error)) {
        print_summary(&failure, &reproducer, directory, count);
        status = reproducer.trial == TRIAL_PASSED ? STATUS_FAILED : STATUS_CLEAN;
    }
    reproducer_free(&reproducer);
    free(failure.summary);
    record_free(&record);
    fflush(stdout);
    return status == STATUS_UNABLE ? unable(&error) : status;
}

static enum status reproduce_one(const struct results *results, const char *path, const char *name,
                                 const struct choice *choice) {
    struct error error;
    size_t count = 0;
    const struct record *cell = choose(results, path, name, choice, &count, &error);
    if (!cell)
        return unable(&error);
    const struct fault *named = fault_find(results, cell->device, name);
    return reproduce(results, cell, named ? named : fault_find(results, cell->device, cell->fault), choice,
                     choice->output, count);
}

/* Each in a directory named by its id. A fault that several devices have is shown on the first. */
static enum status reproduce_all(const struct results *results, const char *path,
                                 const struct choice *choice) {
    struct error error;
    struct strings done = {0};
    enum status status = STATUS_CLEAN;
    for (size_t i = 0; i < results->head.fault_count && !interrupted(); i++) {
        const struct fault *fault = &results->head.faults[i];
        size_t count = 0;
        const struct record *cell = choose(results, path, fault->id, choice, &count, &error);
        if (!cell || !strings_add_new(&done, fault->id))
            continue;
        char *directory = format("%s/%s", choice->output, fault->id);
        fputs(done.count > 1 ? "\n" : "", stdout);
        const enum status own =
            reproduce(results, cell, fault_find(results, cell->device, fault->id), choice, directory, 1);
        status = own > status ? own : status;
        free(directory);
    }
    const bool any = done.count > 0;
    strings_free(&done);
    if (any)
        fail(&error, "interrupted");
    else
        fail(&error, "%s has no %s", path,
             results->head.fault_count ? "fault that the options choose" : "failing cell");
    return any && !interrupted() ? status : unable(&error);
}

static enum status reproduce_from(const struct strings *operands, const struct choice *choice) {
    struct error error;
    struct results results;
    const char *path = operands->items[0];
    if (!results_load(&results, path, LOAD_LEAN, &error))
        return unable(&error);
    faults_derive(&results);
    const enum status status = operands->count == 2
                                   ? reproduce_one(&results, path, operands->items[1], choice)
                                   : reproduce_all(&results, path, choice);
    results_free(&results);
    return status;
}

static enum status run(const struct command *command, char **arguments) {
    struct choice choice = {.seconds = 120};
    const struct option_group group = {options, &choice};
    struct strings operands = {0};
    struct error error;
    enum status status;
    if (parse_arguments(command, arguments, &group, 1, &operands, &status)) {
        fail(&error,
             "repro takes a results file, a fault or a test, and a directory: clgauge repro results.json "
             "math/sin/f32 -o bug");
        status = operands.count >= 1 && operands.count <= 2 && choice.output && *choice.output
                     ? reproduce_from(&operands, &choice)
                     : unable(&error);
    }
    strings_free(&operands);
    return status;
}

static const struct command repro_command = {
    .name = "repro",
    .rank = 90,
    .operands = "RESULTS.json [FAULT|TEST] -o DIR",
    .summary = "write a case file and a C program that show a fault, for a bug report",
    .examples =
        "  clgauge repro results.json pi-zero-sign -o bug\n"
        "  clgauge repro results.json -o bugs        (a directory for each fault)\n"
        "  clgauge repro results.json math/sin/f32 --device gpu --widths 4 --flags=-cl-mad-enable -o bug\n",
    .run = run,
};
REGISTER_COMMAND(repro_command)
