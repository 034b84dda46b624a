#include "reports/terminal/stress_table.h"

#include <inttypes.h>
#include <string.h>

#include "harness/base/memory.h"

enum { MOST_LOSSES = 3, MOST_OUTPUT_LINES = 8 }; /* shown for a stage, unless verbose */

static void print_cell(struct table_style style, enum ink ink, int width, char *text) {
    print_padded(style, ink, width, text);
    free(text);
}

static void print_heading(struct table_style style, const json_t *device, const json_t *diagnosis) {
    print_owned(style, INK_BOLD, 0, 4,
                format("Device %" PRId64 ": %s (%s, driver %s)", get_integer(device, "id"),
                       get_string(device, "name"), get_string(device, "platform"),
                       get_string(device, "driver")));
    bool knows_free = json_object_get(diagnosis, "free_memory");
    char *budget = bytes_text((uint64_t)get_integer(diagnosis, "memory")),
         *available =
             bytes_text((uint64_t)get_integer(diagnosis, knows_free ? "free_memory" : "global_memory"));
    print_owned(style, INK_PLAIN, 0, 0,
                format("ECC is %s. The processes share %s of the %s %s.",
                       get_bool(device, "ecc") ? "on" : "off or not reported", budget, available,
                       knows_free ? "available" : "of global memory"));
    free(budget);
    free(available);
}

/* `records` are a stage's: its own, then its tests'. */
static void print_row(struct table_style style, const struct record *records, size_t count) {
    json_t *stage = record_json(records);
    uint64_t words = 0, launches = 0, wrong_launches = 0, wrong = 0;
    for (size_t i = 1; i < count; i++) {
        json_t *test = record_json(&records[i]);
        words += records[i].inputs;
        wrong += records[i].failures;
        launches += (uint64_t)get_integer(test, "launches");
        wrong_launches += (uint64_t)get_integer(test, "wrong_launches");
        json_decref(test);
    }
    print_cell(
        style, INK_PLAIN, 11,
        format("%" PRIu64 "%s", records->inputs, ends_with(records->variant, "again") ? " again" : ""));
    print_cell(style, records->failures ? INK_RED : INK_PLAIN, 10,
               format("%" PRId64, get_integer(stage, "finished")));
    print_cell(style, INK_PLAIN, 9, format("%.1f", get_number(stage, "seconds")));
    print_cell(style, INK_PLAIN, 11, bytes_text(words * sizeof(uint32_t)));
    print_cell(style, INK_PLAIN, 10, format("%" PRIu64, launches));
    print_cell(style, wrong ? INK_RED : INK_PLAIN, 16, format("%" PRIu64, wrong_launches));
    print_cell(style, wrong ? INK_RED : INK_PLAIN, 13, format("%" PRIu64, wrong));
    if (json_object_get(stage, "ecc_corrected"))
        print_cell(style, get_integer(stage, "ecc_uncorrected") ? INK_RED : INK_PLAIN, 19,
                   format("%" PRId64 "/%" PRId64, get_integer(stage, "ecc_corrected"),
                          get_integer(stage, "ecc_uncorrected")));
    fputc('\n', style.stream);
    json_decref(stage);
}

static void print_flips(struct table_style style, const json_t *worst, const json_t *bits) {
    struct text line = {0};
    text_add(&line, "got 0x%08lx, want 0x%08lx: flipped bit%s", strtoul(get_string(worst, "got"), NULL, 10),
             strtoul(get_string(worst, "want"), NULL, 10), json_array_size(bits) > 1 ? "s" : "");
    for (size_t i = 0; i < json_array_size(bits); i++)
        text_add(&line, " %d", (int)json_integer_value(json_array_get(bits, i)));
    print_owned(style, INK_PLAIN, 4, 6, format("first at %s", get_string(worst, "where")));
    print_owned(style, INK_PLAIN, 4, 6, text_take(&line));
}

static void print_mismatch(struct table_style style, const json_t *record) {
    static const char *const replays[][2] = {{"same", "the same error, also in another block"},
                                             {"stuck", "the same error, but only in this block"},
                                             {"differs", "another error, or none"}};
    const json_t *mismatch = json_object_get(record, "mismatch"), *worst = json_object_get(record, "worst");
    if (worst)
        print_flips(style, worst, json_object_get(mismatch, "flipped_bits"));
    if (mismatch)
        print_wrapped(style, INK_PLAIN, 4, 6, get_string(mismatch, "note"));
    for (size_t i = 0; i < COUNT_OF(replays); i++)
        if (strcmp(get_string(mismatch, "replay"), replays[i][0]) == 0)
            print_owned(style, INK_PLAIN, 4, 6, format("written again: %s", replays[i][1]));
}

