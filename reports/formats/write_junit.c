/* JUnit XML: a suite a device, and a test case for each fault; if verbose, for each failing cell. The cells
 * of a test that pass share one case, and so do those that are skipped: CI systems refuse large files. What
 * belongs to no cell, such as a vanished device or an incomplete run, is in a suite of its own, so that it
 * cannot pass unseen. */
#include <math.h>

#include "harness/base/memory.h"
#include "reports/faults/entry.h"
#include "reports/faults/faults.h"
#include "reports/faults/rerun.h"
#include "reports/formats/escape.h"
#include "reports/formats/report.h"

enum junit_result { PASSED, SKIPPED, FAILED, BROKEN, JUNIT_RESULTS };

static const char *const elements[JUNIT_RESULTS] = {
    [SKIPPED] = "skipped", [FAILED] = "failure", [BROKEN] = "error"};

struct junit_case {
    enum junit_result result;
    char *name, *message;
    const struct record *failure; /* the cell, if it counts against the run */
    uint64_t kernel_ns;
    const struct fault *fault; /* if the case stands for all of its cells */
};

/* The cases of all suites, in their order. */
struct junit_cases {
    struct junit_case *items;
    size_t count;
};

/* Against a baseline or an older run, a failure that is no worse is skipped: it neither fails nor passes. */
static struct junit_case case_of_cell(const struct report *report, const struct member *member,
                                      const struct record *record, enum mark mark, const char *reason) {
    const struct change *change = report_change(report, record);
    const bool compared = report->old.path || *member->source->results.head.run.baseline.file;
    struct junit_case item = {SKIPPED, record_title(record), .kernel_ns = record->kernel_ns};
    char *words = change && !*reason ? change_text(change)
                                     : duplicate(*reason ? reason : verdict_names[record->verdict]);
    if (mark == MARK_KNOWN || mark == MARK_FLAKY) {
        item.message = format("%s failure: %s", mark_names[mark], words);
    } else {
        const char *why = !compared           ? ""
                          : mark == MARK_NONE ? "not compared"
                          : change            ? change_names[change->kind].key
                                              : mark_names[mark];
        item.result = record->verdict > VERDICT_FAIL || (compared && mark == MARK_NONE) ? BROKEN : FAILED;
        item.message = format("%s%s%s", why, *why ? ": " : "", words);
        item.failure = record;
    }
    free(words);
    return item;
}

static enum mark mark_of(const struct report *report, const struct results *results,
                         const struct record *record) {
    return report->old.path                   ? report->diff.marks[record - results->records]
           : *results->head.run.baseline.file ? record->mark
                                              : MARK_NONE;
}

static void free_case(struct junit_case *item) {
    free(item->name);
    free(item->message);
}

/* The case of its most alarming cell, and of equals its example. The name is the id, which a CI system can
 * follow from run to run. */
static struct junit_case case_of_fault(const struct report *report, const struct member *member,
                                       const struct fault *fault) {
    const struct results *results = &member->source->results;
    const struct record *example = fault_example(results, fault);
    struct junit_case item =
        case_of_cell(report, member, example, mark_of(report, results, example), fault->title);
    for (const struct record *record = member->records; record < member->records + member->count; record++) {
        if (!record_shows(record, fault))
            continue;
        struct junit_case other =
            case_of_cell(report, member, record, mark_of(report, results, record), fault->title);
        const bool graver = other.result > item.result;
        free_case(graver ? &item : &other);
        item = graver ? other : item;
    }
    free(item.name);
    item.name = duplicate(fault->id);
    item.fault = fault;
    return item;
}

