#include "reports/terminal/fuzz_table.h"

#include <string.h>

#include "harness/base/memory.h"
#include "reports/terminal/table.h"

static const char *kind_of(const struct record *record) {
    return strrchr(record->test, '/') + 1;
}

/* Of all kinds if `kind` is NULL. A kernel that did not run to its end has no size in its record. */
static void print_kind(struct table_style style, struct records records, const char *kind) {
    size_t passed = 0, skipped = 0, failed = 0, sized = 0, lines = 0;
    for (const struct record *record = records.items; record < records.items + records.count; record++) {
        if (kind && strcmp(kind_of(record), kind) != 0)
            continue;
        ++*(is_failure(record->verdict) ? &failed : record->verdict == VERDICT_SKIP ? &skipped : &passed);
        sized += record->kernel_lines > 0;
        lines += record->kernel_lines > 0 ? (size_t)record->kernel_lines : 0;
    }
    print_padded(style, kind ? INK_PLAIN : INK_BOLD, -18, kind ? kind : "all");
    fprintf(style.stream, " %8zu %8zu", passed, skipped);
    print_padded_owned(style, failed ? INK_RED : INK_PLAIN, 9, format("%zu", failed));
    print_padded_owned(style, INK_PLAIN, 12,
                       sized ? format("%zu", (lines + sized / 2) / sized) : duplicate("."));
    fputc('\n', style.stream);
}

static void print_device(struct table_style style, const struct device *device, struct records records) {
    struct strings kinds = {0}, reasons = {0};
    for (size_t i = 0; i < records.count; i++) {
        strings_add_new(&kinds, kind_of(&records.items[i]));
        if (records.items[i].verdict == VERDICT_SKIP)
            strings_add_new(&reasons, records.items[i].reason);
    }
    strings_sort(&kinds);
    print_device_heading(style, device);
    print_owned(style, INK_BOLD, 0, 0,
                format("%-18s %8s %8s %8s %11s", "kind of kernel", "pass", "skip", "fail", "mean lines"));
    for (size_t i = 0; i < kinds.count; i++)
        print_kind(style, records, kinds.items[i]);
    if (kinds.count != 1)
        print_kind(style, records, NULL);
    for (size_t i = 0; i < reasons.count; i++)
        print_owned(style, INK_FAINT, 0, 6, format("skip: %s", reasons.items[i]));
    fputc('\n', style.stream);
    strings_free(&kinds);
    strings_free(&reasons);
}

void print_fuzz_tables(struct table_style style, const struct results *results) {
    for (size_t d = 0; d < results->head.device_count; d++)
        print_device(style, &results->head.devices[d],
                     results_of_device(results, results->head.devices[d].id));
}
