/* JUnit XML: a suite a device, a test case a cell. What belongs to no cell, such as a vanished device or an
 * incomplete run, is in a suite of its own, so that it cannot pass unseen. */
#include <math.h>
#include <string.h>

#include "harness/base/memory.h"
#include "reports/faults/entry.h"
#include "reports/faults/rerun.h"
#include "reports/formats/escape.h"
#include "reports/formats/report.h"

enum standing { PASSED, SKIPPED, FAILED, BROKEN, STANDINGS };

static const char *const elements[STANDINGS] = {
    [SKIPPED] = "skipped", [FAILED] = "failure", [BROKEN] = "error"};

struct tally {
    size_t cases[STANDINGS];
    uint64_t kernel_ns;
};

/* A failing test case that is no cell. */
struct trouble {
    enum standing standing;
    char *name, *message;
};

/* Against a baseline or an older run, a failure that is no worse is skipped: it neither fails nor passes. */
static enum standing standing_of(const struct report *report, const struct member *member,
                                 const struct record *record) {
    const struct change *change = report_change(report, record);
    bool counts = is_failure(record->verdict);
    if (report->old.path)
        counts = change && change->worse;
    else if (json_object_get(member->source->results.run, "baseline"))
        counts = is_regression(record->mark);
    if (counts)
        return record->verdict > VERDICT_FAIL ? BROKEN : FAILED;
    return is_failure(record->verdict) || record->verdict == VERDICT_SKIP ? SKIPPED : PASSED;
}

static void count_member(struct tally *tally, const struct report *report, const struct member *member) {
    for (size_t i = 0; i < member->count; i++) {
        tally->cases[standing_of(report, member, &member->records[i])]++;
        tally->kernel_ns += member->records[i].kernel_ns;
    }
}

static void print_attribute(FILE *stream, const char *name, const char *value) {
    fprintf(stream, " %s=\"", name);
    print_xml(stream, value);
    fputc('"', stream);
}

static void open_group(FILE *stream, const char *element, const char *name, struct tally tally) {
    const size_t *cases = tally.cases;
    fprintf(stream, "<%s", element);
    print_attribute(stream, "name", name);
    fprintf(stream, " tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" skipped=\"%zu\" time=\"%.3f\"",
            cases[PASSED] + cases[SKIPPED] + cases[FAILED] + cases[BROKEN], cases[FAILED], cases[BROKEN],
            cases[SKIPPED], (double)tally.kernel_ns / 1e9);
}

static char *message_of(const struct report *report, const struct record *record, enum standing standing) {
    const struct change *change = report_change(report, record);
    struct text message = {0};
    if (standing == SKIPPED && is_failure(record->verdict))
        text_add(&message, "%s failure: ", record->mark == MARK_FLAKY ? "flaky" : "known");
    else if (standing != SKIPPED && change)
        text_add(&message, "%s: ", change_names[change->kind].key);
    else if (standing != SKIPPED && record->mark != MARK_NONE)
        text_add(&message, "%s: ", mark_names[record->mark]);
    char *words = change && !*record->reason ? change_text(change) : NULL;
    text_add(&message, "%s",
             words             ? words
             : *record->reason ? record->reason
                               : verdict_names[record->verdict]);
    free(words);
    return text_take(&message);
}

static void print_evidence(FILE *stream, const struct member *member, const struct record *record) {
    json_t *log = record_field(record, "build_log");
    char *worst = worst_text(record), *command = rerun_command(&member->source->results, record);
    struct text text = {0};
    if (!isnan(record->max_ulp))
        text_add(&text, "worst error %g ulp\n", record->max_ulp);
    if (*worst)
        text_add(&text, "%s\n", worst);
    if (json_is_string(log))
        text_add(&text, "%s\n", json_string_value(log));
    text_add(&text, "rerun: %s", command);
    print_xml(stream, text.data);
    free(text.data);
    free(command);
    free(worst);
    json_decref(log);
}

static void print_case(FILE *stream, const struct report *report, const struct member *member,
                       const struct record *record) {
    enum standing standing = standing_of(report, member, record);
    char *name = record_title(record);
    fputs("<testcase", stream);
    print_attribute(stream, "classname", member->label);
    print_attribute(stream, "name", name);
    free(name);
    fprintf(stream, " time=\"%.6f\"%s", (double)record->kernel_ns / 1e9, standing == PASSED ? "/>\n" : ">");
    if (standing == PASSED)
        return;
    char *message = message_of(report, record, standing);
    fprintf(stream, "<%s", elements[standing]);
    if (standing != SKIPPED)
        print_attribute(stream, "type", verdict_names[record->verdict]);
    print_attribute(stream, "message", message);
    fputc('>', stream);
    if (standing != SKIPPED)
        print_evidence(stream, member, record);
    fprintf(stream, "</%s></testcase>\n", elements[standing]);
    free(message);
}

