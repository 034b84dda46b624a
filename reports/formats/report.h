/* What `clgauge report` hands to a format, and the formats. */
#pragma once

#include "reports/diff/diff.h"
#include "reports/diff/fleet.h"

struct report {
    struct collection collection;
    struct fleets fleets;
    struct strings warnings;
    bool verbose;
    /* With --against, the collection has one source, and: */
    struct results_file old; /* its path is NULL without */
    struct diff diff;
    const struct change **changes; /* by the place of a record in that source: its gravest change, or NULL */
};

/* `paths` and `old_path`, which may be NULL, must outlive the report. Free it after a failure too. */
bool report_read(struct report *report, const struct strings *paths, const char *old_path,
                 const struct diff_options *options, struct error *error);
void report_free(struct report *report);

/* Whether a member gets a place of its own: unless verbose, only the first of those with the same bits. */
static inline bool report_shows(const struct report *report, size_t member) {
    return report->verbose || report->fleets.twin[member] == member;
}

/* How a record changed; NULL if it did not, or without --against. */
const struct change *report_change(const struct report *report, const struct record *record);
/* A pair of the diff's devices in a few words. The caller frees it. */
char *report_pair_title(const struct device_pair *pair);

/* A format of `clgauge report`. A new one is a file that ends with REGISTER_FORMAT. */
struct report_format {
    const char *name;
    const char *extension; /* of an output file that chooses it, such as ".csv" */
    const char *help;      /* what it holds, in a few words */
    void (*write)(const struct report *report, FILE *stream);
};

void report_format_register(const struct report_format *format);
#define REGISTER_FORMAT(format)                                                                              \
    __attribute__((constructor)) static void register_##format(void) {                                       \
        report_format_register(&(format));                                                                   \
    }

/* NULL, with the names in `error`, if there is none of that name. */
const struct report_format *report_format_named(const char *name, struct error *error);
/* The format that a file's name chooses; the table if it chooses none, or `path` is NULL. */
const struct report_format *report_format_for(const char *path);
/* A line a format, for --help. */
void report_formats_print(FILE *stream);