static void add_test(struct junit_cases *cases, const struct report *report, const struct member *member,
                     struct records test) {
    const struct results *results = &member->source->results;
    const struct record *skipped = NULL;
    size_t passing = 0;
    uint64_t kernel_ns = 0;
    for (const struct record *record = test.items; record < test.items + test.count; record++) {
        const enum mark mark = mark_of(report, results, record);
        if (is_failure(record->verdict) && !report->verbose)
            continue;
        if (is_failure(record->verdict) || is_regression(mark)) {
            APPEND(cases->items, cases->count, case_of_cell(report, member, record, mark, record->reason));
        } else if (record->verdict == VERDICT_SKIP) {
            skipped = skipped ? skipped : record;
        } else {
            passing++;
            kernel_ns += record->kernel_ns;
        }
    }
    if (passing)
        APPEND(cases->items, cases->count,
               (struct junit_case){PASSED, duplicate(test.items->test), .kernel_ns = kernel_ns});
    if (skipped)
        APPEND(cases->items, cases->count,
               (struct junit_case){SKIPPED, format("%s, skipped cells", skipped->test),
                                   .message = duplicate(skipped->reason)});
}

static void add_sentence(struct junit_cases *cases, enum junit_result result, const char *path,
                         const char *sentence) {
    APPEND(cases->items, cases->count,
           (struct junit_case){result, format("%s: %s", path, sentence), .message = duplicate(sentence)});
}

static void add_whole_run(struct junit_cases *cases, const struct report *report,
                          const struct results_file *source) {
    const struct run *run = &source->results.head.run;
    const struct strings *missing = report->old.path ? &report->diff.missing : &run->baseline.missing,
                         *undecided = report->old.path ? &report->diff.undecided : &run->baseline.undecided;
    for (size_t i = 0; i < missing->count; i++)
        add_sentence(cases, FAILED, source->path, missing->items[i]);
    for (size_t i = 0; i < undecided->count; i++)
        add_sentence(cases, BROKEN, source->path, undecided->items[i]);
    const bool ran = some_cell_ran(&source->results);
    if (!undecided->count && (!ran || !run->complete))
        add_sentence(cases, BROKEN, source->path, ran ? "the run is incomplete" : "no cell ran");
}

static void print_attribute(FILE *stream, const char *name, const char *value) {
    fprintf(stream, " %s=\"", name);
    print_xml(stream, value);
    fputc('"', stream);
}

static void open_group(FILE *stream, const char *element, const char *name, struct junit_cases cases) {
    size_t counts[JUNIT_RESULTS] = {0};
    uint64_t kernel_ns = 0;
    for (size_t i = 0; i < cases.count; i++) {
        counts[cases.items[i].result]++;
        kernel_ns += cases.items[i].kernel_ns;
    }
    fprintf(stream, "<%s", element);
    print_attribute(stream, "name", name);
    fprintf(stream, " tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" skipped=\"%zu\" time=\"%.3f\"",
            cases.count, counts[FAILED], counts[BROKEN], counts[SKIPPED], (double)kernel_ns / 1e9);
}

static void add_line(struct text *text, const char *label, const char *value) {
    if (*value)
        text_add(text, "%s%s%s\n", label, *label ? ": " : "", value);
}

static void add_fault(struct text *text, const struct fault *fault) {
    char *tests = strings_join(&fault->tests, " "), *known = strings_join(&fault->known_on, ", ");
    add_line(text, "example", fault->example.text);
    add_line(text, "rule", fault->rule);
    text_add(text, "scope: %zu cell%s; %s\n", (size_t)fault->cells, fault->cells == 1 ? "" : "s",
             fault->scope);
    add_line(text, "tests", tests);
    add_line(text, "cure", fault->cure);
    add_line(text, "known on", known);
    free(known);
    free(tests);
}

static void print_evidence(FILE *stream, const struct member *member, const struct junit_case *item) {
    const struct results *results = &member->source->results;
    const bool is_example = item->fault && item->failure == fault_example(results, item->fault);
    struct record record = is_example ? fault_evidence(results, item->fault) : record_copy(item->failure);
    char *title = record_title(&record), *worst = worst_text(&record),
         *command = rerun_command(results, &record);
    struct text text = {0};
    if (item->fault) {
        add_fault(&text, item->fault);
        add_line(&text, title, record.reason);
    } else {
        add_line(&text, "fault", record.fault);
    }
    if (!isnan(record.max_ulp))
        text_add(&text, "worst error %s%g ulp\n", record.all_inputs ? "" : "found ", record.max_ulp);
    add_line(&text, "", worst);
    for (size_t i = 0; i < record.location_count; i++)
        text_add(&text, "%s:%d: %s\n", record.locations[i].file, record.locations[i].line,
                 record.locations[i].what);
    add_line(&text, "", record.build_log);
    text_add(&text, "rerun: %s", command);
    print_xml(stream, text.data);
    free(text.data);
    free(command);
    free(worst);
    free(title);
    record_free(&record);
}

