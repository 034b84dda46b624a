/* CSV: a row a cell. */
#include <inttypes.h>
#include <math.h>

#include "harness/base/memory.h"
#include "reports/formats/escape.h"
#include "reports/formats/report.h"
#include "reports/terminal/terminal.h"

static void print_texts(FILE *stream, const char *const *texts, size_t count) {
    for (size_t i = 0; i < count; i++) {
        print_csv(stream, texts[i]);
        fputc(',', stream);
    }
}

static void print_number(FILE *stream, double value) {
    if (!isnan(value))
        fprintf(stream, "%.9g", value);
    fputc(',', stream);
}

static void print_row(const struct report *report, const struct member *member, const struct record *record,
                      FILE *stream) {
    const char *const place[] = {member->source->path, member->source->results.head.run.host};
    const char *const cell[] = {member->device->platform, member->device->name,
                                member->device->driver,   record->test,
                                record->variant,          record->flags};
    print_texts(stream, place, COUNT_OF(place));
    fprintf(stream, "%d,", record->device);
    print_texts(stream, cell, COUNT_OF(cell));
    fprintf(stream, "%d,%s,%" PRIu64 ",%" PRIu64 ",", record->width, verdict_names[record->verdict],
            record->inputs, record->failures);
    print_number(stream, record->max_ulp);
    print_number(stream, record->limit_ulp);
    print_number(stream, record->limit_used);
    if (record->kernel_ns)
        fprintf(stream, "%" PRIu64, record->kernel_ns);
    fputc(',', stream);

    const struct worst *worst = record->worst;
    char *arguments = worst ? strings_join(&worst->args, " ") : duplicate("");
    const struct change *change = report_change(report, record);
    const char *const outcome[] = {
        arguments,      worst ? worst->got : "",  worst ? worst->want : "",
        record->digest, mark_names[record->mark], change ? change_names[change->kind].key : ""};
    print_texts(stream, outcome, COUNT_OF(outcome));
    print_csv(stream, record->reason);
    fprintf(stream, ",%s,%s\n", record->fault, record->all_inputs ? "true" : "");
    free(arguments);
}

static void write_csv(const struct report *report, FILE *stream) {
    fputs("file,host,device,platform,name,driver,test,variant,flags,width,verdict,inputs,failures,max_ulp,"
          "limit_ulp,limit_used,kernel_ns,worst_args,worst_got,worst_want,digest,baseline,change,reason,"
          "fault,all_inputs\n",
          stream);
    for (size_t i = 0; i < report->warnings.count; i++) /* no row has room for them */
        print_owned(table_style_for(stderr, false), INK_PLAIN, 0, 2,
                    format("clgauge: %s", report->warnings.items[i]));
    for (size_t m = 0; m < report->collection.count; m++) {
        const struct member *member = &report->collection.members[m];
        for (size_t i = 0; i < member->count; i++)
            print_row(report, member, &member->records[i], stream);
    }
}

static const struct report_format csv_format = {
    .name = "csv",
    .extension = ".csv",
    .help = "a row a cell",
    .write = write_csv,
};
REGISTER_FORMAT(csv_format)