static void print_suite(FILE *stream, const struct report *report, const struct member *member) {
    const struct device *device = member->device;
    const char *const properties[][2] = {{"name", device->name},
                                         {"platform", device->platform},
                                         {"driver", device->driver},
                                         {"uuid", device->uuid},
                                         {"pci", device->pci}};
    const char *host = get_string(member->source->results.run, "host");
    struct tally tally = {0};
    count_member(&tally, report, member);
    open_group(stream, "testsuite", member->label, tally);
    print_attribute(stream, "hostname", *host ? host : "localhost");
    fputs(">\n<properties>\n", stream);
    for (size_t i = 0; i < COUNT_OF(properties); i++) {
        if (!*properties[i][1])
            continue;
        fprintf(stream, "<property name=\"%s\"", properties[i][0]);
        print_attribute(stream, "value", properties[i][1]);
        fputs("/>\n", stream);
    }
    fputs("</properties>\n", stream);
    for (size_t i = 0; i < member->count; i++)
        print_case(stream, report, member, &member->records[i]);
    fputs("</testsuite>\n", stream);
}

static void add_troubles_of(const struct results_file *source, struct trouble **troubles, size_t *count) {
    const struct results *results = &source->results;
    bool ran = false;
    for (size_t i = 0; i < results->count; i++)
        ran |= results->records[i].verdict != VERDICT_SKIP;
    if (!ran || !get_bool(results->run, "complete"))
        APPEND(*troubles, *count,
               (struct trouble){BROKEN, duplicate(source->path),
                                duplicate(ran ? "the run is incomplete" : "no cell ran")});
}

static struct trouble *find_troubles(const struct report *report, size_t *count) {
    struct trouble *troubles = NULL;
    for (size_t s = 0; s < report->collection.source_count; s++) {
        const struct results_file *source = &report->collection.sources[s];
        const json_t *missing = json_object_get(json_object_get(source->results.run, "baseline"), "missing");
        add_troubles_of(source, &troubles, count);
        for (size_t i = 0; i < json_array_size(missing) && !report->old.path; i++) {
            const char *sentence = json_string_value(json_array_get(missing, i));
            APPEND(troubles, *count,
                   (struct trouble){FAILED, format("%s: missing from the run, %zu", source->path, i + 1),
                                    duplicate(sentence ? sentence : "")});
        }
    }
    if (report->old.path)
        add_troubles_of(&report->old, &troubles, count);
    for (size_t i = 0; i < report->diff.count; i++) {
        const struct change *change = &report->diff.changes[i];
        if (!change->worse || change->new)
            continue;
        char *device = report_pair_title(&report->diff.pairs[change->pair]), *words = change_text(change);
        char *cell = change->old ? record_title(change->old) : duplicate(change_names[change->kind].key);
        APPEND(troubles, *count,
               (struct trouble){FAILED, format("%s: %s", device, cell),
                                format("%s: %s", change_names[change->kind].key, words)});
        free(cell);
        free(words);
        free(device);
    }
    return troubles;
}

static void print_troubles(FILE *stream, const struct trouble *troubles, size_t count, struct tally tally) {
    open_group(stream, "testsuite", "whole run", tally);
    fputs(">\n", stream);
    for (size_t i = 0; i < count; i++) {
        fputs("<testcase classname=\"whole run\"", stream);
        print_attribute(stream, "name", troubles[i].name);
        fprintf(stream, "><%s type=\"run\"", elements[troubles[i].standing]);
        print_attribute(stream, "message", troubles[i].message);
        fputs("/></testcase>\n", stream);
    }
    fputs("</testsuite>\n", stream);
}

static void write_junit(const struct report *report, FILE *stream) {
    size_t count = 0;
    struct trouble *troubles = find_troubles(report, &count);
    struct tally of_troubles = {0};
    for (size_t i = 0; i < count; i++)
        of_troubles.cases[troubles[i].standing]++;
    struct tally total = of_troubles;
    for (size_t m = 0; m < report->collection.count; m++)
        count_member(&total, report, &report->collection.members[m]);

    fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n", stream);
    open_group(stream, "testsuites", "clgauge", total);
    fputs(">\n", stream);
    for (size_t m = 0; m < report->collection.count; m++)
        print_suite(stream, report, &report->collection.members[m]);
    if (count)
        print_troubles(stream, troubles, count, of_troubles);
    fputs("</testsuites>\n", stream);
    for (size_t i = 0; i < count; i++) {
        free(troubles[i].name);
        free(troubles[i].message);
    }
    free(troubles);
}

static const struct report_format junit_format = {
    .name = "junit",
    .extension = ".xml",
    .help = "test cases for a CI system",
    .write = write_junit,
};
REGISTER_FORMAT(junit_format)
