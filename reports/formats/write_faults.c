/* A line a fault, with tabs between the columns. The list of known faults is this of the published files. */
#include <string.h>

#include "reports/faults/faults.h"
#include "reports/faults/known.h"
#include "reports/faults/rerun.h"
#include "reports/formats/report.h"

static void print_fault(FILE *stream, const struct member *member, const struct fault *fault) {
    const struct results *results = &member->source->results;
    char *columns[KNOWN_COLUMNS] = {
        [KNOWN_DRIVER] = driver_label(member->device),
        [KNOWN_ID] = duplicate(fault->id),
        [KNOWN_RANK] = format("%d", fault->rank),
        [KNOWN_TITLE] = duplicate(fault->title),
        [KNOWN_EXAMPLE] = duplicate(fault->example.text),
        [KNOWN_RERUN] = rerun_command(results, fault_example(results, fault)),
        [KNOWN_SPARES] = strings_join(&fault->spares, " "),
        [KNOWN_TESTS] = strings_join(&fault->tests, " "),
    };
    for (enum known_column c = 0; c < KNOWN_COLUMNS; c++) {
        char *safe = printable(*columns[c] ? columns[c] : "-");
        /* A spreadsheet would take these for the start of a formula. */
        fprintf(stream, "%s%s%c", *columns[c] && strchr("=+-@\"", *safe) ? "'" : "", safe,
                c + 1 < KNOWN_COLUMNS ? '\t' : '\n');
        free(safe);
        free(columns[c]);
    }
}

static void write_faults(const struct report *report, FILE *stream) {
    fputs("driver\tid\trank\ttitle\texample\trerun\tspares\ttests\n", stream);
    for (size_t m = 0; m < report->collection.count; m++) {
        const struct member *member = &report->collection.members[m];
        for (const struct fault *fault = NULL; member_next_fault(member, &fault);)
            print_fault(stream, member, fault);
    }
}

static const struct report_format faults_format = {
    .name = "faults",
    .extension = ".tsv",
    .help = "a line a fault, with tabs between the columns",
    .write = write_faults,
};
REGISTER_FORMAT(faults_format)
