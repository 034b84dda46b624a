/* What a recording holds and what it lacks, in words. */
#include <string.h>

#include "harness/base/memory.h"
#include "harness/capture/recording.h"

static const char *const omissions[FATE_COUNT] = {
    [FATE_SHAPES] = "it has more shapes than are kept",
    [FATE_BUDGET] = "the disk budget is spent; raise --budget, or choose kernels with --kernel",
    [FATE_BINARY] =
        "it comes from a binary with no source; if that is a cache of the program's, clear it once",
    [FATE_IL] = "it comes from SPIR-V, with no source",
    [FATE_BUILT_IN] = "it is built into the device",
    [FATE_SVM] = "it uses shared virtual memory (SVM)",
    [FATE_EXTENSION] = "an argument is set through an extension, such as unified shared memory",
    [FATE_UNREADABLE] = "the driver does not let its memory be read",
    [FATE_DISK] = "its data cannot be written; is the disk full?",
};

static const char *plural(uint64_t count, const char *ending) {
    return count == 1 ? "" : ending;
}

static uint64_t launches_of(const struct ledger_kernel *kernel) {
    uint64_t count = 0;
    for (int fate = 0; fate < FATE_COUNT; fate++)
        count += kernel->launches[fate];
    return count;
}

static int by_first_launch(const void *a, const void *b, void *ledger) {
    const struct ledger_kernel *kernels = ((struct ledger *)ledger)->kernels;
    const uint64_t first = kernels[*(const size_t *)a].first_launch,
                   second = kernels[*(const size_t *)b].first_launch;
    return (first > second) - (first < second);
}

static void add_omission(struct strings *lines, const char *kernel, uint64_t count, const char *reason) {
    if (count)
        strings_adopt(lines,
                      format("%s, %" PRIu64 " launch%s: %s", kernel, count, plural(count, "es"), reason));
}

/* Frees the lines. */
static void add_list(struct text *text, const char *heading, struct strings *lines, size_t most) {
    if (lines->count)
        text_add(text, "%s\n", heading);
    for (size_t i = 0; i < smaller(lines->count, most); i++) {
        char *line = printable(lines->items[i]);
        text_add(text, "  %s\n", line);
        free(line);
    }
    if (lines->count > most)
        text_add(text, "  and %zu more, which summary.txt lists\n", lines->count - most);
    strings_free(lines);
}

struct recording_lists {
    struct strings kept, omitted, unwanted;
    uint64_t launches, tests;
};

static struct recording_lists lists_of(const struct recording *recording) {
    struct ledger *ledger = recording->ledger;
    struct recording_lists lists = {.launches = ledger->unlisted};
    size_t *slots = NULL, count = 0;
    for (size_t slot = 0; slot < LEDGER_KERNELS; slot++)
        if (launches_of(&ledger->kernels[slot]))
            APPEND(slots, count, slot);
    if (slots)
        qsort_r(slots, count, sizeof *slots, by_first_launch, ledger);
    for (size_t i = 0; i < count; i++) {
        const struct ledger_kernel *kernel = &ledger->kernels[slots[i]];
        const struct written_kernel *written = &recording->kernels[slots[i]];
        lists.launches += launches_of(kernel);
        lists.tests += written->tests;
        if (written->tests)
            strings_adopt(&lists.kept, format("%-32s %9" PRIu64 " %5zu  %s", kernel->name,
                                              launches_of(kernel), written->tests, written->file));
        if (kernel->launches[FATE_UNWANTED])
            strings_add_new(&lists.unwanted, kernel->name);
        for (int fate = 0; fate < FATE_COUNT; fate++)
            if (omissions[fate])
                add_omission(&lists.omitted, kernel->name, kernel->launches[fate], omissions[fate]);
        add_omission(&lists.omitted, kernel->name, written->refused, written->refusal);
    }
    add_omission(&lists.omitted, "further kernels", ledger->unlisted, "there are more than can be listed");
    add_omission(&lists.omitted, "host functions", ledger->host_functions, "they are not OpenCL C");
    if (ledger->has_command_buffers)
        strings_add(&lists.omitted, "any launches from command buffers: they go past the loader");
    free(slots);
    return lists;
}

char *recording_summary(const struct recording *recording, size_t most_lines) {
    struct recording_lists lists = lists_of(recording);
    struct text text = {0};
    char *folder = printable(recording->options->directory), *word = shell_path(folder);
    char *sources = printable(recording->ledger->sources);
    char *heading = format("  %-32s %9s %5s  %s", "kernel", "launches", "kept", "case file");
    if (lists.tests)
        text_add(&text, "Recorded %" PRIu64 " of %" PRIu64 " launch%s, of %zu kernel%s, in %s:\n",
                 lists.tests, lists.launches, plural(lists.launches, "es"), lists.kept.count,
                 plural(lists.kept.count, "s"), folder);
    else if (lists.launches)
        text_add(&text, "Recorded none of the program's %" PRIu64 " launch%s.\n", lists.launches,
                 plural(lists.launches, "es"));
    else
        text_add(&text, "The program launched no kernel, so nothing is recorded.\n");
    most_lines = lists.tests ? most_lines : SIZE_MAX; /* there will be no summary.txt */
    add_list(&text, heading, &lists.kept, most_lines);
    add_list(&text, "Not recorded:", &lists.omitted, most_lines);
    add_list(&text, "Left out by --kernel:", &lists.unwanted, most_lines);
    for (size_t i = 0; i < recording->unfinished.count; i++)
        text_add(&text, "%s\n", recording->unfinished.items[i]);
    if (recording->suspect_count && !recording->options->watch_all)
        text_add(
            &text,
            "A test of such a launch has its sizes and values, but the memory of an earlier one. To keep it\n"
            "whole, record again with --watch-all.\n");
    if (recording->ledger->has_saved_sources)
        text_add(&text, "The program asked for binaries, so their source is also saved in %s.\n", sources);
    if (lists.tests)
        text_add(&text,
                 "The folder holds the program's kernel source and data: share it as you would those.\n"
                 "Next: clgauge check %s\n",
                 word);
    free(heading);
    free(sources);
    free(word);
    free(folder);
    return text_take(&text);
}
