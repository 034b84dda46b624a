/* What `clgauge report` hands to a format, and the formats. */
#pragma once

#include "reports/diff/diff.h"
#include "reports/faults/findings.h"

struct report {
    struct collection collection;
    struct fleets fleets;
    struct finding *findings;
    size_t finding_count;
    struct strings warnings;
    bool verbose;
    /* With --against, the collection has one source, and: */
    struct source old; /* its path is NULL without */
    struct diff diff;
    const struct change **changes; /* by the place of a record in that source: its gravest change, or NULL */
};

/* `paths` and `old_path`, which may be NULL, must outlive the report. Free it after a failure too. */
bool report_load(struct report *report, const struct strings *paths, const char *old_path,
                 const struct diff_options *options, unsigned loading, struct error *error);
void report_free(struct report *report);

/* How a record changed; NULL if it did not, or without --against. */
const struct change *report_change(const struct report *report, const struct record *record);
/* The diff in one sentence, and a pair of its devices in a few words. The caller frees them. */
char *report_diff_verdict(const struct report *report);
char *report_pair_title(const struct device_pair *pair);

void write_table(const struct report *report, FILE *stream);
void write_markdown(const struct report *report, FILE *stream);
void write_csv(const struct report *report, FILE *stream);
void write_junit(const struct report *report, FILE *stream);
void write_html(const struct report *report, FILE *stream);
