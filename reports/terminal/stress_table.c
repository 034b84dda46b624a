#include "reports/terminal/stress_table.h"

#include <inttypes.h>
#include <string.h>

#include "harness/base/memory.h"
#include "reports/terminal/table.h"

enum { MOST_LOSSES = 3, MOST_OUTPUT_LINES = 8 }; /* shown for a stage, unless verbose */

static void print_heading(struct table_style style, const struct device *device,
                          const struct stress_diagnosis *diagnosis) {
    print_device_heading(style, device);
    char *budget = bytes_text(diagnosis->memory),
         *available = bytes_text(diagnosis->free_memory ? diagnosis->free_memory : diagnosis->global_memory);
    print_owned(style, INK_PLAIN, 0, 0,
                format("ECC is %s. The processes share %s of the %s %s.",
                       device->ecc ? "on" : "off or not reported", budget, available,
                       diagnosis->free_memory ? "available" : "of global memory"));
    free(budget);
    free(available);
}

static bool is_stage(const struct record *record) {
    return record->stress && !isnan(record->stress->seconds);
}

/* `records` are a stage's: its own, then its tests'. */
static void print_row(struct table_style style, const struct record *records, size_t count) {
    const struct stress_details *stage = records->stress;
    uint64_t words = 0, launches = 0, wrong_launches = 0, wrong = 0;
    for (const struct record *test = records + 1; test < records + count; test++) {
        words += test->inputs;
        wrong += test->failures;
        launches += test->stress ? test->stress->launches : 0;
        wrong_launches += test->stress ? test->stress->wrong_launches : 0;
    }
    const enum ink ink = wrong ? INK_RED : INK_PLAIN;
    print_padded_owned(
        style, INK_PLAIN, 11,
        format("%" PRIu64 "%s", records->inputs, ends_with(records->variant, "again") ? " again" : ""));
    print_padded_owned(style, records->failures ? INK_RED : INK_PLAIN, 10, format("%d", stage->finished));
    print_padded_owned(style, INK_PLAIN, 9, format("%.1f", stage->seconds));
    print_padded_owned(style, INK_PLAIN, 11, bytes_text(words * sizeof(uint32_t)));
    print_padded_owned(style, INK_PLAIN, 10, format("%" PRIu64, launches));
    print_padded_owned(style, ink, 16, format("%" PRIu64, wrong_launches));
    print_padded_owned(style, ink, 13, format("%" PRIu64, wrong));
    if (stage->ecc_corrected != NO_INDEX)
        print_padded_owned(style, stage->ecc_uncorrected > 0 ? INK_RED : INK_PLAIN, 19,
                           format("%" PRId64 "/%" PRId64, stage->ecc_corrected, stage->ecc_uncorrected));
    fputc('\n', style.stream);
}

static void print_flips(struct table_style style, const struct worst *worst,
                        const struct stress_mismatch *mismatch) {
    struct text line = {0};
    text_add(&line, "got 0x%08lx, want 0x%08lx: flipped bit%s", strtoul(worst->got, NULL, 10),
             strtoul(worst->want, NULL, 10), mismatch->flipped_bit_count > 1 ? "s" : "");
    for (size_t i = 0; i < mismatch->flipped_bit_count; i++)
        text_add(&line, " %d", mismatch->flipped_bits[i]);
    print_owned(style, INK_PLAIN, 4, 6, format("first at %s", worst->where));
    print_owned(style, INK_PLAIN, 4, 6, text_take(&line));
}

static void print_mismatch(struct table_style style, const struct worst *worst,
                           const struct stress_mismatch *mismatch) {
    static const char *const replays[][2] = {{"same", "the same error, also in another block"},
                                             {"stuck", "the same error, but only in this block"},
                                             {"differs", "another error, or none"}};
    if (worst)
        print_flips(style, worst, mismatch);
    print_wrapped(style, INK_PLAIN, 4, 6, mismatch->note);
    for (size_t i = 0; i < COUNT_OF(replays); i++)
        if (strcmp(mismatch->replay, replays[i][0]) == 0)
            print_owned(style, INK_PLAIN, 4, 6, format("written again: %s", replays[i][1]));
}

static void print_losses(struct table_style style, const struct lost_process *losses, size_t count) {
    size_t shown = style.verbose ? count : smaller(count, MOST_LOSSES);
    for (size_t i = 0; i < shown; i++) {
        const struct lost_process *loss = &losses[i];
        char *pid = loss->pid > 0 ? format(" (pid %d)", loss->pid) : NULL;
        print_owned(style, INK_PLAIN, 4, 6,
                    format("process %d%s, with %d rounds done: %s", loss->process, pid ? pid : "",
                           loss->rounds, loss->reason));
        free(pid);
        struct strings lines = strings_split(loss->output, "\r\n");
        for (size_t j = 0; j < lines.count && (style.verbose || (i == 0 && j < MOST_OUTPUT_LINES)); j++)
            print_wrapped(style, INK_FAINT, 6, 8, lines.items[j]);
        strings_free(&lines);
    }
    if (shown < count)
        fprintf(style.stream, "    and %zu more: --verbose lists them\n", count - shown);
}

static void print_failure(struct table_style style, const struct record *record) {
    const struct stress_details *details = record->stress;
    if (details && details->lost_count) {
        print_owned(style, INK_RED, 2, 6,
                    format("%s: %zu did not finish", record->variant, details->lost_count));
        print_losses(style, details->lost, details->lost_count);
        return;
    }
    print_owned(style, INK_RED, 2, 6, format("%s: %s: %s", record->variant, record->test, record->reason));
    if (details && details->mismatch)
        print_mismatch(style, record->worst, details->mismatch);
}

/* Later failures of a test are only counted in the table, unless verbose. Lost processes always show. */
static void print_details(struct table_style style, struct records records) {
    struct strings shown = {0};
    for (size_t place = 0; place < records.count; place++) {
        const struct record *record = &records.items[place];
        bool refused = record->failure_kind == FAILURE_UNSUPPORTED,
             repeated = strings_contain(&shown, record->test);
        if (refused ? repeated
                    : !is_failure(record->verdict) || (repeated && !is_stage(record) && !style.verbose))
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

static void print_diagnosis(struct table_style style, const struct stress_diagnosis *diagnosis) {
    bool clean = strcmp(diagnosis->diagnosis, "clean") == 0;
    print_owned(style, clean ? INK_GREEN : INK_RED, 0, 2, format("Diagnosis: %s", diagnosis->headline));
    print_wrapped(style, INK_PLAIN, 2, 2, diagnosis->meaning);
    if (diagnosis->next.count)
        print_wrapped(style, INK_BOLD, 0, 0, "Try next:");
    for (size_t i = 0; i < diagnosis->next.count; i++)
        print_owned(style, INK_PLAIN, 2, 4, format("- %s", diagnosis->next.items[i]));
}

void stress_print(struct table_style style, const struct results *results,
                  const struct stress_diagnosis *diagnosis) {
    const struct records own = results_of_device(results, diagnosis->device);
    print_heading(style, results_find_device(results, diagnosis->device), diagnosis);
    fprintf(style.stream,
            "\n  processes  finished  seconds   verified  launches  wrong launches  wrong words%s\n",
            own.count && own.items->stress->ecc_corrected != NO_INDEX ? "  ECC fixed/unfixed" : "");
    for (size_t stage = 0, next = 1; stage < own.count; stage = next++) {
        while (next < own.count && !is_stage(&own.items[next]))
            next++;
        print_row(style, own.items + stage, next - stage);
    }
    print_details(style, own);
    fputc('\n', style.stream);
    print_diagnosis(style, diagnosis);
}