static void print_case(FILE *stream, const char *suite, const struct member *member,
                       const struct junit_case *item) {
    fputs("<testcase", stream);
    print_attribute(stream, "classname", suite);
    print_attribute(stream, "name", item->name);
    fprintf(stream, " time=\"%.6f\"%s", (double)item->kernel_ns / 1e9, item->result == PASSED ? "/>\n" : ">");
    if (item->result == PASSED)
        return;
    fprintf(stream, "<%s", elements[item->result]);
    if (item->result != SKIPPED)
        print_attribute(stream, "type", item->failure ? verdict_names[item->failure->verdict] : "run");
    print_attribute(stream, "message", item->message);
    fputc('>', stream);
    if (member && item->failure)
        print_evidence(stream, member, item);
    fprintf(stream, "</%s></testcase>\n", elements[item->result]);
}

static void print_properties(FILE *stream, const struct member *member) {
    const struct device *device = member->device;
    const char *host = member->source->results.head.run.host, *const properties[][2] = {
                                                                  {"name", device->name},
                                                                  {"platform", device->platform},
                                                                  {"driver", device->driver},
                                                                  {"uuid", device->uuid},
                                                                  {"pci", device->pci}};
    print_attribute(stream, "hostname", *host ? host : "localhost");
    fputs(">\n<properties>\n", stream);
    for (size_t i = 0; i < COUNT_OF(properties); i++) {
        if (!*properties[i][1])
            continue;
        fprintf(stream, "<property name=\"%s\"", properties[i][0]);
        print_attribute(stream, "value", properties[i][1]);
        fputs("/>\n", stream);
    }
    fputs("</properties", stream);
}

/* `member` is NULL for the whole run. */
static void print_suite(FILE *stream, const struct member *member, struct junit_cases cases) {
    const char *name = member ? member->label : "whole run";
    open_group(stream, "testsuite", name, cases);
    if (member)
        print_properties(stream, member);
    fputs(">\n", stream);
    for (size_t i = 0; i < cases.count; i++)
        print_case(stream, name, member, &cases.items[i]);
    fputs("</testsuite>\n", stream);
}

static void write_junit(const struct report *report, FILE *stream) {
    const struct collection *collection = &report->collection;
    struct junit_cases cases = {0};
    size_t *starts = allocate(collection->count + 2, sizeof *starts);
    for (size_t m = 0; m < collection->count; m++) {
        for (const struct fault *fault = NULL;
             !report->verbose && member_next_fault(&collection->members[m], &fault);)
            APPEND(cases.items, cases.count, case_of_fault(report, &collection->members[m], fault));
        for (struct records test = {0}; member_next_test(&collection->members[m], &test);)
            add_test(&cases, report, &collection->members[m], test);
        starts[m + 1] = cases.count;
    }
    for (size_t s = 0; s < collection->source_count; s++)
        add_whole_run(&cases, report, &collection->sources[s]);
    starts[collection->count + 1] = cases.count;

    fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n", stream);
    open_group(stream, "testsuites", "clgauge", cases);
    fputs(">\n", stream);
    for (size_t m = 0; m <= collection->count; m++)
        if (starts[m + 1] > starts[m])
            print_suite(stream, m < collection->count ? &collection->members[m] : NULL,
                        (struct junit_cases){cases.items + starts[m], starts[m + 1] - starts[m]});
    fputs("</testsuites>\n", stream);
    for (size_t i = 0; i < cases.count; i++)
        free_case(&cases.items[i]);
    free(cases.items);
    free(starts);
}

static const struct report_format junit_format = {
    .name = "junit",
    .extension = ".xml",
    .help = "test cases for a CI system",
    .write = write_junit,
};
REGISTER_FORMAT(junit_format)