static void print_losses(struct table_style style, const json_t *losses) {
    size_t count = json_array_size(losses), shown = style.verbose ? count : smaller(count, MOST_LOSSES);
    for (size_t i = 0; i < shown; i++) {
        const json_t *loss = json_array_get(losses, i);
        char *pid = get_integer(loss, "pid") ? format(" (pid %" PRId64 ")", get_integer(loss, "pid")) : NULL;
        print_owned(style, INK_PLAIN, 4, 6,
                    format("process %" PRId64 "%s, with %" PRId64 " rounds done: %s",
                           get_integer(loss, "process"), pid ? pid : "", get_integer(loss, "rounds"),
                           get_string(loss, "reason")));
        free(pid);
        struct strings lines = strings_split(get_string(loss, "output"), "\r\n");
        for (size_t j = 0; j < lines.count && (style.verbose || (i == 0 && j < MOST_OUTPUT_LINES)); j++)
            print_wrapped(style, INK_FAINT, 6, 8, lines.items[j]);
        strings_free(&lines);
    }
    if (shown < count)
        fprintf(style.stream, "    and %zu more: --verbose lists them\n", count - shown);
}

static void print_failure(struct table_style style, const struct record *record) {
    json_t *json = record_json(record);
    const json_t *losses = json_object_get(json, "lost");
    if (json_array_size(losses))
        print_owned(style, INK_RED, 2, 6,
                    format("%s: %zu did not finish", record->variant, json_array_size(losses)));
    else
        print_owned(style, INK_RED, 2, 6,
                    format("%s: %s: %s", record->variant, record->test, record->reason));
    print_mismatch(style, json);
    print_losses(style, losses);
    json_decref(json);
}

/* Later failures of a test are only counted in the table, unless verbose. Lost processes always show. */
static void print_details(struct table_style style, const struct record *records, size_t count) {
    struct strings shown = {0};
    for (size_t place = 0; place < count; place++) {
        const struct record *record = &records[place];
        bool of_stage = strcmp(record->test, STAGE_TEST) == 0,
             refused = record->verdict == VERDICT_SKIP && starts_with(record->reason, "the device"),
             repeated = strings_contain(&shown, record->test);
        if (refused ? repeated : !is_failure(record->verdict) || (repeated && !of_stage && !style.verbose))
            continue;
        if (shown.count == 0)
            fputc('\n', style.stream);
        strings_add(&shown, record->test);
        if (refused)
            print_owned(style, INK_FAINT, 2, 6, format("%s is left out: %s", record->test, record->reason));
        else
            print_failure(style, record);
    }
    strings_free(&shown);
}

static void print_diagnosis(struct table_style style, const json_t *diagnosis) {
    bool clean = strcmp(get_string(diagnosis, "diagnosis"), "clean") == 0;
    print_owned(style, clean ? INK_GREEN : INK_RED, 0, 2,
                format("Diagnosis: %s", get_string(diagnosis, "headline")));
    print_wrapped(style, INK_PLAIN, 2, 2, get_string(diagnosis, "meaning"));
    const json_t *next = json_object_get(diagnosis, "next");
    if (json_array_size(next))
        print_wrapped(style, INK_BOLD, 0, 0, "Try next:");
    for (size_t i = 0; i < json_array_size(next); i++)
        print_owned(style, INK_PLAIN, 2, 4, format("- %s", json_string_value(json_array_get(next, i))));
}

void stress_table_print(struct table_style style, const struct results *results, const json_t *diagnosis) {
    int device = (int)get_integer(diagnosis, "device");
    const struct record *first = results->records, *end = first + results->count;
    while (first < end && first->device != device)
        first++;
    size_t count = 0;
    while (first + count < end && first[count].device == device)
        count++;
    print_heading(style, results_device(results, device), diagnosis);
    fprintf(style.stream,
            "\n  processes  finished  seconds   verified  launches  wrong launches  wrong words%s\n",
            count && strstr(first->line, "\"ecc_corrected\"") ? "  ECC fixed/unfixed" : "");
    for (size_t stage = 0, next = 1; stage < count; stage = next++) {
        while (next < count && strcmp(first[next].test, STAGE_TEST) != 0)
            next++;
        print_row(style, first + stage, next - stage);
    }
    print_details(style, first, count);
    fputc('\n', style.stream);
    print_diagnosis(style, diagnosis);
}
